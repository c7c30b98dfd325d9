"""conda-forge's CUDA toolkits, cuDNN and NVSHMEM, judged by nvcc and the linker. No GPU is needed."""

import rigs
import script_test
from harness import DETECT, Scenario

PARTS = ("cuda-nvcc-impl", "cuda-cudart-dev", "cuda-cudart-static", "cuda-cccl", "cuda-nvml-dev", "cuda-nvrtc-dev",
         "cuda-driver-dev", "cudnn", "nccl")

KERNEL = """
#include <cudnn.h>
#include <nccl.h>
#include <stdio.h>
__global__ void twice(float* x) { x[threadIdx.x] *= 2; }
int main(int count, char**) {
  int nccl = 0;
  if (count > 1) twice<<<1, 1>>>(nullptr);
  ncclGetVersion(&nccl);
  printf("nvcc %d.%d, headers %d, cuDNN for %zu, %s", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, CUDART_VERSION / 1000,
         cudnnGetCudartVersion() / 1000, nccl == NCCL_VERSION_CODE && cudnnGetVersion() == CUDNN_VERSION ? "agree" : "differ");
}
"""

SHMEM = """
#include <nvshmem_host.h>
__global__ void nothing() {}
int main() { return nvshmemx_init_status() == NVSHMEM_STATUS_NOT_INITIALIZED ? 0 : 1; }
"""


def toolkit(release):
    # conda-forge has NVSHMEM only for CUDA 12.
    shmem = ["libnvshmem-dev"] if release.startswith("12") else []
    return rigs.conda(f"cuda-{release}", *PARTS, *shmem, f"cuda-version={release}")


class Toolkits(Scenario):
    """The environment is active, but its bin is not on PATH, so CMake alone would not find nvcc."""

    def expect(self, release, program):
        major = release.split(".")[0]
        self.assertEqual(self.run_command(program).stdout, f"nvcc {release}, headers {major}, cuDNN for {major}, agree")

    def wrapped(self, *arguments, **options):
        return self.detect("run", "--", *self.configure_command(*arguments), **options).text

    def test_a_kernel_with_cudnn_and_nccl(self):
        self.write("source/main.cu", KERNEL)
        self.project("enable_language(CUDA)\nfind_package(cuDNN REQUIRED)\nfind_package(NCCL REQUIRED)\nadd_executable(app main.cu)\n"
                     "target_link_libraries(app PRIVATE cuDNN::cudnn NCCL::nccl)", languages="CXX")
        for release in ("12.9", "13.1"):
            for cmake in ("3.21", "4"):
                with self.subTest(release=release, cmake=cmake):
                    self.cmake, self.tree = rigs.cmake(cmake), self.root / f"tree-{release}-{cmake}"
                    self.configure(CONDA_PREFIX=toolkit(release))
                    self.build()
                    self.expect(release, self.tree / "app")

    def test_the_language_of_a_project_that_is_not_edited(self):
        self.write("source/main.cu", KERNEL)
        self.project("find_package(CUDAToolkit REQUIRED)\nfind_path(I cudnn.h)\nfind_library(L cudnn)\nfind_library(N nccl)\n"
                     "add_executable(app main.cu)\ntarget_include_directories(app PRIVATE ${I})\n"
                     "target_link_libraries(app PRIVATE ${L} ${N} CUDA::nvml)", languages="CXX CUDA", include=False)
        for release in ("12.9", "13.1"):
            with self.subTest(release):
                self.tree = self.root / f"tree-{release}"
                self.wrapped(CONDA_PREFIX=toolkit(release))
                self.build()
                self.expect(release, self.tree / "app")

    def test_a_project_that_only_checks_for_the_language(self):
        self.project('include(CheckLanguage)\ncheck_language(CUDA)\nmessage(STATUS "nvcc: ${CMAKE_CUDA_COMPILER}")', languages="CXX", include=False)
        self.assert_says(self.wrapped(CONDA_PREFIX=toolkit("12.9")), f"nvcc: {toolkit('12.9')}/bin/nvcc")

    def test_a_selected_toolkit_stays_and_its_libraries_must_fit(self):
        self.project("enable_language(CUDA)\nfind_package(cuDNN REQUIRED)", languages="CXX")
        output = self.configure(f"-DCMAKE_CUDA_COMPILER={toolkit('12.9')}/bin/nvcc", CONDA_PREFIX=toolkit("13.1"))
        self.assert_says(output, "identification is NVIDIA 12.9", "was built for CUDA 13, but the toolkit is 12.9")
        self.assert_cache(CUDNN_LIBRARY_PATH=toolkit("12.9") / "lib/libcudnn.so")

    def test_a_makefile_with_the_usual_default(self):
        self.write("source/main.cu", KERNEL)
        self.write("source/Makefile", "CUDA_HOME ?= /usr/local/cuda\napp: main.cu\n\t$(CUDA_HOME)/bin/nvcc -o $@ $< -lcudnn -lnccl\n")
        for release in ("12.9", "13.1"):
            with self.subTest(release):
                self.detect("run", "--", "make", "-B", cwd=self.source, CONDA_PREFIX=toolkit(release))
                self.expect(release, self.source / "app")

    def test_a_configure_script_whose_makefile_passes_ldflags_to_nvcc(self):
        self.write("source/main.cu", KERNEL)
        self.write("source/configure", '#!/bin/sh\nsed "s|@LDFLAGS@|$LDFLAGS|; s|@CUCC@|$CUDA_HOME/bin/nvcc|" "${0%/*}/Makefile.in" > Makefile\n')
        self.write("source/Makefile.in", "NVCC = @CUCC@\nALL_FLAGS = @LDFLAGS@\nLINK = $(NVCC) -arch=sm_80 \\\n  $(ALL_FLAGS)\n"
                                         "app: ../source/main.cu\n\t$(LINK) -o $@ $< -lcudnn -lnccl\n")
        self.tree.mkdir()
        done = self.detect("run", "--", "../source/configure", cwd=self.tree, CONDA_PREFIX=toolkit("12.9"))
        self.assert_says(done.stderr, "build it with `detect run -- make`")
        self.detect("run", "--", "make", cwd=self.tree, CONDA_PREFIX=toolkit("12.9"))
        self.expect("12.9", self.tree / "app")

    def test_a_makefile_keeps_the_usual_toolkit_for_a_library_that_ours_lacks(self):
        self.write("local/cuda/lib64/libcusolver.so", "")
        for library, expected in (("cudart", toolkit("12.9")), ("cusolver", "/usr/local/cuda")):
            self.write("source/Makefile", f"CUDA_HOME ?= /usr/local/cuda\nLIBS = -l{library}\nall:\n\t@echo $(CUDA_HOME)\n")
            done = self.run_command("unshare", "-rm", "sh", "-c", f'mount --bind ../local /usr/local && "{DETECT}" run -- make',
                                    cwd=self.source, CONDA_PREFIX=toolkit("12.9"))
            self.assertEqual(done.stdout, f"{expected}\n")

    def test_nvshmem_whose_config_file_names_a_library_that_is_not_installed(self):
        self.write("source/main.cu", SHMEM)
        self.project("enable_language(CUDA)\nfind_package(NVSHMEM REQUIRED OPTIONAL_COMPONENTS device)\n"
                     'message(STATUS "device: ${NVSHMEM_device_FOUND}")\nadd_executable(app main.cu)\n'
                     "target_link_libraries(app PRIVATE nvshmem::nvshmem_host)", languages="CXX")
        self.assert_says(self.configure(CONDA_PREFIX=toolkit("12.9")), "device: FALSE")
        self.build()
        self.assert_says(self.run_command("ldd", self.tree / "app").stdout, toolkit("12.9") / "lib/libnvshmem_host.so.3")

    def test_a_host_compiler_is_refused_when_nvcc_refuses_it(self):
        old = rigs.conda_pinned("cuda-nvcc-impl", "cuda-cudart-dev", "cuda-cccl", "cuda-version=12.1")
        self.write("empty.cu", "")
        new = rigs.conda_pinned("gxx_linux-64=13", "sysroot_linux-64=2.17") / "bin/x86_64-conda-linux-gnu-g++"
        for prefix, compiler, is_accepted in ((old, "/usr/bin/g++", True), (old, new, False), (toolkit("12.9"), new, True)):
            with self.subTest(prefix=prefix, compiler=compiler):
                truth = self.run_command(prefix / "bin/nvcc", "-ccbin", compiler, "-E", "empty.cu", status=None)
                self.assertEqual(truth.returncode == 0, is_accepted, truth.stderr)
                self.detect("--require", "CUDA", CUDAToolkit_ROOT=prefix, CUDAHOSTCXX=compiler, status=0 if is_accepted else 1)


if __name__ == "__main__":
    script_test.main()
