#!/usr/bin/env python3
"""Time each row's nearest rows, `spclient spgemm A A.T --top K`, beside sparse_dot_topn."""

import argparse
import importlib
import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from harness import CORES, add_product_options, clocked, print_peer, read_matrix, sample_rows, time_product
from numpy.typing import NDArray


def ranked_values(matrix: sp.csr_array) -> NDArray[np.float64]:
    """Each row's values in order. Columns are left out, since the two break ties differently."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return np.asarray(matrix.data[np.lexsort((matrix.data, rows))], np.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="positive values, as from generate.py --suite tfidf")
    parser.add_argument("--top", type=int, default=10)
    add_product_options(parser, memory="4G")
    options = parser.parse_args()
    peer = importlib.import_module("sparse_dot_topn")

    a = read_matrix(options.file)
    print(f"top {options.top} of {a.shape[0]:,} rows with {a.nnz:,} entries")
    ours, nearest = time_product(options, a, "A", "A.T", "--top", str(options.top))

    b = sp.csr_matrix(a.T)
    rows, share = sample_rows(options, a, b)
    left, nearest = sp.csr_matrix(a[rows]), nearest[rows]
    seconds, theirs = clocked(lambda: peer.sp_matmul_topn(left, b, top_n=options.top, n_threads=CORES))
    print_peer("sparse_dot_topn", seconds, share, ours)
    if not np.array_equal(nearest.indptr, theirs.indptr) or not np.allclose(
        ranked_values(nearest), ranked_values(theirs), rtol=1e-12, atol=0
    ):
        sys.exit("the values differ from sparse_dot_topn's")


if __name__ == "__main__":
    main()
