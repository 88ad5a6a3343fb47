"""Tests that share their module's server, whose backend is $SP_TEST_BACKEND, or auto."""

import contextlib
import os
import unittest

from support import CliTest, Entries, read_entries, running_server, write_matrix

A: Entries = {(1, 1): 1, (1, 2): 2, (2, 2): 3, (3, 1): 4, (3, 3): 5}
WIDE: Entries = {(1, 4): 2, (2, 1): -1, (2, 4): 0.5}

shared_env: dict[str, str] = {}


def start_shared_server() -> None:
    """For a module's setUpModule."""
    resources = contextlib.ExitStack()
    unittest.addModuleCleanup(resources.close)
    backend = os.environ.get("SP_TEST_BACKEND", "auto")
    shared_env["SPSERVER_ADDRESS"] = resources.enter_context(running_server("--backend", backend))


class MatrixTest(CliTest):
    def setUp(self) -> None:
        super().setUp()
        self.env |= shared_env
        write_matrix(self.work / "A.mtx", (3, 3), A)
        write_matrix(self.work / "wide.mtx", (2, 4), WIDE)

    def tearDown(self) -> None:
        if names := self.names():
            self.ok("rm", "--", *names)

    def names(self) -> list[str]:
        return [matrix["name"] for matrix in self.json("ls")["matrices"]]

    def entries(self, operand: str) -> Entries:
        self.ok("download", operand, "fetched.mtx", "--replace")
        return read_entries(self.work / "fetched.mtx")
