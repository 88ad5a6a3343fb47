#include "server/ops/arrays.h"

#include <stdio.h>

Indices indices_as(Work *work, Indices from, int64_t count, int64_t base, bool wide) {
    if (from.wide == wide && base == 0)
        return from;
    Indices to = work_indices(work, count, wide);
    WORK_MAP(work, copy_indices, count, .to = to, .from = from, .base = base);
    return to;
}

Indices indices_gathered(Work *work, Indices from, Indices order, int64_t count, bool wide) {
    Indices to = work_indices(work, count, wide);
    WORK_MAP(work, copy_indices, count, .to = to, .from = from, .order = order);
    return to;
}

static Values checked_copy(Work *work, Values from, int64_t count, sp_type type, bool conjugate,
                           const char *subject) {
    conjugate = conjugate && type_is_complex(from.type);
    if (from.type == type && !conjugate)
        return from;
    Values to = work_values(work, count, type);
    Findings *findings = narrowing_findings(work, from.type, type);
    WORK_MAP(work, copy_values, count, to, from, conjugate, findings);
    check_narrowing(work, findings, type, subject);
    return to;
}

Values values_as(Work *work, Values from, int64_t count, sp_type type, bool conjugate) {
    return checked_copy(work, from, count, type, conjugate, NULL);
}

Values values_of_product_as(Work *work, Values from, int64_t count, sp_type type) {
    return checked_copy(work, from, count, type, false, "a value of the product");
}

Values values_rounded(Work *work, Values from, int64_t count, sp_type type) {
    if (from.type == type)
        return from;
    Values to = work_values(work, count, type);
    WORK_MAP(work, copy_values, count, .to = to, .from = from);
    return to;
}

Indices rows_of(Work *work, Indices offsets, int64_t rows, int64_t count, int64_t base, bool wide) {
    int64_t strides = count / SEARCH_STRIDE + 2;
    Indices row = work_indices(work, count, wide),
            bounds = work_indices(work, strides, rows > INT32_MAX);
    WORK_MAP(work, search_coarsely, strides, bounds, offsets, rows, base + 1);
    WORK_MAP(work, search_finely, (count + SEARCH_TILE - 1) / SEARCH_TILE, row, bounds, offsets,
             count, base + 1, base - 1);
    work_drop(work, bounds.array);
    return row;
}

Indices offsets_of(Work *work, Indices row, int64_t rows, int64_t count, int64_t base, bool wide) {
    Indices offsets = work_indices(work, rows + 1, wide);
    WORK_MAP(work, mark_offsets, rows / SEARCH_STRIDE + count / OFFSETS_TILE + 1, offsets, row,
             rows, count, base);
    return offsets;
}

Indices indices_from(Indices indices, int64_t first) {
    if (indices.data)
        indices.data = (char *)indices.data + first * index_size(indices.wide);
    return indices;
}

Values values_from(Values values, int64_t first) {
    if (values.data)
        values.data = (char *)values.data + first * sp_type_size(values.type);
    return values;
}

sp_type promoted_type(sp_type a, sp_type b) {
    bool is_double = a == SP_F64 || a == SP_C128 || b == SP_F64 || b == SP_C128;
    if (type_is_complex(a) || type_is_complex(b))
        return is_double ? SP_C128 : SP_C64;
    return a == b ? a : is_double ? SP_F64 : SP_F32;
}

Findings *narrowing_findings(Work *work, sp_type from, sp_type to) {
    return promoted_type(from, to) == to ? NULL : work_findings(work);
}

void check_narrowing(Work *work, const Findings *findings, sp_type to, const char *subject) {
    if (!findings)
        return;
    Findings found = work_read_findings(work, findings);
    check_values_fit(work, &found, to, subject);
}

void check_values_fit(Work *work, const Findings *found, sp_type type, const char *subject) {
    bool is_imaginary = found->first[FOUND_IMAGINARY] != NOT_FOUND;
    unsigned long long entry = found->first[is_imaginary ? FOUND_IMAGINARY : FOUND_OVERFLOW];
    if (entry == NOT_FOUND)
        return;
    char numbered[32], message[SP_MESSAGE_MAX];
    snprintf(numbered, sizeof numbered, "entry %llu", entry + 1);
    if (is_imaginary)
        snprintf(message, sizeof message,
                 "%s has an imaginary part, which %s would drop. Use a complex type",
                 subject ? subject : numbered, sp_type_name(type));
    else
        snprintf(message, sizeof message, "%s overflows to Inf in %s%s",
                 subject ? subject : numbered, sp_type_name(type),
                 type == SP_F64 || type == SP_C128 ? " when it is added to its duplicates"
                                                   : ". Use a wider type");
    if (subject)
        work_fail(work, SP_ERROR_INVALID, "%s", message);
    else
        fail_at_entry(work, entry, "%s", message);
}
