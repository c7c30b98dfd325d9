"""Real Gloo and verbs, a made-up NCCL and GPU driver, and the ways in which a build goes wrong."""

import json
import re
import signal
import subprocess
import time

import node_rigs
import rigs
from harness import DETECT, SOURCE
from tool_output import h100_node
from verifying import VerifyTest

NCCL_API = """
typedef int ncclResult_t; typedef void* ncclComm_t; enum { ncclSuccess, ncclInt, ncclSum };
extern "C" { int ncclCommInitAll(void**, int, const int*), ncclGroupStart(), ncclGroupEnd(),
  ncclCommDestroy(void*), ncclAllReduce(void*, void*, unsigned long, int, int, void*, void*);
  const char* ncclGetErrorString(int); }
"""
TWO_RANK_NCCL = """
#include <stdlib.h>
static int *buffers[2], calls; static unsigned long size;
int ncclCommInitAll() { return 0; } int ncclGroupStart() { return 0; } int ncclCommDestroy() { return 0; }
const char* ncclGetErrorString() { return "broken"; }
int ncclAllReduce(int* in, int* out, unsigned long n) { buffers[calls++] = out; size = n; return 0; }
int ncclGroupEnd() {
  while (size-- > !!getenv("DROP_ONE")) buffers[0][size] = buffers[1][size] += buffers[0][size];
  return 0;
}
"""
TWO_GPU_DRIVER = """
#include <stdlib.h>
#include <string.h>
int cuGetErrorName(int code, const char** name) { return !(*name = "CUDA_ERROR_SYSTEM_NOT_READY"); }
int cuGetErrorString(int code, const char** text) { return !(*text = "system not yet initialized"); }
int cuInit() { return getenv("NO_FABRIC") ? 802 : 0; } int cuDeviceGet() { return 0; } int cuCtxSetCurrent() { return 0; }
int cuDevicePrimaryCtxRetain() { return 0; } int cuCtxSynchronize() { return 0; }
int cuDeviceGetCount(int* count) { *count = 2; return 0; }
int cuMemAlloc_v2(void** memory, size_t size) { return !(*memory = malloc(size)); }
int cuMemcpyHtoD_v2(void* to, void* from, size_t size) { return !memcpy(to, from, size); }
int cuMemcpyDtoH_v2(void* to, void* from, size_t size) { return !memcpy(to, from, size); }
"""


class Programs(VerifyTest):
    def test_gloo_over_tcp_and_what_this_machine_cannot_run(self):
        checks = self.checks_of(self.detect("verify", "--json", "--only", "gloo,ibverbs",
                                            f"-DGloo_ROOT={node_rigs.gloo()}", prefix=self.mounted()))
        self.assertEqual({name: check["status"] for name, check in checks.items()}, {
            "ibverbs.build": "pass", "ibverbs.load": "pass", "ibverbs.memory": "skip", "gloo.load": "pass",
            "gloo.build": "pass", "gloo.tcp": "pass", "gloo.ibverbs": "skip"})

    def test_the_copy_that_loads_is_not_the_chosen_one(self):
        self.assert_check(self.verify("--only", "mpi.load")["mpi.load"], "pass", "MPI 4.1.4 loads from")
        self.env["LD_LIBRARY_PATH"] = "/usr/lib/x86_64-linux-gnu"
        chosen = f"-DIBVerbs_ROOT={rigs.conda_with_gloo()}"
        self.assert_check(self.verify("--only", "ibverbs.load", chosen)["ibverbs.load"], "fail", "was chosen")

    def test_the_nccl_that_loads_is_not_the_headers(self):
        chosen = f"-DNCCL_ROOT={self.nccl('/new', '2.27.3')}"
        self.assert_check(self.verify("--only", "nccl.version", chosen)["nccl.version"], "pass", "2.27.3")
        self.env["LD_LIBRARY_PATH"] = self.nccl("/old", "2.23.4") / "lib"
        self.assert_check(self.verify("--only", "nccl.version", chosen)["nccl.version"], "fail",
                          "2.23.4", "/old/lib/libnccl.so.2", "header is 2.27.3")

    def test_nccls_allreduce_runs_where_there_is_a_gpu(self):
        prefix = self.nccl("/nccl", "2.27.3", TWO_RANK_NCCL)
        self.write("/nccl/include/nccl.h", self.at("/nccl/include/nccl.h").read_text() + NCCL_API)
        self.library("/driver/libcuda.so.1", TWO_GPU_DRIVER)
        self.env["LD_LIBRARY_PATH"] = self.at("/driver")
        self.tool("nvidia-smi", h100_node(2))
        options = ["--only", "nccl.allreduce", f"-DNCCL_ROOT={prefix}"]
        self.assert_check(self.verify(*options)["nccl.allreduce"], "pass", "2 GPUs")
        self.env["DROP_ONE"] = 1
        self.assert_check(self.verify(*options)["nccl.allreduce"], "fail", "the sum is wrong")
        self.env["NO_FABRIC"] = 1
        self.assert_check(self.verify(*options)["nccl.allreduce"], "fail", "802 (CUDA_ERROR_SYSTEM_NOT_READY: system")

    def test_real_ucx_libfabric_and_rdmacm(self):
        checks = self.verify("--only", "ucx,libfabric,rdmacm.build")
        self.assertEqual([check["status"] for check in checks.values()], ["pass"] * 7, checks)
        self.env.update(UCX_TLS="absent", FI_PROVIDER="absent")
        checks = self.verify("--only", "ucx.message,libfabric.provider")
        self.assert_check(checks["ucx.message"], "fail", "ucp_init")
        self.assert_check(checks["libfabric.provider"], "fail", "fi_getinfo")

    def test_made_up_rccl_and_hccl(self):
        self.write("/rocm/include/rccl/rccl.h", (self.nccl("/nccl", "2.22.3") / "include/nccl.h").read_text())
        for prefix, code in [("/rocm", 22203), ("/old", 21805)]:
            self.library(f"{prefix}/lib/librccl.so.1", f"int ncclGetVersion(int* code) {{ return !(*code = {code}); }}"
                         "void ncclCommInitRank() {} void ncclAllReduce() {}", "-Wl,-soname,librccl.so.1")
        self.write("/cann/include/hccl/hccl.h", 'extern "C" int HcclGetRootInfo(void*);\n')
        self.library("/cann/lib/libhccl.so", "void HcclGetRootInfo() {} void HcclAllReduce() {} void HcclCommInitRootInfo() {}")
        self.write("/etc/ascend_install.info", f"Driver_Install_Path_Param={self.at('/ascend')}\n")
        self.write("/ascend/driver/version.info")
        options = ["verify", "--json", "--only", "rccl,hccl", f"-DRCCL_ROOT={self.at('/rocm')}", f"-DHCCL_ROOT={self.at('/cann')}"]
        with_driver = self.mounted(f"mount -t overlay -o lowerdir={self.root}/etc:/etc none /etc")
        checks = self.checks_of(self.detect(*options, prefix=with_driver))
        self.assert_check(checks["rccl.version"], "pass", "RCCL 2.22.3")
        self.assert_check(checks["hccl.load"], "pass", "/cann/lib/libhccl.so")
        self.env["LD_LIBRARY_PATH"] = self.at("/old/lib")
        checks = self.checks_of(self.detect(*options))
        self.assert_check(checks["rccl.version"], "fail", "2.18.5")
        self.assert_check(checks["hccl.load"], "skip", "no Ascend driver")

    def test_a_build_that_fails_shows_the_compilers_words(self):
        prefix = self.nccl("/nccl", "2.27.3")
        self.write("/nccl/include/nccl.h", self.at("/nccl/include/nccl.h").read_text() + "#error no good\n")
        for check in self.verify("--only", "nccl", f"-DNCCL_ROOT={prefix}").values():
            self.assert_check(check, "fail", "no good")

    def test_a_cross_build_only_links(self):
        self.write("/cross.cmake", "set(CMAKE_SYSTEM_NAME Linux)\n")
        self.env["CMAKE_TOOLCHAIN_FILE"] = self.at("/cross.cmake")
        checks = self.verify("--only", "nccl", f"-DNCCL_ROOT={self.nccl('/nccl', '2.27.3')}")
        self.assert_check(checks["nccl.build"], "pass")
        self.assert_check(checks["nccl.version"], "skip", "cross")

    def test_nothing_to_build_and_nothing_to_build_with(self):
        self.env["PATH"] = self.bin
        for options in [["-DUSE_DISTRIBUTED=OFF"], ["--root", self.root]]:
            self.assertEqual({check["status"] for check in self.verify(*options).values()}, {"skip"})
        self.assert_check(self.verify("--only", "ibverbs")["ibverbs.build"], "error", "cmake")
        self.assertEqual(self.detect("verify", "--only", "gloo", "--require", "gloo>=99").returncode, 1)
        for options in [["--ranks", "0"], ["--launcher", "absent"], ["-DNCCL_LIBRARY=/absent.so"]]:
            self.assertEqual(self.detect("verify", *options).returncode, 2, options)

    def test_an_interrupt_leaves_no_directory(self):
        self.script("cmake", "exec sleep 600")
        with subprocess.Popen([DETECT, "verify"], env=self.env) as process:
            while not any(self.temporary.iterdir()):
                time.sleep(0.02)
            process.terminate()
        self.assertEqual((process.returncode, list(self.temporary.iterdir())), (-signal.SIGTERM, []))

    def test_the_documentation_lists_every_check(self):
        listed = json.loads(self.detect("verify", "--list", "--json").stdout)["checks"]
        page = (SOURCE / "docs/verify.md").read_text()
        self.assertEqual(re.findall(r"^\| `(\w+\.\w+)` \|", page, re.MULTILINE), [check["id"] for check in listed][:26])
        self.assertEqual({check["id"].split(".")[1] for check in listed[26:]}, {"build", "load"})
        self.assertIn("`<package>.load`", page)


if __name__ == "__main__":
    node_rigs.main_in_private_network(node_rigs.gloo)
