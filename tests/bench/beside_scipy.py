#!/usr/bin/env python3
"""Time a product of the CPU backend beside SciPy's, on the operands of spbench's case of that name."""

import argparse
import json
import statistics
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from harness import clocked, read_matrix, timed

TYPES = {"spgemm": np.float64, "spmv": np.float64, "spmm": np.float32}
DENSE_CALLS = 5  # timings of SciPy for each run of ours, which has many calls


def scipy_product(a: sp.csr_array, columns: int) -> Callable[[], object]:
    """With no columns it is A A, or A A.T if A is not square, sorted as ours is."""
    if columns:
        x = np.random.default_rng(2).uniform(-1, 1, (a.shape[1], columns)).astype(a.dtype)
        dense = x if columns > 1 else x.ravel()
        return lambda: a @ dense
    b = a if a.shape[0] == a.shape[1] else a.T.tocsr()
    return lambda: (a @ b).sort_indices()


def time_scipy(a: sp.csr_array, columns: int, runs: int) -> float:
    product = scipy_product(a, columns)
    product()
    return 1000 * statistics.median(clocked(product)[0] for _ in range(runs * (DENSE_CALLS if columns else 1)))


def time_ours(path: Path, columns: int, options: argparse.Namespace) -> float:
    flags = ["--backend=cpu", "--no-peer", "--json", f"--runs={options.runs}"]
    if options.case == "spmm":
        flags.append(f"--columns={columns}")
    _, output = timed(str(options.bin / "spbench"), options.case, str(path), *flags)
    return float(json.loads(output.splitlines()[0])["ours_ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="Matrix Market, or .csr of generate.py")
    parser.add_argument("--case", choices=TYPES, default="spgemm")
    parser.add_argument("--columns", default="8,32,128", help="of spmm's dense factor")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="where spbench is")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    widths = {"spgemm": [0], "spmv": [1], "spmm": [int(text) for text in options.columns.split(",")]}[options.case]

    print(f"{'matrix':20} {'ours_ms':>10} {'scipy_ms':>10} {'ratio':>7}")
    ratios = []
    for path in options.files:
        a = read_matrix(path)
        a.data = np.random.default_rng(1).uniform(-1, 1, a.nnz).astype(TYPES[options.case])
        for columns in widths:
            ours, theirs = time_ours(path, columns, options), time_scipy(a, columns, options.runs)
            ratios.append(theirs / ours)
            name = path.name.split(".")[0] + (f" x{columns}" if columns > 1 else "")
            print(f"{name:20} {ours:10.3f} {theirs:10.3f} {ratios[-1]:7.2f}", flush=True)
    print(f"{'geometric mean':42} {statistics.geometric_mean(ratios):7.2f}")


if __name__ == "__main__":
    main()
