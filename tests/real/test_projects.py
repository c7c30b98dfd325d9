"""Real, unmodified projects through `detect run`, from Debian's source packages."""

import os
import shutil

import rigs
import script_test
from commands import headers_read, libraries_linked
from harness import DETECT, Scenario

TORCH_NEEDS = """flatbuffers-compiler flatbuffers-compiler-dev libflatbuffers-dev libflatbuffers2 libcpp-httplib-dev libcpp-httplib0.11
    libcpuinfo-dev libcpuinfo0 libeigen3-dev libfmt-dev libfmt9 libfxdiv-dev libonnx-dev libonnx1 libprotobuf-dev libprotobuf32
    libprotobuf-lite32 libprotoc32 protobuf-compiler libpsimd-dev libpthreadpool-dev libpthreadpool0 libsleef-dev libsleef3
    nlohmann-json3-dev pybind11-dev""".split()
TORCH_OFF = """USE_CUDA USE_ROCM USE_XPU USE_MPI USE_TENSORPIPE USE_FBGEMM USE_MKLDNN USE_NNPACK USE_XNNPACK USE_PYTORCH_QNNPACK
    USE_KINETO USE_ITT USE_NUMA USE_OPENMP USE_NUMPY BUILD_TEST BUILD_FUNCTORCH BUILD_PYTHON""".split()


def python_tools():
    return rigs.conda("python", "python=3.12", "pip", "pyyaml", "typing_extensions", "setuptools<80", "scikit-build-core")


class PyTorch(Scenario):
    def setUp(self):
        super().setUp()
        shutil.copytree(rigs.debian_source("pytorch"), self.source, symlinks=True)
        needs = rigs.debian("pytorch-needs", *TORCH_NEEDS) / "usr"
        self.conda = rigs.conda_with_gloo()
        self.python = python_tools() / "bin/python"
        self.settings = {"USE_SYSTEM_LIBS": "ON", "BLAS": "Eigen", "ONNX_NAMESPACE": "onnx", **dict.fromkeys(TORCH_OFF, "OFF")}
        # The environment's bin stays off PATH: CMake before 3.28 would find its libraries by that alone.
        self.environment.update(CONDA_PREFIX=self.conda, PATH=f"{needs}/bin:/usr/bin:/bin", CMAKE_PREFIX_PATH=needs,
                                LD_LIBRARY_PATH=needs / "lib/x86_64-linux-gnu")

    def test_through_cmake(self):
        command = self.configure_command(f"-DPython_EXECUTABLE={self.python}", *(f"-D{k}={v}" for k, v in self.settings.items()))
        self.assert_says(self.run_command(*command, status=1).text, "Cannot find gloo")
        self.assert_says(self.run_command(DETECT, "run", "--", *command).text, "profile pytorch", f"Found gloo: {self.conda}")
        self.assertIn(f"{self.conda}/lib/libgloo.so", (self.tree / "build.ninja").read_text())
        self.assert_says(self.detect("audit", self.tree).stdout, f"{self.conda}/include/gloo/common/common.h", f"{self.conda}/lib/libgloo.so")

    def test_through_setup_py(self):
        command = [self.python, "setup.py", "build", "--cmake-only"]
        options = dict(cwd=self.source, **self.settings)
        self.assert_says(self.run_command(*command, status=1, **options).text, "Cannot find gloo")
        self.run_command(DETECT, "run", "--", *command, **options)
        self.assertIn(f"{self.conda}/lib/libgloo.so", (self.source / "build/build.ninja").read_text())

    def with_bundled_gloo(self, **environment):
        shutil.copytree(rigs.debian_source("gloo"), self.source / "third_party/gloo", symlinks=True, dirs_exist_ok=True)
        settings = {name: value for name, value in self.settings.items() if name != "USE_SYSTEM_LIBS"}
        system = "CPUINFO SLEEF FP16 PYBIND11 PTHREADPOOL PSIMD FXDIV BENCHMARK ONNX EIGEN_INSTALL".split()
        settings.update({f"USE_SYSTEM_{name}": "ON" for name in system}, BUILD_CUSTOM_PROTOBUF="OFF")
        command = self.configure_command(f"-DPython_EXECUTABLE={self.python}", *(f"-D{k}={v}" for k, v in settings.items()))
        return self.run_command(DETECT, "run", "--", *command, **environment).text

    def test_this_release_gains_no_verbs_unasked(self):
        self.assert_says(self.with_bundled_gloo(), "cannot use Gloo's verbs transport")
        self.assertEqual(libraries_linked(self.tree, "ibverbs"), set())

    def test_torch_cpu_compiles_against_the_chosen_verbs(self):
        # Releases since May 2025 have this line, and so show that they can use the transport.
        factory = self.source / "torch/csrc/distributed/c10d/GlooDeviceFactory.cpp"
        factory.write_text(factory.read_text() + "#include <gloo/transport/ibverbs/device.h>\n")
        self.assert_says(self.with_bundled_gloo(), "the build now needs libibverbs")
        for source in (factory.name, "ibverbs/device.cc"):
            self.assertEqual(headers_read(self.tree, source, r"/verbs\.h$", self.environment), {os.path.realpath(self.conda / "include/infiniband/verbs.h")})
        self.assertEqual(libraries_linked(self.tree, "ibverbs"), {f"{self.conda}/lib/libibverbs.so"})

    def test_with_distributed_off(self):
        command = self.configure_command(f"-DPython_EXECUTABLE={self.python}", *(f"-D{k}={v}" for k, v in self.settings.items()))
        self.assert_says(self.run_command(DETECT, "run", "--", *command, USE_DISTRIBUTED=0).text, "USE_DISTRIBUTED : OFF")
        self.assertNotIn("libgloo", (self.tree / "build.ninja").read_text())


class Others(Scenario):
    def test_gloo_builds_its_verbs_transport_against_condas_rdma_core(self):
        conda = rigs.conda("rdma-core", "rdma-core")
        self.source = rigs.debian_source("gloo")
        command = self.configure_command("-DBUILD_SHARED_LIBS=ON", "-DCMAKE_BUILD_TYPE=None")
        self.run_command(DETECT, "run", "--", *command, CONDA_PREFIX=conda)
        self.build()
        library = self.tree / "gloo/libgloo.so"
        self.assertIn("transport7ibverbs12CreateDevice", self.run_command("nm", "-D", library).stdout)
        self.assertIn(f"{conda}/lib/libibverbs.so.1", self.run_command("ldd", library).stdout)

    def test_rpma_asks_pkg_config_and_runs_checks(self):
        conda = rigs.conda("rdma-core", "rdma-core")
        self.source = rigs.debian_source("rpma")
        command = self.configure_command("-DBUILD_TESTS=OFF", "-DBUILD_DOC=OFF", "-DBUILD_EXAMPLES=OFF", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self.run_command(DETECT, "run", "--", *command, CONDA_PREFIX=conda)
        self.assertEqual(headers_read(self.tree, "src/conn.c", r"/(verbs|rdma_cma)\.h$", self.environment),
                         {os.path.realpath(conda / "include" / name) for name in ("infiniband/verbs.h", "rdma/rdma_cma.h")})
        self.run_command("ninja", "-C", self.tree, "rpma")
        self.assert_says(self.run_command("ldd", self.tree / "src/librpma.so").stdout, f"{conda}/lib/libibverbs.so.1", f"{conda}/lib/librdmacm.so.1")

    def test_xgboost_takes_all_of_nccl_from_the_environment(self):
        conda = rigs.conda("nccl", "nccl", "cuda-cudart-dev", "cuda-crt")
        toolkit = rigs.conda("nvcc", "cuda-nvcc-impl", "cuda-cudart-static", "cuda-cccl", "cuda-version=13.1")
        self.layout('"rival" = { install = "nccl" }')
        shutil.copytree(rigs.debian_source("xgboost"), self.source, symlinks=True)
        dmlc = rigs.debian("dmlc", "libdmlc-dev", "libdmlc0t64", release="trixie") / "usr"
        command = self.configure_command("-DUSE_CUDA=ON", "-DUSE_NCCL=ON", "-DCMAKE_CUDA_ARCHITECTURES=90", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                                         f"-DCMAKE_CUDA_COMPILER={toolkit}/bin/nvcc", f"-DCMAKE_PREFIX_PATH={dmlc}", f"-DCMAKE_CUDA_FLAGS=-I{self.root}/rival/include -I{dmlc}/include")
        command[0] = rigs.cmake("4")
        self.run_command(DETECT, "run", "--", *command, CONDA_PREFIX=conda)
        self.assertEqual(headers_read(self.tree, "collective/comm.cu", r"/nccl\.h$", self.environment), {os.path.realpath(conda / "include/nccl.h")})
        self.assertEqual(libraries_linked(self.tree, "libnccl"), {f"{conda}/lib/libnccl.so"})

    def test_a_scikit_build_core_wheel_links_a_wheels_nccl(self):
        self.layout('"V" = { install = "nccl-wheel" }')
        self.write("source/pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "scikit_build_core.build"\n'
                                            '[project]\nname = "demo"\nversion = "1"\n')
        self.write("source/demo.c", "#include <nccl.h>\nint version() { int v; ncclGetVersion(&v); return v; }")
        self.project("""
            find_path(NCCL_INCLUDE_DIR nccl.h REQUIRED)
            find_library(NCCL_LIBRARY nccl REQUIRED)
            add_library(demo SHARED demo.c)
            target_include_directories(demo PRIVATE ${NCCL_INCLUDE_DIR})
            target_link_libraries(demo PRIVATE ${NCCL_LIBRARY})
            install(TARGETS demo DESTINATION ${DESTINATION})
        """, languages="C", include=False)
        command = [python_tools() / "bin/python", "-m", "pip", "install", "--no-build-isolation", "--no-index", "--target", "out", self.source]
        self.environment.update(VIRTUAL_ENV=self.root / "V", CMAKE_ARGS="-DDESTINATION=mine")
        self.run_command(*command, status=1)
        self.run_command(DETECT, "run", "--", *command)
        self.assertIn("libnccl.so.2", self.run_command("readelf", "-d", "out/mine/libdemo.so").stdout)


if __name__ == "__main__":
    script_test.main()
