// The sums of dense.c for one type. It is included once for each, with these defined:
//
//   NAME(name)       the name with the type's suffix
//   STORED, SUM      the type of a value, and of a sum
//   WIDEN, NARROW    conversions between the two
//   TIMES(a, b)      a product of two sums
//   CONJUGATE(a)
//   SCALAR(number)   a Number as a sum

INLINE SUM NAME(value)(const Factors *p, int64_t at) {
    SUM value = WIDEN(((const STORED *)p->a.values.data)[at]);
    return p->conjugate ? CONJUGATE(value) : value;
}

INLINE SUM NAME(term)(const Factors *p, const STORED *vector, int64_t k) {
    return TIMES(NAME(value)(p, k), WIDEN(vector[((const int32_t *)p->indices.data)[k]]));
}

// Adds the terms [begin, end) of one row to `width` columns' sums, which stay in registers.
INLINE void NAME(add_terms)(const Factors *p, Access access, int64_t row, int64_t begin,
                            int64_t end, const STORED *x, int width, SUM *totals) {
    int64_t row_stride = access == VECTOR ? 1 : p->x.row_stride,
            col_stride = access == ANY ? p->x.col_stride : 1;
    SUM sums[PANEL_BYTES / sizeof(SUM)];
    UNROLLED
    for (int i = 0; i < width; i++)
        sums[i] = 0;
    if (access == VECTOR) {
        __builtin_prefetch((const STORED *)p->a.values.data + begin + TERMS_AHEAD);
        __builtin_prefetch((const int32_t *)p->indices.data + begin + TERMS_AHEAD);
    }
    // One column's sum would wait for each addition, so a long row's terms are paired first.
    if (access == VECTOR && end - begin >= PAIRED_TERMS)
        for (; end - begin >= 4; begin += 4)
            sums[0] += (NAME(term)(p, x, begin) + NAME(term)(p, x, begin + 1)) +
                       (NAME(term)(p, x, begin + 2) + NAME(term)(p, x, begin + 3));
    for (int64_t k = begin; k < end; k++) {
        bool is_dense = access == ANY && !p->offsets.data;
        int64_t col =
            access == ANY ? index_or_self(p->indices, k) : ((int32_t *)p->indices.data)[k];
        SUM value = NAME(value)(p, is_dense ? dense_position(&p->a, row, k) : k);
        const STORED *from = x + col * row_stride;
        UNROLLED
        for (int i = 0; i < width; i++)
            sums[i] += TIMES(value, WIDEN(from[i * col_stride]));
    }
    UNROLLED
    for (int i = 0; i < width; i++)
        totals[i] += sums[i];
}

INLINE void NAME(sum_panel)(const Factors *p, Access access, int64_t row, int64_t col, int width) {
    const STORED *x = (const STORED *)p->x.values.data + col * p->x.col_stride;
    int64_t begin = row_begin(p, access, row), end = row_end(p, access, row);
    SUM sums[PANEL_BYTES / sizeof(SUM)];
    UNROLLED
    for (int i = 0; i < width; i++)
        sums[i] = 0;
    for (; __builtin_expect(end - begin > RUN_TERMS, 0); begin += RUN_TERMS)
        NAME(add_terms)(p, access, row, begin, begin + RUN_TERMS, x, width, sums);
    NAME(add_terms)(p, access, row, begin, end, x, width, sums);

    const Scaling *scaling = &p->scaling;
    int64_t at = access == VECTOR ? row : dense_position(&p->y, row, col),
            step = access == ANY ? p->y.col_stride : 1;
    if (p->scales) {
        UNROLLED
        for (int i = 0; i < width; i++)
            sums[i] = TIMES(SCALAR(scaling->alpha), sums[i]);
    }
    if (scaling->addend.data) {
        UNROLLED
        for (int i = 0; i < width; i++)
            sums[i] += TIMES(SCALAR(scaling->beta),
                             WIDEN(((const STORED *)scaling->addend.data)[at + i * step]));
    }
    UNROLLED
    for (int i = 0; i < width; i++)
        ((STORED *)p->y.values.data)[at + i * step] = NARROW(sums[i]);
}

// In panels of a few fixed widths, for which the compiler unrolls.
INLINE void NAME(sum_patch_by)(const Factors *p, Access access, Patch patch) {
    enum { WIDE = PANEL_BYTES / sizeof(SUM), NARROWER = WIDE / 4 };
    for (int64_t row = patch.first_row; row < patch.end_row; row++) {
        int64_t col = patch.first_col;
        for (; access == ROW_ORDER && col + WIDE <= patch.end_col; col += WIDE)
            NAME(sum_panel)(p, access, row, col, WIDE);
        for (; col + NARROWER <= patch.end_col; col += NARROWER)
            NAME(sum_panel)(p, access, row, col, NARROWER);
        for (; col < patch.end_col; col++)
            NAME(sum_panel)(p, access, row, col, 1);
    }
}

static void NAME(sum_patch)(const Factors *shared, Patch patch) {
    const Factors p = *shared; // so that the compiler knows that writing Y leaves it alone
    if (!p.offsets.data || p.indices.wide || p.x.col_stride != 1 || p.y.col_stride != 1)
        NAME(sum_patch_by)(&p, ANY, patch);
    else if (p.y.cols > 1)
        NAME(sum_patch_by)(&p, ROW_ORDER, patch);
    else
        for (int64_t row = patch.first_row; row < patch.end_row; row++)
            NAME(sum_panel)(&p, VECTOR, row, 0, 1);
}

#undef NAME
#undef STORED
#undef SUM
