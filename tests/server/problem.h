// A product with all of its options, worked out both by the server and by the reference.
#ifndef TESTS_SERVER_PROBLEM_H
#define TESTS_SERVER_PROBLEM_H

#include "tests/server/fixture.h"

// How an operand is stored and reached. An order or a block that is zero is chosen at random.
typedef struct Kind {
    sp_format format;
    sp_type type;
    sp_op op;
    sp_order order; // dense only, once the op is applied
    int64_t block;
} Kind;

// Every format, type and op has a number.
enum { KIND_COUNT = COUNT_OF(all_formats) * COUNT_OF(all_types) * COUNT_OF(all_ops) };
Kind kind_at(int number);

// With any type and op.
Kind random_kind(Random *random, sp_format format);

typedef struct Operand {
    sp_matrix matrix; // with its op
    Kind kind;
    Reference entries; // what that stands for, with the zeros that the format holds
} Operand;

// Uploads whatever the op turns into `value`, which must be sorted, rounded to the kind's type.
// The widths, the base and the leading dimension are random.
Operand operand_of(Random *random, const Reference *value, Kind kind);

// Ragged, or full if it is dense.
Operand random_operand(Random *random, int64_t rows, int64_t cols, Kind kind);

// A dense right factor for `a`. The rows that no entry of `a` meets are NaN, and are left out of
// `entries`.
Operand partner_of(Random *random, const Operand *a, int64_t width, Kind kind);

// Plain CSR.
Operand csr_operand(const Reference *value, sp_type type);

// New random values on the pattern of an operand in CSR, CSC or COO.
Operand operand_revalued(Random *random, const Operand *operand, sp_type type);

// Makes the operand stand for its transpose.
void operand_transpose(Operand *operand);

// Also releases the matrix.
void operand_free(Operand *operand);

typedef struct Problem {
    const Operand *a, *b;
    const Operand *add, *mask; // or NULL
    sp_options options;        // the rest
} Problem;

sp_type problem_type(const Problem *problem);

// alpha A B + beta C, before any filter.
Reference problem_sum(const Problem *problem);

// Asks the server, and notes the case. `result` may be NULL.
sp_status problem_try(const Problem *problem, sp_info *info, sp_matrix *result);

// The result must have the form that the rules give it, and these entries. Releases it.
void assert_result(const Problem *problem, sp_matrix result, const sp_info *info,
                   const Reference *expected);

// Both of those. The second works out what to expect, for a problem without filters.
sp_info assert_gives(const Problem *problem, const Reference *expected);
sp_info assert_solves(const Problem *problem);

// A dry run must describe the result that `real` does, and make nothing.
void assert_foretold(Problem problem, const sp_info *real);

#endif
