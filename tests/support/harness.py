"""What the script tests share: a scratch directory, a clean environment, and small CMake projects."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CLUSTERDETECT_BUILD"])
DETECT = BUILD / "bin/detect"
MODULES = BUILD / "share/cmake/ClusterDetect"

# Keeps this machine's own libraries out of a test.
HERMETIC = ["-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF"]


class Scenario(unittest.TestCase):
    cmake = "cmake"
    maxDiff = None

    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="clusterdetect-")).resolve()
        self.addCleanup(shutil.rmtree, self.root, ignore_errors=True)
        self.source = self.root / "source"
        self.tree = self.root / "tree"
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.root), "LC_ALL": "C.UTF-8"}

    def layout(self, files):
        """Builds files under the scratch directory, from TOML as in tests/cases."""
        subprocess.run([BUILD / "tests/make_layout", self.root], input=files, text=True, check=True)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)
        return path

    def run_command(self, *command, status=0, cwd=None, user=None, **environment):
        """Gives the finished process; .text has stdout and stderr together."""
        cwd = cwd or self.root
        done = subprocess.run(
            [str(word) for word in command],
            env={name: str(value) for name, value in {**self.environment, "PWD": cwd, **environment}.items()},
            cwd=cwd,
            user=user,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=1200,
        )
        done.text = done.stdout + done.stderr
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.text[-6000:]}")
        return done

    def detect(self, *arguments, **options):
        return self.run_command(DETECT, *arguments, **options)

    def report(self, *arguments, **options):
        return json.loads(self.detect("--json", *arguments, **options).stdout)

    def project(self, body="", languages="NONE", name="demo", before="", include=True):
        ours = "find_package(ClusterDetect REQUIRED)\ninclude(ClusterDetect)\n" if include else ""
        self.write(
            "source/CMakeLists.txt",
            f"cmake_minimum_required(VERSION 3.21)\nproject({name} {languages})\n{before}\n{ours}{body}\n",
        )

    def configure_command(self, *arguments):
        ninja = f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}"
        return [self.cmake, "-S", self.source, "-B", self.tree, "-GNinja", ninja, "--no-warn-unused-cli", *arguments]

    def configure(self, *arguments, **options):
        return self.run_command(*self.configure_command(f"-DClusterDetect_DIR={MODULES}", *arguments), **options).text

    def build(self, **options):
        return self.run_command("ninja", "-C", self.tree, **options).text

    def ninja_reconfigures(self, **environment):
        """What happens when CMakeLists.txt is touched and ninja is run from some other shell."""
        os.utime(self.tree / "build.ninja", (1, 1))
        (self.tree / ".ninja_log").unlink(missing_ok=True)
        output = self.build(**environment)
        self.assertIn("Re-running CMake", output)
        return output

    def cache(self):
        text = (self.tree / "CMakeCache.txt").read_text(errors="surrogateescape")
        return dict(re.findall(r"^([^#/\n][^:\n]*):\w+=(.*)$", text, re.M))

    def assert_cache(self, **expected):
        cache = self.cache()
        self.assertEqual({name: cache.get(name) for name in expected},
                         {name: value and str(value) for name, value in expected.items()})

    def assert_says(self, text, *parts):
        """CMake wraps its messages, so any white space matches."""
        for part in parts:
            self.assertIn(" ".join(str(part).split()), " ".join(text.split()))
