#include "server/ops/arrays.h"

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

Values values_as(Work *work, Values from, int64_t count, sp_type type, bool conjugate) {
    conjugate = conjugate && type_is_complex(from.type);
    if (from.type == type && !conjugate)
        return from;
    Values to = work_values(work, count, type);
    WORK_MAP(work, copy_values, count, .to = to, .from = from, .conjugate = conjugate);
    return to;
}

Indices rows_of(Work *work, Indices offsets, int64_t rows, int64_t count, int64_t base, bool wide) {
    Indices row = work_indices(work, count, wide);
    WORK_MAP(work, rows_from_offsets, (count + ROW_TILE - 1) / ROW_TILE, row, offsets, rows, count,
             base);
    return row;
}

void check_values_fit(Work *work, const Findings *found, sp_type type) {
    unsigned long long imaginary = found->first[FOUND_IMAGINARY],
                       overflow = found->first[FOUND_OVERFLOW];
    if (imaginary != NOT_FOUND)
        fail_at_entry(work, imaginary,
                      "entry %llu has an imaginary part, which %s would drop. Use a complex type",
                      imaginary + 1, sp_type_name(type));
    if (overflow != NOT_FOUND)
        fail_at_entry(work, overflow, "entry %llu overflows to Inf in %s%s", overflow + 1,
                      sp_type_name(type),
                      type == SP_F64 || type == SP_C128 ? " when it is added to its duplicates"
                                                        : ". Use a wider type");
}
