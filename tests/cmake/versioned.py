"""A scenario that runs on the CMake release that TEST_CMAKE names."""

import os

import rigs
from harness import HERMETIC, Scenario


class OnEachCMake(Scenario):
    def setUp(self):
        super().setUp()
        self.cmake = rigs.cmake(os.environ.get("TEST_CMAKE", "system"))

    def configure_command(self, *arguments):
        return super().configure_command(*HERMETIC, *arguments)
