// Maps that filter the entries of CSR. Each entry has a verdict, 1 to keep it or 0; filters clear
// verdicts, and the entries that are left are then moved together.
#ifndef BACKEND_MAPS_SIEVE_H
#define BACKEND_MAPS_SIEVE_H

#include "server/backend/maps/search.h"

// What --min and --top compare. A power of two keeps the squares in range without changing a bit.
PORTABLE double value_score(Values values, int64_t i) {
    Number x = value_get(values, i);
    if (!type_is_complex(values.type))
        return x.re;
    if (isnan(x.re) || isnan(x.im))
        return NAN;
    double big = fmax(fabs(x.re), fabs(x.im)), small = fmin(fabs(x.re), fabs(x.im));
    double scale = big > 0x1p500 ? 0x1p-600 : big < 0x1p-500 ? 0x1p600 : 1;
    big *= scale;
    small *= scale;
    return sqrt(fma(big, big, small * small)) / scale;
}

// Ranks are ordered as scores are, with NaN lowest. None is 0.
PORTABLE uint64_t rank_of_score(double score) {
    uint64_t bits, sign = (uint64_t)1 << 63;
    memcpy(&bits, &score, sizeof bits);
    return isnan(score) ? 1 : score < 0 ? ~bits : bits | sign;
}

struct sieve_values {
    uint8_t *verdicts;
    Values values;
    double least;
    bool is_first; // no verdict has been given yet
};
PORTABLE void sieve_values(const struct sieve_values *m, int64_t k) {
    m->verdicts[k] = value_score(m->values, k) >= m->least && (m->is_first || m->verdicts[k]);
}

typedef struct Masking {
    uint8_t *verdicts;
    Csr entries, mask;
    Indices row; // of each item that the map is called for
} Masking;

// For each entry.
struct sieve_by_mask {
    Masking of;
};
PORTABLE void sieve_by_mask(const struct sieve_by_mask *m, int64_t k) {
    if (csr_find(&m->of.mask, index_get(m->of.row, k), index_get(m->of.entries.indices, k)) < 0)
        m->of.verdicts[k] = 0;
}

// For each entry of the mask.
struct sieve_by_complement {
    Masking of;
};
PORTABLE void sieve_by_complement(const struct sieve_by_complement *m, int64_t k) {
    int64_t at =
        csr_find(&m->of.entries, index_get(m->of.row, k), index_get(m->of.mask.indices, k));
    if (at >= 0)
        m->of.verdicts[at] = 0;
}

// For each row.
struct sieve_diagonal {
    uint8_t *verdicts;
    Csr entries;
    int64_t first_row;
};
PORTABLE void sieve_diagonal(const struct sieve_diagonal *m, int64_t row) {
    int64_t at = csr_find(&m->entries, row, m->first_row + row);
    if (at >= 0)
        m->verdicts[at] = 0;
}

enum { VERDICTS_PER_WORD = 32 };

// The verdicts as bits, and for each word the entries kept in it or, once scanned, before it.
typedef struct Kept {
    uint32_t *bits;
    Indices before;
} Kept;

PORTABLE int count_bits(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
}

PORTABLE int64_t kept_before(const Kept *kept, uint64_t k) {
    return index_get(kept->before, (int64_t)(k / VERDICTS_PER_WORD)) +
           count_bits(kept->bits[k / VERDICTS_PER_WORD] & ~(~0U << k % VERDICTS_PER_WORD));
}

// For each word. A product gathers the low bits of eight bytes into its top byte.
struct pack_verdicts {
    Kept kept;
    const uint64_t *verdicts;
    int64_t count;
};
PORTABLE void pack_verdicts(const struct pack_verdicts *m, int64_t word) {
    int64_t left = m->count - word * VERDICTS_PER_WORD;
    uint32_t bits = 0;
    for (int i = 0; i < VERDICTS_PER_WORD / 8 && left > 0; i++)
        bits |= (uint32_t)((m->verdicts[word * (VERDICTS_PER_WORD / 8) + i] & 0x0101010101010101) *
                               0x0102040810204080 >>
                           56)
                << 8 * i;
    m->kept.bits[word] = bits = left > 0 && left < VERDICTS_PER_WORD ? bits & ~(~0U << left) : bits;
    index_put(m->kept.before, word, count_bits(bits));
}

// For each row, and one more.
struct rank_offsets {
    Indices to, from;
    Kept kept;
};
PORTABLE void rank_offsets(const struct rank_offsets *m, int64_t row) {
    index_put(m->to, row, kept_before(&m->kept, index_get(m->from, row)));
}

enum { KEPT_TILE = 4 }; // words that share a thread, so that their loads overlap

// Item i takes one bit's entry from each word of a tile.
struct keep_entries {
    Csr to, from;
    Kept kept;
};
PORTABLE void keep_tile(const struct keep_entries *m, uint64_t item, bool wide, sp_type type) {
    Csr from = specialised(m->from, wide, type);
    Kept kept = m->kept;
    kept.before.wide = wide;
    uint64_t bit = item % VERDICTS_PER_WORD, first = (item - bit) * KEPT_TILE + bit;
    int64_t places[KEPT_TILE], cols[KEPT_TILE];
    RawValue values[KEPT_TILE];
    uint32_t any = 0;
    for (uint64_t i = 0; i < KEPT_TILE; i++)
        any |= kept.bits[first / VERDICTS_PER_WORD + i];
    if (!(any >> bit & 1))
        return;
    for (uint64_t i = 0, k = first; i < KEPT_TILE; i++, k += VERDICTS_PER_WORD) {
        int64_t place = kept_before(&kept, k);
        places[i] = kept.bits[k / VERDICTS_PER_WORD] >> bit & 1 ? place : -1;
    }
    for (uint64_t i = 0, k = first; i < KEPT_TILE; i++, k += VERDICTS_PER_WORD) {
        cols[i] = index_get(from.indices, places[i] < 0 ? 0 : (int64_t)k);
        values[i] = raw_get(from.values, places[i] < 0 ? 0 : (int64_t)k);
    }
    Csr to = specialised(m->to, wide && m->to.indices.wide, type);
    for (int i = 0; i < KEPT_TILE; i++)
        if (places[i] >= 0) {
            index_put(to.indices, places[i], cols[i]);
            raw_put(to.values, places[i], values[i]);
        }
}
PORTABLE void keep_entries(const struct keep_entries *m, int64_t item) {
    sp_type type = m->from.values.type;
    if (!m->from.indices.wide && type == SP_F64)
        keep_tile(m, item, false, SP_F64);
    else if (!m->from.indices.wide && type == SP_F32)
        keep_tile(m, item, false, SP_F32);
    else
        keep_tile(m, item, m->from.indices.wide, type);
}

#endif
