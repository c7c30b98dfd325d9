"""The large downloads: conda-forge's NCCL and Debian's RCCL."""

import rigs
import script_test
from programs import NCCL, RealBuild


class GpuLibraries(RealBuild):
    def test_condas_nccl_links_and_its_capture_is_small(self):
        prefix = rigs.conda("nccl", "nccl", "cuda-cudart-dev", "cuda-crt")
        self.environment.update(rigs.activated(prefix))
        self.build_program(NCCL, "NCCL 2.18", "NCCL::nccl")
        self.run_command(self.tree / "app")
        self.assert_says(self.detect("loads", self.tree / "app").stdout, f"{prefix}/lib/libnccl.so.2 (RUNPATH) NCCL 2.")
        self.detect("capture", "node.json")
        self.assertLess((self.root / "node.json").stat().st_size, 300_000)

    def test_debians_rccl_with_its_own_release_as_the_root(self):
        needs = """libamdhip64-5 librocm-smi64-1 libamd-comgr2 libhsa-runtime64-1 libhsakmt1 libnuma1 libdrm2 libdrm-amdgpu1
                   libelf1t64 zlib1g libzstd1 libllvm17t64 libffi8 libedit2 libz3-4 libtinfo6 libxml2 liblzma5 libbsd0 libmd0
                   libc6 libstdc++6 libgcc-s1""".split()
        root = rigs.debian("rccl-with-hip", "librccl-dev", "librccl1", "libamdhip64-dev", *needs, release="trixie")
        rccl = self.report("--root", root, "--require", "RCCL>=2.13")["packages"]["rccl"]
        self.assertEqual((rccl["library"], rccl["notes"]), ("/usr/lib/x86_64-linux-gnu/librccl.so", []))


if __name__ == "__main__":
    script_test.main()
