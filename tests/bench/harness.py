"""What the benchmark scripts share."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
import scipy.io
import scipy.sparse as sp
from numpy.typing import NDArray

Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0))


def read_matrix(path: Path) -> sp.csr_array:
    """Read Matrix Market, or a .csr of generate.py."""
    if path.suffix != ".csr":
        return sp.csr_array(scipy.io.mmread(path))
    with path.open("rb") as file:
        rows, cols, nnz = np.fromfile(file, "<i8", 3)
        offsets, indices = np.fromfile(file, "<i4", rows + 1), np.fromfile(file, "<i4", nnz)
        return sp.csr_array((np.fromfile(file, "<f8", nnz), indices, offsets), shape=(rows, cols))


def clocked(work: Callable[[], Result]) -> tuple[float, Result]:
    """Give a function's wall time in seconds, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def timed(*command: str) -> tuple[float, str]:
    """Give a command's wall time in seconds, and its output."""
    return clocked(lambda: subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)


@contextmanager
def own_server(programs: Path, *options: str) -> Iterator[list[str]]:
    """Run a server on a private socket, and give the start of a client's command line for it."""
    with tempfile.TemporaryDirectory() as directory:
        address = f"unix:{directory}/socket"
        client = [str(programs / "spclient"), "--server", address, "--json"]
        with subprocess.Popen([programs / "spserver", "--listen", address, *options]) as server:
            try:
                while subprocess.run([*client, "status"], check=False, capture_output=True).returncode:
                    if server.poll() is not None:
                        sys.exit("spserver did not start")
                    time.sleep(0.05)
                yield client
            finally:
                server.terminate()


def add_product_options(parser: argparse.ArgumentParser, memory: str | None = None) -> None:
    """Add the options that time_product and sample_rows take."""
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="where spserver and spclient are")
    parser.add_argument("--memory", default=memory, help="the server's budget")
    parser.add_argument("--runs", type=int, default=1, help="of ours, after a warm-up")
    parser.add_argument("--sample", type=float, default=1e9, help="a peer does rows with about this many products")


def time_product(options: argparse.Namespace, a: sp.csr_array, *arguments: str) -> tuple[float, sp.csr_array]:
    """Print and give the seconds of `spclient spgemm ARGUMENTS`, with its result. Each run has a fresh A."""
    budget = ["--memory", options.memory] if options.memory else []
    with tempfile.TemporaryDirectory() as directory, own_server(options.bin, *budget) as client:
        source, result = f"{directory}/a.mtx", f"{directory}/c.mtx"
        scipy.io.mmwrite(source, a, symmetry="general")
        times = []
        for run in range(1 + options.runs):
            if run:
                timed(*client, "rm", "A", "C")
            timed(*client, "upload", source, "--as", "A")
            seconds, output = timed(*client, "spgemm", *arguments, "--as", "C")
            times.append(seconds)
        timed(*client, "download", "C", result)
        product, seconds = json.loads(output), statistics.median(times[1:])
        print(
            f"{'spclient':16}{seconds:10.3f} s  ({product['compute_ms']:.1f} ms in the server, on "
            f"{product['backend']}; first run {times[0]:.3f} s; budget {options.memory or 'default'})",
            flush=True,
        )
        return seconds, read_matrix(Path(result))


def sample_rows(options: argparse.Namespace, a: sp.csr_array, b: sp.csr_array) -> tuple[NDArray[np.int64], float]:
    """Give random rows of A for a peer, and their share of the products in A B."""
    products = sp.csr_array((np.ones(a.nnz), a.indices, a.indptr), shape=a.shape) @ np.diff(b.indptr)
    total = max(products.sum(), 1)
    count = max(1, round(a.shape[0] * min(1, options.sample / total)))
    rows = np.sort(np.random.default_rng(1).permutation(a.shape[0])[:count])
    return rows, max(products[rows].sum(), 1) / total


def print_peer(name: str, seconds: float, share: float, ours: float) -> None:
    whole = seconds / share
    sample = f"; estimated from {seconds:.3f} s on rows with {share:.1%} of the products" if share < 1 else ""
    print(f"{name:16}{whole:10.3f} s  ({whole / ours:.2f} times as long, on {CORES} cores{sample})", flush=True)
