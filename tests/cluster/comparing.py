import json

from node import NodeTest, validate


class ComparisonTest(NodeTest):
    def result_of(self, finished):
        self.assertIn(finished.returncode, (0, 1), finished.stderr)
        result = json.loads(finished.stdout)
        validate(result, "comparison")
        self.assertEqual(finished.returncode, int(any(result[key] for key in ("differences", "failures", "lost"))))
        return result

    def compare(self, *files):
        return self.result_of(self.detect("compare", "--json", *files))

    def cluster(self, *arguments):
        # These two would judge the machine that the tests run on.
        return self.result_of(self.detect("cluster", "--json", "--skip", "system.dns,mpi", *arguments))

    def odd_ones(self, result):
        """By subject, the nodes that depart from the most common value."""
        return {difference["subject"]: {value["hosts"]: value["value"] for value in difference["values"][1:]}
                for difference in result["differences"]}

    def lost(self, result):
        return [node["name"] for node in result["lost"]]
