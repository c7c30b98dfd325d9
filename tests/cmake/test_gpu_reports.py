"""Public reports about CUDA, torch, cuDNN and NVSHMEM, each rebuilt in miniature."""

import sys

import script_test
from harness import HERMETIC, Scenario

SITE = "venv/lib/python3.12/site-packages"
SHMEM_PROGRAM = "#include <nvshmem.h>\nint main(void) { return nvshmem_my_pe() != NVSHMEM_VENDOR_MINOR_VERSION; }"


class Reports(Scenario):
    def setUp(self):
        super().setUp()
        self.write("venv/pyvenv.cfg", "version = 3.12.1\n")
        self.environment["VIRTUAL_ENV"] = self.root / "venv"

    def in_root(self, *arguments, **options):
        return self.detect("--root", self.root, *arguments, **{"VIRTUAL_ENV": "/venv", **options}).text

    def extension(self, place, code, abi=1):
        self.layout(f'''"{place}/ops.cpython-312-x86_64-linux-gnu.so" = {{ needs = ["libc10.so"], flags = "-D_GLIBCXX_USE_CXX11_ABI={abi}", cxx = """
            #include <string>
            namespace c10 {{ void raise(const std::string&); void set_device(int); }}
            extern "C" void PyInit_ops(std::string* text) {{ {code}; }}""" }}''')

    def test_a_conda_environment_with_only_the_runtime(self):  # ddshan/hand_object_detector#16
        self.layout('"env/conda-meta/" = ""\n"env/lib/libcudart.so.11.0" = { c = "void cudaMalloc() {}", soname = "libcudart.so.11.0" }')
        self.assert_says(self.in_root("--require", "CUDA:nvcc", CONDA_PREFIX="/env", status=1), "conda install -c conda-forge cuda-toolkit")

    def test_a_wheel_with_the_old_string_abi_in_the_home_directory(self):  # Dao-AILab/flash-attention#1644
        del self.environment["VIRTUAL_ENV"]
        site = f".local/lib/python3.{sys.version_info.minor}/site-packages"
        self.layout(f'"{site}/torch" = {{ install = "torch", version = "2.7.0+cu128" }}')
        self.extension(site, "c10::raise(*text)", abi=0)
        self.assert_says(self.detect("loads", "ops", status=1).text, "other string ABI", "2.7.0")

    def test_a_wheel_for_an_older_torch(self):  # Dao-AILab/flash-attention#853
        self.layout(f'"{SITE}/torch" = {{ install = "torch", version = "2.3.1+cu121", device = "signed char" }}')
        self.extension(SITE, "c10::set_device(0)")
        self.assert_says(self.detect("loads", "ops", status=1).text, "c10::set_device(int)", "another version of torch than 2.3.1")

    def test_an_old_nvcc_on_the_path_beside_torch(self):  # pytorch/pytorch#73047
        self.layout(f'"usr" = {{ install = "toolkit", major = 10, minor = 1, lib = "lib/x86_64-linux-gnu" }}\n'
                    f'''"{SITE}/torch" = {{ install = "torch", cuda = "'11.3'" }}''')
        self.assert_says(self.in_root("--with", "Torch", "--with", "CUDA"), "is built for CUDA 11.3", "/usr is CUDA 10.1", "cuda-toolkit=11.3")

    def test_cuda_home_and_the_path_name_two_toolkits(self):  # pytorch/pytorch#4150
        self.layout('"nine" = { install = "toolkit", major = 9, minor = 0 }\n"eight" = { install = "toolkit", major = 8, minor = 0 }')
        self.assert_says(self.in_root("--with", "CUDA", CUDA_HOME="/nine", PATH="/eight/bin:/usr/bin"), "/nine", "/eight")

    def test_a_gcc_that_the_toolkit_refuses(self):  # Turoad/lanedet#77
        self.layout('"usr/local/cuda" = { install = "toolkit", major = 10, minor = 2, gcc = 8 }\n"usr/bin/gcc" = { link = "gcc-9" }\n'
                    '"usr/bin/gcc-9" = "#!"\n"usr/bin/g++-8" = "#!"')
        self.assert_says(self.in_root("--require", "CUDA", status=1), "accepts gcc 8 at most", "CUDAHOSTCXX=/usr/bin/g++-8")

    def test_nvshmem_from_rpms_for_two_toolkits(self):  # deepseek-ai/DeepEP#383
        self.layout('"usr/local/cuda" = { install = "toolkit" }\n"usr" = ['
                    '{ install = "nvshmem", minor = 3, include = "include/nvshmem_12", lib = "lib64/nvshmem/12" },'
                    '{ install = "nvshmem", minor = 4, include = "include/nvshmem_13", lib = "lib64/nvshmem/13" }]')
        self.assert_says(self.in_root("--json", "--require", "NVSHMEM:device"), "/usr/include/nvshmem_12", "/usr/lib64/nvshmem/12/libnvshmem_host.so.3")

    def test_nvshmem_whose_config_file_has_a_wrong_path(self):  # NVIDIA/nvshmem#54
        self.layout('"shmem" = { install = "nvshmem" }')
        self.write("shmem/lib/cmake/nvshmem/NVSHMEMConfig.cmake", "add_library(nvshmem::nvshmem_host SHARED IMPORTED)\n"
                   'set_target_properties(nvshmem::nvshmem_host PROPERTIES\n  IMPORTED_LOCATION "/usr/lib/libnvshmem_host.so.3.5.19")\n')
        self.write("source/main.c", SHMEM_PROGRAM)
        self.project("find_package(NVSHMEM REQUIRED)\nadd_executable(app main.c)\n"
                     "target_link_libraries(app nvshmem::nvshmem_host nvshmem::nvshmem_device)", languages="C")
        self.configure(*HERMETIC, NVSHMEM_HOME=self.root / "shmem")
        self.build()
        self.run_command(self.tree / "app")

    def test_an_exact_file_name_that_the_wheel_lacks(self):  # deepseek-ai/DeepEP#627
        self.layout(f'"{SITE}/nvidia/nvshmem" = {{ install = "nvshmem" }}')
        self.write("main.c", SHMEM_PROGRAM)
        self.detect("run", "--", "cc", "main.c", "-l:libnvshmem_host.so", "-l:libnvshmem_device.a", "-o", "app")
        self.run_command("./app")

    def test_the_drivers_library_on_a_machine_without_a_driver(self):  # vllm-project/vllm#12862
        self.layout('"cuda" = { install = "toolkit" }')
        self.write("source/main.c", "int cuInit(int);\nint start(void) { return cuInit(0); }")
        self.project("add_library(allocator SHARED main.c)\ntarget_link_libraries(allocator cuda)", languages="C", include=False)
        self.detect("run", "--", *self.configure_command(), CUDA_HOME=self.root / "cuda", CUDAToolkit_ROOT=self.root / "cuda")
        self.build()
        dynamic = self.run_command("readelf", "-d", self.tree / "liballocator.so").stdout
        self.assertIn("libcuda.so.1", dynamic)
        self.assertNotIn("stubs", dynamic)


class Torch(Scenario):
    def test_one_that_is_refused_is_still_found_as_without_us(self):
        self.layout('"torch" = { install = "torch" }\n"torch/lib/libtorch.so" = { c = "", needs = ["libabsent.so.1"] }')
        self.project('find_package(Torch REQUIRED)\nmessage(STATUS "mark ${TORCH_MARK}")', languages="CXX")
        self.assert_says(self.configure(*HERMETIC, f"-DCMAKE_PREFIX_PATH={self.root}/torch"), "mark 2.9.0")


if __name__ == "__main__":
    script_test.main()
