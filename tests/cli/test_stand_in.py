"""What compilers are given under `detect run`, judged by what the program prints."""

import os
import shutil

import script_test
from harness import DETECT, Scenario

PROGRAM = '#include <nccl.h>\n#include <stdio.h>\nint main(void) { int v; ncclGetVersion(&v); printf("%d %d", NCCL_MINOR, v / 100 % 100); }'
OTHER = '#include <math.h>\n#include <stdio.h>\nint main(int n, char** v) { printf("%f", cos(n)); }'


class StandIn(Scenario):
    def setUp(self):
        super().setUp()
        self.layout("""
            "E" = { install = "nccl", minor = 29 }
            "E/include/math.h" = "#error the environment's"
            "own" = { install = "nccl", minor = 18 }
            "kit" = [{ install = "nccl", minor = 28 }, { install = "cuda" }]
        """)
        self.environment["CONDA_PREFIX"] = self.root / "E"
        self.write("main.c", PROGRAM)
        self.write("other.c", OTHER)

    def make(self, *recipe, before="", status=0, arguments=(), **environment):
        self.write("Makefile", f"{before}\n.PHONY: all\nall:\n" + "".join(f"\t{line}\n" for line in recipe))
        return self.detect("run", "--", "make", "-s", *arguments, status=status, **environment)

    def printed(self):
        return self.run_command("./app").stdout

    def test_each_way_to_call_a_compiler(self):
        self.write("flags.rsp", "-o app\n'-lnccl'")
        for recipe in (["cc main.c -lnccl -o app"], ["g++ -c -xc main.c", "g++ main.o -l nccl -o app"], ["cc main.c @flags.rsp"],
                       ["cc main.c -Wl,-lnccl -o app"], ["cc main.c -l:libnccl.so.2 -o app"], ["/usr/bin/gcc main.c -lnccl -o app"],
                       ["cc -I kit/include -c main.c", "cc main.o -Lkit/lib -Wl,-rpath,$(PWD)/kit/lib -lnccl -o app"],
                       ["cat main.c | cc -xc - -lnccl -o app"]):
            with self.subTest(recipe):
                self.assert_says(self.make(*recipe).stderr, f"NCCL 2.29.5 {self.root}/E/lib linked by app")
                self.assertEqual(self.printed(), "29 29")

    def test_the_builds_own_copy_stands(self):
        link = "-Lown/lib -Wl,-rpath,$(PWD)/own/lib -lnccl -o app"
        for recipe in ([f"cc -Iown/include main.c {link}"], ["cc -isystem own/include -c main.c", f"cc main.o {link}"],
                       [f"/usr/bin/gcc -isystem own/include main.c {link}"]):
            with self.subTest(recipe):
                self.make(*recipe)
                self.assertEqual(self.printed(), "18 18")

    def test_an_object_with_the_builds_own_header_keeps_its_library(self):
        self.make("cc -Iown/include -c main.c", "ar rcs libmain.a main.o", "cc libmain.a -lnccl -o app",
                  LIBRARY_PATH=self.root / "own/lib", LD_RUN_PATH=self.root / "own/lib")
        self.assertEqual(self.printed(), "18 18")

    def test_a_compiler_by_path_takes_all_of_a_toolkit_that_it_names(self):
        self.make("/usr/bin/gcc -Ikit/include main.c -Lkit/lib -Wl,-rpath,$(PWD)/kit/lib -lnccl -o app")
        self.assertEqual(self.printed(), "28 28")

    def test_builds_that_worked_give_the_same_bytes(self):
        for recipe in (["$(CC) -g other.c -lm -o app"], ["/usr/bin/gcc -O2 -c other.c", "c++ other.o -o app"], ["cc -static other.c -lm -o app"],
                       ["cc -shared -fPIC other.c -Wl,-rpath,'$$ORIGIN' -o app"], ["cc -E other.c -o app"], ["cc -MM other.c > app"],
                       ["cc --version > app", "cc -print-prog-name=ld >> app", "cc -print-search-dirs >> app"],
                       ["cc $(CPPFLAGS) other.c $(LDFLAGS) -o app", "echo $(firstword $(MAKEFILE_LIST)) $(NCCL_HOME) $(MPICC) >> app"],
                       ["cc -Iown/include main.c own/lib/libnccl.so -o app"]):
            with self.subTest(recipe):
                self.make(*recipe, before="LDFLAGS ?= -lm\nNCCL_HOME ?= /mine\nMPICC ?= mine")
                wrapped = (self.root / "app").read_bytes()
                self.run_command("make")
                self.assertEqual((self.root / "app").read_bytes(), wrapped)

    def test_a_makefile_sees_the_users_flags_without_ours(self):
        done = self.make("echo '$(CPPFLAGS) $(LDFLAGS)' \"$$LDFLAGS\"", "cc main.c $(LDFLAGS) -lnccl -o app", before="LDFLAGS += -lm",
                         CPPFLAGS="-DA=#1", LDFLAGS="-L/opt/mine")
        self.assertEqual(done.stdout, "-DA=#1 -L/opt/mine -lm -L/opt/mine -lm\n")
        self.assertEqual(self.printed(), "29 29")

    def test_a_home_variable_is_only_a_default(self):
        self.assertEqual(self.make("echo $(NCCL_HOME) $$NCCL_HOME").stdout.split(), [str(self.root / "E")] * 2)
        self.assertEqual(self.make("echo $(NCCL_HOME)", NCCL_HOME="own").stdout, "own\n")

    def test_a_setting_among_the_arguments_chooses(self):
        self.make("cc main.c -lnccl -o app", arguments=[f"NCCL_HOME={self.root}/kit"])
        self.assertEqual(self.printed(), "28 28")

    def test_the_users_compiler_keeps_its_launcher_and_flags(self):
        self.write("bin/sccache", '#!/bin/sh\necho "$@" >> launched\nexec "$@"')
        self.make("$(CC) main.c -lnccl -o app", CC="sccache gcc -DMINE", PATH=f"{self.root}/bin:/usr/bin")
        self.assertEqual(self.printed(), "29 29")
        self.assertRegex((self.root / "launched").read_text(), r"^gcc -DMINE .*/E/lib/libnccl.so")

    def test_library_path_cannot_replace_the_chosen_copy(self):
        self.make("cc main.c -lnccl -o app", LD_LIBRARY_PATH=self.root / "own/lib")
        self.assertEqual(self.run_command("./app", LD_LIBRARY_PATH=self.root / "own/lib").stdout, "29 29")

    def test_a_plain_make_after_configure_and_a_result_that_needs_none_of_our_files(self):
        self.write("configure", '#!/bin/sh\nprintf "app:\\n\\tcc %s main.c %s -lnccl -o app\\n" "$CPPFLAGS" "$LDFLAGS" > Makefile\n')
        self.detect("run", "--state-dir", "my 100% state", "--", "sh", "-c", "./configure")
        self.run_command("make", CONDA_PREFIX="")
        shutil.rmtree(self.root / "my 100% state")
        self.assertEqual(self.printed(), "29 29")

    def test_configure_keeps_our_flags_unless_they_would_reach_nvcc(self):
        self.write("configure", '#!/bin/sh\necho "$CPPFLAGS$LDFLAGS"\n')
        for rules, are_kept in (("app_LINK = $(NVCC) $(AM_LDFLAGS) \\\r\n\t$(LDFLAGS) -o $@", False),
                                ("CUCC := ${HOME}/bin/nvcc\nALL += @LDFLAGS@\napp:\n\t@$(CUCC) -arch=sm_80 $(ALL)", False),
                                (".cu.o:\n\t$(NVCC) -c $<\napp:\n\t$(CC) $(LDFLAGS) # not nvcc", True),
                                ("KIT = $(dir $(shell which nvcc))\nLDFLAGS += -L$(KIT)\napp:\n\t$(CC) $(LDFLAGS)", True)):
            with self.subTest(rules):
                self.write("src/gpu/Makefile.am", rules)
                self.assertEqual(bool(self.detect("run", "--", "./configure", "NVCC=nvcc").stdout.strip()), are_kept)
                self.assertIn("-specs=", self.detect("run", "-DCMAKE_DISABLE_FIND_PACKAGE_CUDA=ON", "--", "./configure").stdout)

    def test_a_plain_makefile_beside_configure_may_pass_ldflags_to_nvcc_too(self):
        self.write("configure", '#!/bin/sh\necho "LDFLAGS = $LDFLAGS" > config.mk\n')
        self.write("Makefile", "include config.mk\napp:\n\tnvcc $(LDFLAGS)\n")
        self.assert_says(self.detect("run", "--", "sh", "configure", "NVCC=nvcc").stderr, "`detect run -- make`")
        self.assertEqual((self.root / "config.mk").read_text(), "LDFLAGS = \n")

    def test_the_run_path_replaces_no_other_library(self):
        soname = self.run_command("sh", "-c", "readelf -d $(cc -print-file-name=libhiredis.so) | grep -o 'libhiredis[^]]*'").stdout.strip()
        self.layout(f'"E/lib/{soname}" = {{ c = "", soname = "{soname}" }}\n"E" = {{ install = "verbs" }}')
        self.write("redis.c", "void redisReaderCreate(void), ibv_get_device_list(void);\nvoid (*used)(void) = redisReaderCreate;")
        # The system's directory has other verbs, so for those it cannot simply go first.
        for verbs in ("", "-Wl,--no-as-needed -libverbs"):
            self.make(f"cc main.c redis.c -lnccl -lhiredis {verbs} -o app")
            self.assertEqual(self.printed(), "29 29")
        self.assertIn(f"{self.root}/E/lib/libibverbs", self.run_command("ldd", "app").stdout)

    def test_the_summary_says_if_the_run_path_must_replace_another_library(self):
        real = self.run_command("sh", "-c", "realpath $(cc -print-file-name=libhiredis.so)").stdout.strip()
        self.layout('"E" = { install = "verbs" }')
        shutil.copy(real, self.root / "E/lib")
        self.run_command("/sbin/ldconfig", "-n", "E/lib")
        link = "cc main.c -lnccl -Wl,--no-as-needed -lhiredis -o app"
        self.assert_says(self.make(link + " -libverbs").stderr, f"the run path of app also loads {self.root}/E/lib/libhiredis.so")
        self.assertIn(f"{self.root}/E/lib/libhiredis", self.run_command("ldd", "app").stdout)
        self.assertNotIn("hiredis", self.make(link).stderr)
        self.assertNotIn(f"{self.root}/E/lib/libhiredis", self.run_command("ldd", "app").stdout)

    def test_a_link_that_cannot_be_protected_names_the_cause(self):
        soname = self.run_command("sh", "-c", "readelf -d $(cc -print-file-name=libhiredis.so) | grep -o 'libhiredis[^]]*'").stdout.strip()
        self.layout(f'"E/lib/{soname}" = {{ c = "", soname = "{soname}" }}\n"E" = {{ install = "verbs" }}')
        self.write("Makefile", "all:\n\tcc -c main.c\n\trm -r state/views && touch state/views\n\tcc main.o -lnccl -libverbs -lhiredis -o app\n")
        self.assert_says(self.detect("run", "--state-dir", "state", "--", "make", status=2).stderr, f"cannot create {self.root}/state/views/", "Not a directory")

    def test_the_run_path_does_not_replace_the_projects_own_library_once_installed(self):
        self.layout('"E/lib/libmine.so" = { c = "int mine(void) { return 1; }", soname = "libmine.so" }')
        self.write("mine.c", "int mine(void) { return 0; }")
        self.write("main.c", "int mine(void);\n" + PROGRAM.replace("); }", "); return mine(); }"))
        self.make("cc -shared mine.c -Wl,-soname,libmine.so -o libmine.so", "cc main.c -L. -lmine -lnccl -o app",
                  "mkdir -p prefix/bin prefix/lib", "mv app prefix/bin", "mv libmine.so prefix/lib")
        self.assertEqual(self.run_command("prefix/bin/app").stdout, "29 29")

    def test_the_summary_names_a_copy_once_however_it_was_reached(self):
        done = self.make("/usr/bin/gcc other.c -lm -libverbs -o one", "cc other.c -lm -lnccl -libverbs -o two", "/usr/bin/gcc other.c -lm -libverbs -o three")
        self.assertEqual(done.stderr.count("IBVerbs"), 1, done.stderr)
        self.assertNotIn("/../", done.stderr)

    def test_all_views_cost_a_compile_one_include_directory(self):
        self.layout('"E" = { install = "verbs" }')
        for compiler in ("cc", "/usr/bin/gcc"):
            self.assertEqual(self.make(f"{compiler} -E -Wp,-v main.c -o main.i").stderr.count("/views/"), 1)

    def test_a_prefix_with_a_quotation_mark(self):
        (self.root / "E").rename(self.root / 'a "b')
        self.make("cc main.c -lnccl -o app", CONDA_PREFIX=self.root / 'a "b')
        self.assertEqual(self.printed(), "29 29")

    def test_a_makefile_that_calls_cmake_records_the_real_compiler(self):
        self.write("source/main.c", PROGRAM)
        self.project("find_path(I nccl.h)\nfind_library(L nccl)\nadd_executable(app main.c)\ntarget_include_directories(app PRIVATE ${I})\n"
                     "target_link_libraries(app ${L})", languages="C", include=False)
        self.make("cmake -S source -B tree", "$(MAKE) -C tree", "cp tree/app app")
        self.assertEqual(self.printed(), "29 29")
        self.assert_cache(CMAKE_C_COMPILER="/usr/bin/cc", CMAKE_EXE_LINKER_FLAGS="")

    def test_a_wrapper_without_a_compiler_is_given_one(self):
        self.layout(f'"E" = {{ install = "mpich", prefix = "{self.root}/E" }}')
        self.write("E/bin/mpicc", f'#!/bin/sh\nprefix={self.root}/E\nCC="x86_64-conda-linux-gnu-cc"\nexec ${{MPICH_CC:-$CC}} -I${{prefix}}/include "$@"')
        self.write("empty.c", "int main(void) { return 0; }")
        self.make("mpicc empty.c", "$(MPICC) empty.c", PATH=f"{self.root}/E/bin:/usr/bin")

    def test_a_failure_over_a_package_ends_with_its_cause(self):
        self.write("common.h", "#include <hccl/hccl.h>")
        self.write("uses.c", '#include "common.h"')
        for recipe in ("cc -c uses.c", "cc other.c -lm -lhccl"):
            last = self.make(recipe, status=2).stderr.splitlines()[-2:]
            self.assertRegex("\n".join(last), r"^detect: the build asks for HCCL, but there is no hccl/hccl.h.*\nfix: ")
        self.assertNotIn("detect", self.make("cc absent.c", status=2).stderr)

    def test_a_broken_pin_of_a_package_that_is_not_used_is_silent(self):
        self.assertEqual(self.make("cc other.c -lm", Gloo_LIBRARY="/absent", USE_MPI="maybe").stderr, "")

    def test_the_log_is_private_and_holds_no_definitions(self):
        self.make("cc -DKEY=secret -D TOKEN=secret main.c -lnccl -o app")
        log = next(self.root.glob(".local/state/ClusterDetect/builds/*/log"))
        self.assertEqual(("secret" in log.read_text(), os.stat(log).st_mode & 0o77), (False, 0))

    def test_a_signal_for_us_reaches_the_command(self):
        script = 'trap "exit 9" TERM; kill -TERM $PPID; sleep 20 >/dev/null 2>&1 & wait'
        self.run_command(DETECT, "run", "--", "sh", "-c", script, status=9)


if __name__ == "__main__":
    script_test.main()
