#!/usr/bin/env python3
"""The main job as a CuPy user would write it: read a file, square it, print the entry count."""

import sys

import cupy
import cupyx.scipy.sparse
import scipy.io

a = cupyx.scipy.sparse.csr_matrix(scipy.io.mmread(sys.argv[1]).tocsr())
product = a @ a
cupy.cuda.Device().synchronize()
print(product.nnz)
