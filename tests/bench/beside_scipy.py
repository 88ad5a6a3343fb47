#!/usr/bin/env python3
"""Time the CPU backend's product beside SciPy's, both with sorted output."""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp


def read_pattern(path: Path) -> sp.csr_array:
    if path.suffix != ".csr":
        return sp.csr_array(scipy.io.mmread(path))
    with path.open("rb") as file:
        rows, cols, nnz = np.fromfile(file, "<i8", 3)
        offsets = np.fromfile(file, "<i4", rows + 1)
        return sp.csr_array((np.ones(nnz), np.fromfile(file, "<i4", nnz), offsets), shape=(rows, cols))


def time_scipy(path: Path, runs: int) -> float:
    """Use the operands that spbench uses: random f64 values, and A.T if A is not square."""
    a = read_pattern(path)
    a.data = np.random.default_rng(1).uniform(-1, 1, a.nnz)
    b = a if a.shape[0] == a.shape[1] else a.T.tocsr()
    times = []
    for _ in range(1 + runs):
        start = time.perf_counter()
        product = a @ b
        product.sort_indices()
        times.append(1000 * (time.perf_counter() - start))
        del product
    return statistics.median(times[1:])


def time_ours(path: Path, runs: int, programs: Path) -> float:
    command = [str(programs / "spbench"), "spgemm", str(path), "--backend=cpu", "--no-peer", "--json", f"--runs={runs}"]
    rows = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return float(json.loads(rows[0])["ours_ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="Matrix Market, or .csr of generate.py")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="where spbench is")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    print(f"{'matrix':20} {'ours_ms':>10} {'scipy_ms':>10} {'ratio':>7}")
    ratios = []
    for path in options.files:
        ours, theirs = time_ours(path, options.runs, options.bin), time_scipy(path, options.runs)
        ratios.append(theirs / ours)
        print(f"{path.name.split('.')[0]:20} {ours:10.2f} {theirs:10.2f} {ratios[-1]:7.2f}", flush=True)
    print(f"{'geometric mean':42} {statistics.geometric_mean(ratios):7.2f}")


if __name__ == "__main__":
    main()
