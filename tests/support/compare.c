// Comparing a host matrix with a reference. The loops avoid ck_assert, which makes a system call
// even when it holds.
#include <inttypes.h>
#include <math.h>

#include "tests/support/reference.h"
#include "tests/support/suite.h"

typedef struct Comparison {
    const sp_host_matrix *host;
    const Reference *expected;
    int64_t matched, nonzeros;
} Comparison;

// Whether `found` is the rounding of some number within the tolerance.
static bool is_near(long double found, long double expected, double tolerance, sp_type type) {
    if (!isfinite(expected))
        return isnan(expected) ? isnan(found) : found == expected;
    if (fabsl(found - expected) <= tolerance)
        return true;
    return found < expected ? found >= creall(value_round(expected - tolerance, type))
                            : found <= creall(value_round(expected + tolerance, type));
}

static bool is_finite(Value value) {
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

static bool is_right(double complex found, const Entry *wanted, sp_type type) {
    double tolerance = wanted->slack * sum_epsilon(type);
    if (!sp_type_is_complex(type))
        return is_near(creal(found), creall(wanted->value), tolerance, type);
    if (wanted->slack != 0 && !is_finite(wanted->value))
        return !is_finite(found);
    return is_near(creal(found), creall(wanted->value), tolerance, type) &&
           is_near(cimag(found), cimagl(wanted->value), tolerance, type);
}

static void compare_entry(void *context, int64_t row, int64_t col, double complex value) {
    Comparison *comparison = context;
    const Reference *expected = comparison->expected;
    const Entry place = {.row = row, .col = col}, *wanted = &place;
    if (comparison->matched < expected->count &&
        entry_compare(&place, &expected->entries[comparison->matched]) == 0)
        wanted = &expected->entries[comparison->matched++];
    else if (comparison->host->format != SP_DENSE)
        ck_abort_msg("%sentry %" PRId64 " should not be at (%" PRId64 ", %" PRId64 ")",
                     noted_case(), comparison->matched, row, col);

    sp_type type = comparison->host->type;
    if (!is_right(value, wanted, type))
        ck_abort_msg("%s(%" PRId64 ", %" PRId64 ") in %s is %.17g%+.17gi, not %.17Lg%+.17Lgi",
                     noted_case(), row, col, sp_type_name(type), creal(value), cimag(value),
                     creall(wanted->value), cimagl(wanted->value));
    comparison->nonzeros += value != 0;
}

static void assert_equal(const char *what, int64_t found, int64_t wanted) {
    if (found != wanted)
        ck_abort_msg("%s%s: %" PRId64 ", not %" PRId64, noted_case(), what, found, wanted);
}

static int64_t count_nonzeros(const sp_host_matrix *host) {
    int64_t nonzeros = 0;
    for (int64_t k = host_value_count(host) - 1; k >= 0; k--)
        nonzeros += value_at(host->values, host->type, k) != 0;
    return nonzeros;
}

static void assert_entries(const sp_host_matrix *host, const Reference *expected) {
    assert_equal("rows", host->rows, expected->rows);
    assert_equal("columns", host->cols, expected->cols);
    int64_t offsets = host_offset_count(host);
    if (offsets) {
        assert_equal("the first offset", index_at(host->offsets, host->offset_bits, 0), host->base);
        assert_equal("the last offset", index_at(host->offsets, host->offset_bits, offsets - 1),
                     host->base + host->nnz);
    }
    Comparison comparison = {.host = host, .expected = expected};
    host_visit(host, compare_entry, &comparison);
    assert_equal("entries", comparison.matched, expected->count);
    if (format_has_size(host->format))
        assert_equal("nonzeros, with those in padding", count_nonzeros(host), comparison.nonzeros);
}

// The arrays of CSC are those of its transpose in CSR.
static void assert_columns(sp_host_matrix host, const Reference *expected) {
    Reference transpose = reference_apply(expected, SP_TRANSPOSED);
    int64_t cols = host.cols;
    host.format = SP_CSR;
    host.cols = host.rows;
    host.rows = cols;
    host.col_indices = host.row_indices;
    assert_entries(&host, &transpose);
    reference_free(&transpose);
}

void assert_matches(const sp_host_matrix *host, const Reference *expected) {
    if (host->format == SP_CSC) {
        assert_columns(*host, expected);
    } else if (format_has_blocks(host->format)) {
        Reference filled = reference_held_as(expected, host->format, host->block);
        assert_entries(host, &filled);
        reference_free(&filled);
    } else {
        assert_entries(host, expected);
    }
}
