#!/usr/bin/env python3
"""Time the triangle count's product, L L masked by L, beside SciPy and, if it is installed, python-graphblas."""

import argparse
import importlib
import importlib.util
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from harness import CORES, add_product_options, clocked, print_peer, read_matrix, sample_rows, time_product


def lower_triangle(a: sp.csr_array) -> sp.csr_array:
    """Each edge once, from its end of lower degree, which keeps the rows short."""
    a.data = np.ones(a.nnz)
    graph = sp.csr_array(a + a.T)
    order = np.argsort(-np.diff(graph.indptr), kind="stable")
    lower = sp.csr_array(sp.tril(graph[order][:, order], -1))
    lower.data[:] = 1
    lower.sort_indices()
    return lower


def time_scipy(rows: sp.csr_array, lower: sp.csr_array) -> tuple[float, int]:
    """SciPy has no masked product and no threads, but it lets go of the GIL."""
    step = max(1, rows.shape[0] // (16 * CORES))
    parts = [rows[start : start + step] for start in range(0, rows.shape[0], step)]
    with ThreadPoolExecutor(CORES) as pool:
        seconds, products = clocked(lambda: list(pool.map(lambda part: (part @ lower).multiply(part), parts)))
    return seconds, round(sum(product.sum() for product in products))


def time_graphblas(lower: sp.csr_array) -> tuple[float, int]:
    """The faster of the product by rows and the product by dots, each on its second run."""
    gb = importlib.import_module("graphblas")
    left = gb.io.from_scipy_sparse(lower)

    def run(right: object) -> tuple[float, int]:
        seconds, product = clocked(lambda: left.mxm(right, gb.semiring.plus_pair).new(mask=left.S).wait())
        return seconds, round(product.reduce_scalar().get(0))

    return min([run(right), run(right)][1] for right in (left, left.T.new().T))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a graph, in Matrix Market or a .csr of generate.py")
    add_product_options(parser)
    options = parser.parse_args()

    lower = lower_triangle(read_matrix(options.file))
    print(f"{options.file.name}: {lower.shape[0]:,} vertices and {lower.nnz:,} edges; the final sum is not timed")
    ours, product = time_product(options, lower, "A", "A", "--mask", "A")

    def compare(name: str, timing: tuple[float, int], share: float, wanted: int) -> None:
        print_peer(name, timing[0], share, ours)
        if timing[1] != wanted:
            sys.exit(f"{name} counts {timing[1]} triangles, and spserver {wanted}")

    rows, share = sample_rows(options, lower, lower)
    compare("SciPy", time_scipy(lower[rows], lower), share, round(product[rows].sum()))
    if importlib.util.find_spec("graphblas"):
        compare("GraphBLAS", time_graphblas(lower), 1, round(product.sum()))
    else:
        print("GraphBLAS is skipped: python-graphblas is not installed")
    print(f"{round(product.sum()):,} triangles")


if __name__ == "__main__":
    main()
