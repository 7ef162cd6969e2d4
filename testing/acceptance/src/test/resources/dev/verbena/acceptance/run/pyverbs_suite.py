"""Runs rdma-core's Python tests from the folder ./tests, and writes a line for each to ./results: its outcome and its name."""

import sys
import unittest

sys.path[:0] = [".", "tests"]

from args_parser import parser

sys.argv[1:] = ["--dev", "rxe0", "--gid", "0"]
parser.parse_args()

import tests


class Result(unittest.TextTestResult):
    passed = []

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed.append(test)


suite = unittest.defaultTestLoader.loadTestsFromModule(tests)
result = unittest.TextTestRunner(verbosity=2, resultclass=Result).run(suite)
with open("results", "w") as out:
    for test in result.passed:
        print("passed", test.id(), file=out)
    for test, _ in result.failures + result.errors:
        print("failed", test.id(), file=out)
