// C = A B in two phases. Count finds how many entries each row of C has; fill computes them.
//
// Each row takes the cheapest of four paths:
//   merge.cuh   a thread merges a few short rows of B
//   sort.cuh    a warp sorts a few products, and splices them into one long row of B
//   hash.cuh    a warp keeps the row's pattern in a hash table
//   bitmap.cuh  a block keeps the row's pattern in a bitmap
// The last two see a pattern as words of 32 columns. Count saves each row's words in order; in fill
// a running count of their bits gives every column its final place, so entries are never sorted.
#pragma once

#include <algorithm>

#include "server/backend/cuda/scalar.cuh"

namespace spgemm {

constexpr unsigned WORD_BITS = 32, NONE = ~0u;

template <typename Index> constexpr __host__ __device__ bool is_wide() {
    return sizeof(Index) > sizeof(unsigned);
}

// Columns 32 * index + b, for each bit b of the mask.
struct alignas(8) Word {
    unsigned index, mask;
};

template <typename Index> DEVICE Word word_of(Index col) {
    return {unsigned(col / WORD_BITS), 1u << col % WORD_BITS};
}

// Fibonacci hashing: the top bits of this spread neighbouring keys far apart.
constexpr unsigned GOLDEN_RATIO = 0x9e3779b1;
DEVICE unsigned scramble(unsigned key) {
    return key * GOLDEN_RATIO;
}

// How many of the sorted columns are below `col`.
template <typename Index> DEVICE Index lower_bound(const Index *cols, Index count, Index col) {
    if (count == 0)
        return 0;
    Index low = 0;
    for (; count > 1; count -= count / 2)
        low += __ldg(cols + (low + count / 2)) < col ? count / 2 : 0;
    return low + (__ldg(cols + low) < col);
}

template <typename Index> struct alignas(2 * sizeof(Index)) Extent { Index begin, length; };

// The part of a row whose columns are in [first_col, end_col). The two searches go side by side.
template <typename Index>
DEVICE Extent<Index> clip(const Index *cols, Extent<Index> row, Index first_col, Index end_col) {
    if (row.length == 0)
        return row;
    Index low = row.begin, high = row.begin;
    for (Index count = row.length; count > 1; count -= count / 2) {
        low += __ldg(cols + (low + count / 2)) < first_col ? count / 2 : 0;
        high += __ldg(cols + (high + count / 2)) < end_col ? count / 2 : 0;
    }
    low += __ldg(cols + low) < first_col;
    high += __ldg(cols + high) < end_col;
    return {low, high - low};
}

template <typename Index> DEVICE Extent<Index> extent_at(const Index *offsets, Index row) {
    Index begin = __ldg(offsets + row);
    return {begin, __ldg(offsets + row + 1) - begin};
}

using ::from_lane;
template <typename Index> DEVICE Extent<Index> from_lane(Extent<Index> extent, unsigned lane) {
    return {from_lane(extent.begin, lane), from_lane(extent.length, lane)};
}

// What one row of B adds to a row of C, or the sum of that over a row of A.
template <typename Index> struct alignas(16) Shape {
    Index products, words;
    unsigned first_word, last_word; // NONE and 0 if it is empty
};

// For a row on the hash or the bitmap path.
struct RowPlan {
    unsigned long long saved; // where its words are kept
    unsigned first_word, span;
    unsigned words;    // with repeats until the row is counted, and distinct after
    unsigned products; // both saturate
};

// Some consecutive words of a row that is split among blocks, and the places of their entries.
struct Window {
    unsigned row, first_word, end_word, first_place, end_place;
};

enum Path : uint8_t { MERGE, SORT, BY_WORDS };

constexpr int HASH_CLASSES = 3, BLOCK_CLASSES = 6;

// Rows are listed by the kernel, and the size of its launch, that will take them.
enum Bin : int {
    NO_BIN = -1,
    BIN_HASH,                              // in count, one class serves all
    BIN_BLOCK = BIN_HASH + HASH_CLASSES,   // bitmaps and sums in shared memory
    BIN_SPLIT = BIN_BLOCK + BLOCK_CLASSES, // fill: the same, a window at a time
    BIN_GENERAL,                           // everything in global memory
    BIN_DEMOTED,                           // count: rows that overflowed a hash table
    BIN_COUNT,
    BIN_SORT = BIN_HASH + 1,  // count
    BIN_HEAVY = BIN_HASH + 2, // count: rows still to be measured
    BIN_LONG = BIN_SPLIT,     // count: the same, and long enough to take a block each
};

struct Tally {
    unsigned long long rows[BIN_COUNT];
    unsigned long long entries; // of C: first in the merged rows, then in all
    unsigned long long saved_words;
    unsigned long long heavy_entries;   // of A, in rows that go by words
    unsigned long long products, words; // of those rows
    unsigned long long guesses;         // whether any row may overflow its hash table
    unsigned long long twin_entries;    // of B, in rows with the pattern of the row before
    unsigned long long windows;
    unsigned long long most_bytes; // for a map of places in the general bin
};
static_assert(sizeof(Tally) < sizeof(Mailbox::tally));

struct BlockClass {
    unsigned threads, shared_bytes;
};

// How the device's shared memory is divided.
struct Limits {
    BlockClass block[BLOCK_CLASSES];
    unsigned hash_bytes[HASH_CLASSES];    // for each warp
    unsigned warp_steps;                  // a longer row would keep the device waiting for one warp
    unsigned long_row;                    // the same, for measuring a row of A
    unsigned merge_products;              // and for one thread
    unsigned window_products;             // and for one block
    unsigned work_per_thread;             // of a block; with more, a larger block is quicker
    unsigned hash_depth;                  // twin rows of B that the hash path takes at once
    unsigned block_classes, hash_classes; // a bit for each that is in use
};

// The patterns of A and B, and all that count learns about C's.
template <typename Index> struct Plan {
    Index rows, b_rows;
    const Index *a_offsets, *a_cols, *b_offsets, *b_cols;

    // B's rows as words, each at its row's own offset; or all null, to read B's columns instead.
    Word *b_words;
    Extent<Index> *b_word_extents;
    Shape<Index> *b_shapes;
    // Whether each row of B has the pattern of the one before, as the unknowns of one node have in
    // finite elements. Null if few do.
    bool *b_twins;

    Path *paths;
    RowPlan *row_plans;
    Word *saved;
    Window *windows;
    Index *counts;
    unsigned long long *run_entries; // the counts of some runs of rows
    int64_t *starts;
    Index *lists; // for each bin, room for list_stride rows
    Index list_stride;
    Tally *tally;

    __host__ __device__ Index *list(int bin) const {
        return lists + size_t(bin) * list_stride;
    }

    DEVICE Extent<Index> a_row(Index row) const {
        return extent_at(a_offsets, row);
    }

    void take_patterns(const Spgemm *product) {
        auto indices = [](Indices array) { return static_cast<const Index *>(array.data); };
        rows = Index(product->a.rows);
        b_rows = Index(product->b.rows);
        a_offsets = indices(product->a.offsets);
        a_cols = indices(product->a.indices);
        b_offsets = indices(product->b.offsets);
        b_cols = indices(product->b.indices);
    }

    // These four describe the row of B that entry k of A selects.
    DEVICE Extent<Index> b_entries(Index k) const {
        return extent_at(b_offsets, __ldg(a_cols + k));
    }

    DEVICE bool follows_twin(Extent<Index> a_row, Index k) const {
        Index col = __ldg(a_cols + k);
        return k > a_row.begin && b_twins[col] && __ldg(a_cols + k - 1) == col - 1;
    }

    // A twin adds nothing to the pattern.
    DEVICE Extent<Index> b_word_extent(Extent<Index> a_row, Index k) const {
        Extent<Index> words = b_words ? b_word_extents[__ldg(a_cols + k)] : b_entries(k);
        return {words.begin, b_twins && follows_twin(a_row, k) ? 0 : words.length};
    }

    DEVICE Shape<Index> b_shape(Index k) const {
        if (b_words)
            return b_shapes[__ldg(a_cols + k)];
        Extent<Index> row = b_entries(k);
        return shape_of(row, row.length);
    }

    DEVICE Shape<Index> shape_of(Extent<Index> row, Index words) const {
        if (row.length == 0)
            return {0, 0, NONE, 0};
        return {row.length, words, word_of(__ldg(b_cols + row.begin)).index,
                word_of(__ldg(b_cols + row.begin + row.length - 1)).index};
    }

    DEVICE Word b_word(Index at) const {
        return b_words ? b_words[at] : word_of(__ldg(b_cols + at));
    }
};

// What count leaves for fill.
template <typename Index> struct Counted {
    Plan<Index> plan;
    Limits limits;
    Tally tally; // of fill's bins
    const Index *sort_list;
    Index sort_rows, merge_rows;
    int64_t merge_entries;
};

// Room for one warp to turn words into columns: each is a lane's number above a bit's.
struct ColumnStaging {
    static constexpr unsigned SIZE = 8 * WARP;
    uint16_t bits[SIZE];
};

// The values of A and B, and the arrays of C.
template <typename T> struct Operands {
    Factor<T> a, b;
    T *c_values;
    void *c_cols; // null if C has its columns already
    bool c_is_wide;

    DEVICE void put_col(int64_t at, uint64_t col) const {
        if (c_is_wide)
            __stcs(static_cast<unsigned long long *>(c_cols) + at, (unsigned long long)col);
        else
            __stcs(static_cast<unsigned *>(c_cols) + at, unsigned(col));
    }

    DEVICE void put(int64_t at, unsigned col, T value) const {
        if (c_cols)
            put_col(at, col);
        store_streaming(c_values + at, value);
    }

    // Each lane has a word, and `places` is the scan of their bit counts. Writes their columns from
    // `at` on: full words one at a time, and sparse ones through the staging.
    DEVICE void put_cols(int64_t at, Word word, Scan<unsigned> places,
                         ColumnStaging *staging) const {
        if (!c_cols)
            return;
        if (places.total > ColumnStaging::SIZE) {
            for (unsigned lane = 0, mask; lane < WARP && (mask = from_lane(word.mask, lane));
                 lane++) {
                uint64_t col = uint64_t(from_lane(word.index, lane)) * WORD_BITS + lane_id();
                if (mask >> lane_id() & 1)
                    put_col(at + bits_below(mask, lane_id()), col);
                at += __popc(mask);
            }
            return;
        }
        uint16_t *own = staging->bits + places.before + __popc(word.mask);
        for (unsigned bit; word.mask; word.mask ^= 1u << bit) {
            bit = WORD_BITS - 1 - __clz(word.mask);
            *--own = uint16_t(lane_id() * WORD_BITS + bit);
        }
        __syncwarp();
        for (unsigned i = lane_id(); i - lane_id() < places.total; i += WARP) {
            unsigned bit = staging->bits[i], index = from_lane(word.index, bit / WORD_BITS);
            if (i < places.total)
                put_col(at + i, uint64_t(index) * WORD_BITS + bit % WORD_BITS);
        }
        __syncwarp();
    }
};

// Rows of one list, for kernels that give each row a warp. In a long list a warp takes several in
// turn: neighbours share cache lines, so only the first waits for memory at every step.
struct WarpRows {
    static constexpr unsigned WARPS = 4, MOST_TURNS = 8,
                              ROWS_PER_TURN = 256; // on each multiprocessor
    const unsigned *list;
    unsigned count, turns;

    WarpRows(const Task *task, const unsigned *rows, unsigned long long row_count)
        : list(rows), count(unsigned(row_count)),
          turns(
              std::clamp(count / (task->stream->multiprocessors * ROWS_PER_TURN), 1u, MOST_TURNS)) {
    }

    Grid grid(size_t bytes_per_warp = 0) const {
        return {divide_up(count, WARPS * turns), WARPS * WARP, WARPS * bytes_per_warp};
    }

    // Calls visit(row, the warp's number).
    template <typename Visit> DEVICE void for_each(Visit visit) const {
        unsigned warp = uniform_warp_id(), end = min(count, (blockIdx.x + 1) * WARPS * turns);
#pragma unroll 1
        for (unsigned item = blockIdx.x * WARPS * turns + warp; item < end; item += WARPS) {
            visit(__ldg(list + item), warp);
            __syncwarp();
        }
    }
};

template <typename T> Operands<T> operands_of(const Spgemm *product, const Csr *c) {
    return {{static_cast<const T *>(product->a.values.data), product->conjugate_a},
            {static_cast<const T *>(product->b.values.data), product->conjugate_b},
            static_cast<T *>(c->values.data),
            c->indices.data,
            c->indices.wide};
}

template <typename T> T *take_for_plan(Task *task, size_t count) {
    return static_cast<T *>(task->keep(task, count * sizeof(T)));
}

template <typename T> struct Wanted {
    T *&array;
    size_t count;
};
template <typename T> Wanted(T *&, size_t) -> Wanted<T>;

// Several arrays in one allocation, since a small product feels each. `take` is the task's.
template <typename... T>
void take_together(Task *task, void *(*take)(Task *, uint64_t), Wanted<T>... wanted) {
    constexpr unsigned ALIGNMENT = 128;
    auto bytes = [](auto one) {
        return divide_up(one.count * sizeof *one.array, ALIGNMENT) * ALIGNMENT;
    };
    if (char *next = static_cast<char *>(take(task, (bytes(wanted) + ...))))
        ((wanted.array = reinterpret_cast<T *>(next), next += bytes(wanted)), ...);
}

template <typename T> T *take_scratch(Task *task, size_t count) {
    return static_cast<T *>(task->scratch(task, count * sizeof(T)));
}

} // namespace spgemm
