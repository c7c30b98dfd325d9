"""The main() of a test file, whose exit status tells CTest a skipped file from one that passed."""

import sys
import unittest

SKIPPED = 77


class Result(unittest.TextTestResult):
    any_passed = False

    def addSuccess(self, test):
        super().addSuccess(test)
        self.any_passed = True

    def addSubTest(self, test, subtest, err):
        super().addSubTest(test, subtest, err)
        self.any_passed |= err is None


class Runner(unittest.TextTestRunner):
    resultclass = Result


def main():
    result = unittest.main(testRunner=Runner, exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    if not result.any_passed:
        sys.exit(SKIPPED if result.skipped else "no test ran")
    sys.exit(0)
