// The public test matrices under $SP_TEST_MATRICES, and the figures that expected.tsv gives them.
#ifndef TESTS_SUPPORT_EXPECTED_H
#define TESTS_SUPPORT_EXPECTED_H

#include "tests/support/host.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

typedef struct Expected {
    Path path;
    char file[128];
    bool ok;      // else the file must be refused
    bool lenient; // it bends its specification, so it may be refused
    bool dense, is_complex;
    int64_t rows, cols, nnz; // with both triangles, and duplicates summed
    Value sum;
    Value checksum; // the sum of value * (row % 7 + 1) * (col % 11 + 1)
    double abs_sum; // the scale for a tolerance

    // Only in "real". The product is A A, or A A.T if A is not square.
    int64_t product_nnz;
    Value product_sum;
    double product_abs_sum;
} Expected;

typedef struct ExpectedTable {
    Expected *rows; // from malloc
    int count;
} ExpectedTable;

// From make_suite: reads the table of "real" or "formats". Without $SP_TEST_MATRICES, it skips the
// suite.
ExpectedTable expected_read(const char *collection);

// Adds the test once for each Matrix Market file, plain or gzipped, with the file's row as _i.
void expected_add_tests(TCase *tests, const TTest *test, const ExpectedTable *table);

// Each fails the test unless the matrix has the figures. The first takes a matrix in any form, and
// the second needs sorted CSR.
void assert_figures(const sp_host_matrix *host, const Expected *expected);
void assert_product_figures(const sp_host_matrix *product, const Expected *expected);

#endif
