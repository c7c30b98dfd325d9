from node import NodeTest


class VerifyTest(NodeTest):
    def setUp(self):
        super().setUp()
        self.temporary = self.scratch / "tmp dir"
        self.temporary.mkdir()
        self.env.update(PATH=f"{self.bin}:/usr/bin", HOME=self.scratch, TMPDIR=self.temporary)

    def verify(self, *arguments):
        checks = self.checks_of(self.detect("verify", "--json", *arguments))
        self.assertEqual(list(self.temporary.glob("detect-verify*")), [])
        return checks
