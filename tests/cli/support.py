"""Runs the built programs in directories of their own. $SP_BUILD_DIR says where they are."""

import contextlib
import gzip
import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["SP_BUILD_DIR"]).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SPCLIENT = BUILD / "bin/spclient"
SPSERVER = BUILD / "bin/spserver"
PATIENCE_S = 120  # only so that a hang ends

SQUARE_OUTPUT = "C(0, 0) = 1\nC(0, 1) = 8\nC(1, 1) = 9\nC(2, 0) = 24\nC(2, 1) = 8\nC(2, 2) = 25\n"

Entries = dict[tuple[int, int], complex]
Argument = str | Path
Outcome = subprocess.CompletedProcess[str]

needs_default_address = unittest.skipIf(
    Path("/run/spserver").exists(), "the default address would reach this system's own server"
)


def write_matrix(path: Path, shape: tuple[int, int], entries: Entries) -> None:
    is_complex = any(isinstance(value, complex) for value in entries.values())
    lines = [
        f"%%MatrixMarket matrix coordinate {'complex' if is_complex else 'real'} general",
        f"{shape[0]} {shape[1]} {len(entries)}",
    ]
    for (row, col), value in entries.items():
        lines.append(f"{row} {col} {value.real!r}" + (f" {value.imag!r}" if is_complex else ""))
    data = "\n".join([*lines, ""]).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def read_rows(path: Path) -> list[list[str]]:
    """The fields of each line after a Matrix Market file's banner, comments and sizes."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.split() for line in data.decode().splitlines() if not line.startswith("%")][1:]


def read_entries(path: Path) -> Entries:
    return {(int(i), int(j)): complex(*map(float, value)) for i, j, *value in read_rows(path)}


def multiply(a: Entries, b: Entries) -> Entries:
    product: Entries = {}
    for (i, k), x in a.items():
        for (row, j), y in b.items():
            if row == k:
                product[i, j] = product.get((i, j), 0) + x * y
    return product


def transpose(a: Entries) -> Entries:
    return {(j, i): value for (i, j), value in a.items()}


@contextlib.contextmanager
def running_server(*options: Argument) -> Iterator[str]:
    """Gives the address of a new server's Unix socket."""
    with tempfile.TemporaryDirectory() as directory:
        address = f"unix:{directory}/socket"
        server = subprocess.Popen([SPSERVER, "--listen", address, *options])
        try:
            status: list[Argument] = [SPCLIENT, "--server", address, "status"]
            while subprocess.run(status, capture_output=True, timeout=PATIENCE_S).returncode:
                if server.poll() is not None:
                    raise AssertionError("spserver did not start")
                time.sleep(0.02)
            yield address
        finally:
            server.terminate()
            server.wait(PATIENCE_S)
        if server.returncode:
            raise AssertionError(f"spserver ended with status {server.returncode}")


class CliTest(unittest.TestCase):
    """Each test has a private working directory and $XDG_RUNTIME_DIR."""

    def setUp(self) -> None:
        self.resources = contextlib.ExitStack()
        self.addCleanup(self.resources.close)
        self.work = Path(self.resources.enter_context(tempfile.TemporaryDirectory()))
        self.runtime = Path(self.resources.enter_context(tempfile.TemporaryDirectory()))
        self.own_socket = self.runtime / "spserver/spserver.sock"
        self.program = SPCLIENT
        self.env = os.environ | {
            "XDG_RUNTIME_DIR": str(self.runtime),
            "SPSERVER_ADDRESS": f"unix:{self.runtime}/nothing",
        }

    def execute(self, *command: Argument, **options: Any) -> Outcome:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run(command, cwd=self.work, env=self.env, encoding="utf-8", timeout=PATIENCE_S, **options)

    def spclient(self, *arguments: Argument, **options: Any) -> Outcome:
        return self.execute(self.program, *arguments, **options)

    def succeeded(self, outcome: Outcome) -> str:
        self.assertEqual(outcome.returncode, 0, f"{outcome.stdout}{outcome.stderr}")
        return outcome.stdout

    def ok(self, *arguments: Argument) -> str:
        return self.succeeded(self.spclient(*arguments))

    def json(self, *arguments: Argument) -> Any:
        return json.loads(self.ok("--json", *arguments))

    def fails(self, *arguments: Argument, status: int = 1) -> str:
        outcome = self.spclient(*arguments)
        self.assertEqual((outcome.returncode, outcome.stdout), (status, ""), outcome.stderr)
        self.assertRegex(outcome.stderr, r"\Aspclient: ")
        return outcome.stderr

    def json_error(self, *arguments: Argument, status: int = 1) -> Any:
        outcome = self.spclient(*arguments, "--json")
        self.assertEqual(outcome.returncode, status, outcome.stderr)
        return json.loads(outcome.stdout)["error"]
