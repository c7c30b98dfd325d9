"""The main job: real Gloo in a real conda environment that is merely active."""

import shutil

import rigs
import script_test
from harness import BUILD, SOURCE
from programs import MainJob


class Ways(MainJob):
    def test_installed_and_moved(self):
        self.run_command("cmake", "--install", BUILD, "--prefix", "first place")
        (self.root / "first place").rename(self.root / "second place")
        self.environment["PATH"] += f":{self.root}/second place/bin"
        self.check_allreduce()
        self.assert_cache(Gloo_LIBRARY=self.conda / "lib/libgloo.so", USE_GLOO_IBVERBS="ON")

    def test_fetched_from_git(self):
        rigs.require("git")
        repository = self.root / "repository"
        shutil.copytree(SOURCE, repository, ignore=shutil.ignore_patterns("build", ".git"))
        self.run_command("sh", "-ec", "git init -qb main; git add .; git -c user.name=test -c user.email= commit -qm all", cwd=repository)
        lists = self.source / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("find_package(ClusterDetect REQUIRED)", f"""
            include(FetchContent)
            FetchContent_Declare(ClusterDetect GIT_REPOSITORY file://{repository} GIT_TAG main)
            FetchContent_MakeAvailable(ClusterDetect)"""))
        self.check_allreduce()

    def test_a_static_gloo_with_verbs(self):
        self.environment.update(Gloo_ROOT=rigs.static_gloo(), ClusterDetect_DIR=BUILD)
        self.check_allreduce()
        self.assertTrue(self.cache()["Gloo_LIBRARY"].endswith("libgloo.a"))
        self.assertIn(str(self.conda / "lib/libibverbs.so.1"), self.run_command("ldd", self.tree / "allreduce").stdout)


if __name__ == "__main__":
    script_test.main()
