"""`detect`, its formats and its common options."""

import json
import os
import pty
import shutil
import subprocess
import unittest

import jsonschema
import script_test
from harness import DETECT, HERMETIC, SOURCE, Scenario


class Report(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"E" = [{ install = "gloo", verbs = 1 }, { install = "verbs" }, { install = "nccl" }, { install = "openmpi" }]')
        self.environment["CONDA_PREFIX"] = str(self.root / "E")

    def on_a_terminal(self, **environment):
        ours, theirs = pty.openpty()
        subprocess.run([DETECT], stdout=theirs, env={**self.environment, **environment}, check=True)
        text = os.read(ours, 65536)
        os.close(ours)
        os.close(theirs)
        return text

    def test_colour_only_on_a_terminal_that_wants_it(self):
        self.assertIn(b"\033[32m", self.on_a_terminal())
        self.assertNotIn(b"\033", self.on_a_terminal(NO_COLOR="1"))
        self.assertNotIn("\033", self.detect().stdout)

    def test_json_follows_its_schema(self):
        schema = json.loads((SOURCE / "docs/schema/detect.json").read_text())
        jsonschema.validate(self.report("--with", "ucx,hccl"), schema)
        jsonschema.validate(self.report("--require", "nccl>=9", status=1), schema)
        loads = json.loads(self.detect("loads", "--json", "/bin/ls").stdout)
        jsonschema.validate(loads, json.loads((SOURCE / "docs/schema/loads.json").read_text()))

    def test_an_unmet_requirement_prints_no_script(self):
        for format_ in ("--cmake", "--env"):
            done = self.detect(format_, "--require", "NCCL>=2.30", *HERMETIC, status=1)
            self.assertEqual(done.stdout, "")
            self.assert_says(done.stderr, "has NCCL 2.21.5, and >=2.30 is required", "too-old")

    def test_a_slip_gets_a_suggestion(self):
        for typed, meant in (("docter", "doctor"), ("--jsno", "--json"), ("--with ncll", "NCCL"), ("explain glo", "Gloo"),
                             ("--profile pytorh", "pytorch"), ("doctor --only gpu.cont", "gpu.count"), ("run --dryrun -- true", "--dry-run")):
            with self.subTest(typed):
                self.assert_says(self.detect(*typed.split(), status=2).stderr, f"did you mean '{meant}'?")
        self.assertNotIn("did you mean", self.detect("frobnicate", status=2).stderr)

    def test_bad_usage_names_the_cause(self):
        for arguments, cause in (
            (["--cmake", "--json"], "excludes"),
            (["-D", "USE_MPI"], "NAME=VALUE"),
            (["--require", "nccl2"], "no package 'nccl2'"),
            (["explain", "glue"], "there are Gloo"),
            (["--root", "absent"], "not a directory"),
            (["--root", ""], "must not be empty"),
            (["--build-dir", "E"], "not a build tree"),
            (["loads", "E/include/nccl.h"], "not a program or a shared library"),
            (["--json", "doctor"], "must come after the command"),
            (["expalin"], "expalin"),
        ):
            self.assert_says(self.detect(*arguments, status=2).stderr, cause)

    def test_a_mistyped_variable_is_remarked_on(self):
        self.assert_says(self.detect("-DNCLL_ROOT:PATH=/x").stderr, "does not read a variable NCLL_ROOT")

    def test_explain_lists_every_place_in_order(self):
        text = self.detect("-D", "NCCL_ROOT=/absent", "explain", "NCCL", "-DCMAKE_PREFIX_PATH=/usr/share").stdout
        self.assertRegex(text, r"(?s)1\. /absent \(NCCL_ROOT\): no such.*2\. /usr/share .*nothing.*3\. .*chosen: 2\.21\.5")

    def test_root_prints_that_machines_paths_and_starts_nothing(self):
        compiler = self.write("c++", f"#!/bin/sh\ntouch {self.root}/ran\n")
        self.layout('"link" = { link = "/E" }')
        report = self.report("--root", self.root, CONDA_PREFIX="/link", CXX=compiler)
        self.assertEqual(report["variables"]["Gloo_LIBRARY"], "/link/lib/libgloo.a")
        self.assertFalse((self.root / "ran").exists())

    @unittest.skipUnless(shutil.which("aarch64-linux-gnu-g++") and os.path.exists("/usr/include/infiniband"),
                         "needs a cross compiler and the system's verbs")
    def test_the_compilers_sysroot_and_target_count(self):
        (self.root / "sysroot").mkdir()
        compiler = self.write("wrapper", f'#!/bin/sh\nexec g++ --sysroot={self.root}/sysroot "$@"\n')
        report = self.report(CXX=compiler, CONDA_PREFIX="")
        self.assertEqual(report["packages"]["ibverbs"]["reason"], "outside-sysroot")
        compiler.write_text('#!/bin/sh\nexec aarch64-linux-gnu-g++ "$@"\n')
        self.assertEqual(self.report(CXX=compiler)["packages"]["nccl"]["reason"], "wrong-architecture")

    def test_a_build_trees_settings(self):
        self.project()
        self.configure("-DUSE_NCCL=OFF")
        report = self.report("--build-dir", self.tree, CONDA_PREFIX="")
        self.assertEqual(report["packages"]["nccl"]["reason"], "disabled")
        self.assertEqual(report["packages"]["gloo"]["origin"], "CONDA_PREFIX")


if __name__ == "__main__":
    script_test.main()
