"""The docs' examples run, and the docs keep in step with the code."""

import re
import shlex

import script_test
from harness import BUILD, DETECT, SOURCE, Scenario

PAGES = {path: path.read_text() for path in [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]}
# The node commands' pages have tests of their own.
NODE_COMMANDS = ("doctor", "verify", "cluster", "compare")


def blocks(language):
    return [block for text in PAGES.values() for block in re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)]


class Docs(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"E" = [{ install = "gloo", verbs = 1 }, { install = "verbs" }, { install = "nccl" }, { install = "openmpi" }]')
        self.environment.update(CONDA_PREFIX=self.root / "E", PATH=f"{DETECT.parent}:/usr/bin:/bin")
        self.commands = re.findall(r"^  ([a-z]+) ", self.detect("--help").stdout.split("ubcommands:")[1].split("Examples")[0], re.M)

    def test_shell_examples(self):
        lines = [line for block in blocks("sh") for line in block.splitlines() if re.match(r"detect\b", line)]
        lines = [line for line in lines if not set(shlex.split(line, comments=True)[1:2]) & set(NODE_COMMANDS)]
        self.assertGreater(len(lines), 10)
        for line in lines:
            self.run_command("sh", "-c", line.replace("detect run --", "detect run --dry-run --"))

    def test_the_guide_shows_real_output(self):
        site = "envs/train/lib/python3.12/site-packages"
        self.layout(f"""
            "envs/train" = [{{ install = "gloo", verbs = 1 }}, {{ install = "verbs" }}, {{ install = "nccl" }}, {{ install = "openmpi" }}]
            "envs/train/conda-meta/" = ""
            "envs/train/bin/gcc" = "#!"
            "envs/train/include/warp/warp.h" = ""
            "envs/train/lib/libwarp.so" = {{ c = "void warp_init() {{}}" }}
            "{site}/torch" = {{ install = "torch", cuda = "None" }}
            "{site}/ops.so" = {{ needs = ["libc10.so"], cxx = 'namespace c10 {{ void set_device(signed char); }} extern "C" void PyInit_ops() {{ c10::set_device(0); }}' }}""")
        self.write("site/catalog/Warp.package", "Name: Warp\nHeader: warp/warp.h\nLibrary: warp\nSymbols: warp_init\n")
        self.environment.update(CONDA_PREFIX="/envs/train", PATH="/envs/train/bin:/usr/bin:/bin")
        examples = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", PAGES[SOURCE / "docs/guide.md"], re.M)
        self.assertGreater(len(examples), 3)
        for command, shown in examples:
            with self.subTest(command):
                typed = command.replace("/site/", f"{self.root}/site/").replace("detect ", f"{DETECT} --root {self.root} ")
                pattern = "".join("(.*\n)*" if line == "...\n" else re.escape(line) for line in shown.splitlines(True))
                self.assertRegex(self.run_command("sh", "-c", typed + " 2>&1", status=None).stdout, rf"\A{pattern}\Z")

    def test_cmake_examples(self):
        self.write("source/main.cpp", "int main() {}")
        self.assertGreater(len(blocks("cmake")), 2)
        for block in blocks("cmake"):
            self.project("add_executable(app main.cpp)\n" + block, languages="CXX", include=False)
            self.run_command(*self.configure_command())
            self.build()

    def test_links_lead_somewhere(self):
        for page, text in PAGES.items():
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", text):
                linked = (page.parent / target).resolve() if target else page
                self.assertTrue(linked.exists(), f"{page}: {target}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", words).lower().replace(" ", "-") for words in headings], page)

    def test_every_reason_is_explained(self):
        reasons = re.findall(r'return "([a-z-]+)"', (SOURCE / "detector/core/model/reason.cpp").read_text())
        self.assertGreater(len(reasons), 10)
        self.assertEqual([word for word in reasons if f"`{word}`" not in PAGES[SOURCE / "docs/reasons.md"]], [])

    def test_every_setting_is_documented(self):
        names = re.findall(r"=@(\w+)@", self.run_command(BUILD / "libexec/ClusterDetect/probe", "--inputs").stdout)
        general = re.compile(r"CMAKE_|ClusterDetect__|\w+_(ROOT|DIR)$|CRAY_|GLIBCXX|P(ython3|YTHON)_")
        catalog = "".join(path.read_text() for path in SOURCE.glob("catalog/*/*"))
        plain_entries = "".join(f" {name}_LIBRARY" for name in re.findall(r"(?m)^Name: (.*)", catalog))
        text = "".join(PAGES.values()) + catalog + plain_entries
        self.assertEqual([name for name in names if not general.match(name) and name not in text], [])

    def test_every_command_is_in_the_manual_the_man_page_and_the_completion(self):
        man_page = (SOURCE / "packaging/detect.1").read_text()
        script = f'. {SOURCE}/packaging/detect.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _clusterdetect_complete detect; echo "${{COMPREPLY[@]}}"'

        def complete(*words):
            return self.run_command("bash", "-c", script, "bash", "detect", *words).stdout.split()

        self.assertIn("explain", self.commands)
        self.assertEqual(complete(""), self.commands)
        self.assertEqual(complete("run", "--dr"), ["--dry-run"])
        for command in self.commands:
            self.assertIn(f"`detect {command}", PAGES[SOURCE / "docs/commands.md"])
            self.assertRegex(man_page, rf"\n\.BI? {command}\b")
        for option in ("--with", "--profile"):
            for word in complete(option, ""):
                self.detect(option, word)


if __name__ == "__main__":
    script_test.main()
