"""Each package of ClusterDetect, installed away from the checkout, runs the main job."""

import os
import shutil

import rigs
import script_test
from harness import BUILD, SOURCE
from programs import MainJob


class Packages(MainJob):
    def check_installed(self, prefix):
        for tree in (self.tree, self.root / "other"):
            shutil.rmtree(tree, ignore_errors=True)
        self.environment["PATH"] = f"{self.conda}/bin:{prefix}/bin:/usr/bin:/bin"
        self.check_allreduce()
        self.assert_cache(ClusterDetect_DIR=prefix / "share/cmake/ClusterDetect")
        self.assert_says(self.run_command(prefix / "bin/detect", "run", "--", "sh", "-c", "cmake -S source -B other").text, "Found Gloo")

    def test_deb_and_tarball(self):
        self.run_command("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.root)
        self.run_command("dpkg", "-x", *self.root.glob("*.deb"), "deb")
        self.check_installed(self.root / "deb/usr")
        self.assert_says(self.run_command("man", "-l", "deb/usr/share/man/man1/detect.1").stdout, "EXIT STATUS")

        older = self.root / "older"
        rigs.unpack_debian(older, "libc6", "libc6-dev", "linux-libc-dev", "libibverbs-dev", "libibverbs1", "libnl-3-200", "libnl-route-3-200", release="bullseye")
        self.run_command("tar", "xf", *self.root.glob("*.tar.gz"), "--strip-components=1", "-C", older / "usr")
        self.check_installed(older / "usr")
        inside = ["unshare", "--map-root-user", f"--root={older}", "/usr/bin/detect"]
        self.assert_says(self.run_command(*inside, CONDA_PREFIX="").stdout, "IBVerbs 33.")

    def check_recipes(self, build_recipe):
        checkout = self.root / "checkout"
        shutil.copytree(SOURCE, checkout, ignore=lambda directory, _: ("build", ".git") if directory == str(SOURCE) else ())
        channel = self.root / "channel"
        # The package tools need the machine's own settings to reach conda-forge.
        tools = {name: value for name, value in os.environ.items() if "SSL" in name or "CA_" in name or "proxy" in name.lower() or name == "HOME"}
        tools["CONDA_PREFIX"] = ""
        build_recipe(checkout / "packaging/conda", channel, [], **tools)
        rigs.create_conda_environment(self.root / "installed", "-c", channel, "clusterdetect")
        self.check_installed(self.root / "installed")
        example = checkout / "examples/recipe"
        output = build_recipe(example, self.root / "with", ["-c", channel], **tools)
        self.assertRegex(output, r"IBVerbs +[\d.]+ +\$PREFIX ")
        self.assert_says(output, "verbs, such as an InfiniBand")
        self.assert_says(build_recipe(example, self.root / "without", ["-c", channel], USE_IBVERBS=0, **tools), "USE_IBVERBS=0 in the environment", "sockets")

    def test_recipes_under_rattler_build(self):
        tool = rigs.conda("rattler-build", "rattler-build", "patchelf") / "bin"

        def build_recipe(recipe, output, channels, **environment):
            return self.run_command(tool / "rattler-build", "build", "--recipe", recipe / "recipe.yaml", "--output-dir", output,
                                    "--log-style", "plain", "--wrap-log-lines", "false", *channels, "-c", "conda-forge",
                                    PATH=f"{tool}:/usr/bin:/bin", **environment).text

        self.check_recipes(build_recipe)

    def test_recipes_under_conda_build(self):
        tool = rigs.conda("conda-build", "conda-build") / "bin"

        def build_recipe(recipe, output, channels, **environment):
            (recipe / "recipe.yaml").unlink(missing_ok=True)
            output.mkdir()
            return self.run_command(tool / "conda-build", recipe, "--output-folder", output, "--croot", self.root / "work",
                                    "--no-anaconda-upload", "--override-channels", *channels, "-c", "conda-forge",
                                    PATH=f"{tool}:/usr/bin:/bin", **environment).text

        self.check_recipes(build_recipe)


if __name__ == "__main__":
    script_test.main()
