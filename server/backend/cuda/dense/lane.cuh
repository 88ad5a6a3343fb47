// One lane's part in the rows kernel: it walks entries, and sums a few columns of Y.
#pragma once

#include "server/backend/cuda/dense/long_rows.cuh"

namespace dense {

// A lane holds PACKS packs of N columns, a group's width apart. An entry has values for HEIGHT
// rows.
template <typename Value, unsigned PACK_WIDTH, unsigned PACK_COUNT, unsigned ROWS = 1,
          typename IndexType = uint32_t>
struct Form {
    using T = Value;
    using Index = IndexType;
    static constexpr unsigned N = PACK_WIDTH, PACKS = PACK_COUNT, HEIGHT = ROWS;

    // The entries in flight, in one round.
    static constexpr unsigned DEPTH = PACKS > 1 || HEIGHT * sizeof(T) > PACK_BYTES ? 2 : 4;

    // A round that starts at a multiple of 4 takes one load of indices and one of values. It may
    // read past the last entry, but not past the allocator's grain.
    static constexpr bool ALIGNED = HEIGHT == 1 && DEPTH == 4;

    // Enough for a round's loads and the sums, and no more, so that many warps are resident.
    static constexpr unsigned DATA_BYTES =
        DEPTH * (HEIGHT + PACKS * N) * sizeof(T) + HEIGHT * PACKS * N * sizeof(Sum<T>);
    static constexpr unsigned OTHER_REGISTERS =
        (sizeof(T) == 4 && sizeof(Index) == 4 ? 29 : 37) + 3 * PACKS;
    static constexpr unsigned REGISTERS = divide_up(DATA_BYTES / 4 + OTHER_REGISTERS, 8) * 8;
};

// With bands, the first three are theirs.
template <typename T, typename Index> struct RowProduct {
    const Index *offsets, *indices;
    const T *values;
    bool conjugate;
    Strided<T> x;
    Result<T> y;
    RowShape shape;
    LongList long_rows;
    uint64_t x_row_bytes;
    Sum<T> *partials;   // a row of Y for each piece, in whole packs
    unsigned *arrivals; // for each piece and tile; a row's first piece counts those that are done
    unsigned piece_blocks, blocks, tiles; // `blocks` counts those of one tile, of both kinds
    bool stages;                          // Y turns to column order in shared memory
    bool y_takes_packs;
    Direction direction;
};

template <typename F> using ProductOf = RowProduct<typename F::T, typename F::Index>;

// Keeps the compiler from computing an address anew, in many steps, at each use.
template <typename T> DEVICE const T *settled(const T *address) {
    asm("" : "+l"(address));
    return address;
}

template <typename F> class Lane {
    using T = typename F::T;
    using Index = typename F::Index;
    using S = Sum<T>;
    static constexpr unsigned N = F::N, PACKS = F::PACKS, DEPTH = F::DEPTH, HEIGHT = F::HEIGHT;
    using Cols = Pack<Index, DEPTH>;
    // Only single elements are read from rows of 4 GiB or more.
    using Stride = std::conditional_t<N * PACKS == 1, uint64_t, uint32_t>;

    const ProductOf<F> &p;
    const char *x[PACKS]; // in the first row
    unsigned packs;       // those that start inside the matrix

    struct Round {
        Pack<Pack<T, HEIGHT>, DEPTH> values = {};
        Pack<T, N> xs[DEPTH][PACKS] = {};
        unsigned masks[DEPTH]; // of the rows that have each entry
    };

    DEVICE Cols load_cols(Index first, Index end) const {
        const Index *from = settled(p.indices + first);
        Cols cols = {};
        if constexpr (F::ALIGNED) {
            if (first < end)
                cols = load(reinterpret_cast<const Cols *>(from));
        } else {
#pragma unroll
            for (unsigned j = 0; j < DEPTH; j++)
                if (first + j < end)
                    cols.of[j] = load(from + j);
        }
        return cols;
    }

    DEVICE void fetch(Round &round, const Cols &cols, Index first, Index begin, Index end) const {
        auto *values = settled(reinterpret_cast<const Pack<T, HEIGHT> *>(p.values) + first);
        if constexpr (F::ALIGNED)
            round.values = load(reinterpret_cast<const decltype(round.values) *>(values));
#pragma unroll
        for (unsigned j = 0; j < DEPTH; j++) {
            bool inside = (!F::ALIGNED || first + j >= begin) && (j == 0 || first + j < end);
            Index col = HEIGHT > 1 ? cols.of[j] >> HEIGHT : cols.of[j];
            round.masks[j] = HEIGHT > 1 ? cols.of[j] : inside;
#pragma unroll
            for (unsigned i = 0; i < PACKS; i++) {
                const char *from = settled(x[i] + uint64_t(col) * Stride(p.x_row_bytes));
                if (inside)
                    round.xs[j][i] = load(reinterpret_cast<const Pack<T, N> *>(from));
            }
            if (!F::ALIGNED && inside)
                round.values.of[j] = load(values + j);
        }
    }

    DEVICE void add(const Round &round) {
#pragma unroll
        for (unsigned j = 0; j < DEPTH; j++)
#pragma unroll
            for (unsigned r = 0; r < HEIGHT; r++) {
                S a = conjugated_if(p.conjugate, as<S>(round.values.of[j].of[r]));
                if (HEIGHT > 1 ? round.masks[j] >> r & 1 : round.masks[j])
#pragma unroll
                    for (unsigned i = 0; i < PACKS * N; i++)
                        add_product(sums[r][i / N].of[i % N], a,
                                    as<S>(round.xs[j][i / N].of[i % N]));
            }
    }

    // A round's columns are read during the round before, so it waits for memory only once. With
    // the loop's branch between its loads and its sums, all of those loads start together.
    DEVICE void add_rounds(Index first, unsigned stride, Index begin, Index end) {
        Round round;
        fetch(round, load_cols(first, end), first, begin, end);
        Cols next = load_cols(first += stride, end);
#pragma unroll 1
        while (first < end) {
            add(round);
            fetch(round, next, first, 0, end);
            next = load_cols(first += stride, end);
        }
        add(round);
    }

    DEVICE void clear() {
#pragma unroll
        for (unsigned i = 0; i < HEIGHT * PACKS; i++)
            sums[i / PACKS][i % PACKS] = {};
    }

    DEVICE void gather_team(unsigned team) {
#pragma unroll 1
        for (unsigned distance = p.shape.group; distance < team; distance *= 2)
#pragma unroll
            for (unsigned i = 0; i < HEIGHT * PACKS * N; i++) {
                S &sum = sums[i / N / PACKS][i / N % PACKS].of[i % N];
                sum = sum + from_lane(sum, lane_id() ^ distance);
            }
    }

  public:
    using Sums = Pack<S, N>;
    int64_t first_col; // of the tile
    Sums sums[HEIGHT][PACKS];

    // Which of the tile's packs the lane's pack number i is.
    DEVICE unsigned place(unsigned i) const {
        return (threadIdx.x & (p.shape.group - 1)) + i * p.shape.group;
    }

    // A pack beyond the last column is read from the tile's first, and never written.
    DEVICE Lane(const ProductOf<F> &product, unsigned tile) : p(product) {
        first_col = int64_t(tile) * p.shape.group * N * PACKS;
        packs = 0;
#pragma unroll
        for (unsigned i = 0; i < PACKS; i++) {
            int64_t col = first_col + place(i) * N;
            packs += col < p.y.cols;
            x[i] = settled(
                reinterpret_cast<const char *>(p.x.at(0, col < p.y.cols ? col : first_col)));
        }
    }

    // The whole warp calls this. Each team's first group is left with the sums of its entries.
    DEVICE void sum(Index begin, Index end, unsigned team) {
        unsigned shift = __ffs(p.shape.group) - 1, groups = team >> shift;
        unsigned own = (threadIdx.x & (team - 1)) >> shift;
        Index first = (F::ALIGNED ? begin / DEPTH * DEPTH : begin) + own * DEPTH;
        clear();
        if (begin < end && first < end)
            add_rounds(first, groups * DEPTH, begin, end);
        gather_team(team);
    }

    // This tile of one piece's sums.
    DEVICE Sums *partial(unsigned piece) const {
        return reinterpret_cast<Sums *>(p.partials + first_col) + piece * divide_up(p.y.cols, N);
    }

    // As `sum` for a whole warp, over the sums of pieces, which other multiprocessors have just
    // written.
    DEVICE void sum_partials(unsigned begin, unsigned end) {
        unsigned shift = __ffs(p.shape.group) - 1;
        clear();
#pragma unroll DEPTH
        for (unsigned piece = begin + (lane_id() >> shift); piece < end; piece += WARP >> shift)
#pragma unroll
            for (unsigned i = 0; i < PACKS; i++) {
                Sums pack = read_words(partial(piece) + (i < packs ? place(i) : 0),
                                       [](auto *word) { return __ldcg(word); });
#pragma unroll
                for (unsigned j = 0; j < N; j++)
                    sums[0][i].of[j] = sums[0][i].of[j] + pack.of[j];
            }
        gather_team(WARP);
    }

    // Calls put(row of the band, place, sums) for each pack that starts inside the matrix.
    template <typename Put> DEVICE void for_each_pack(Put put) const {
#pragma unroll
        for (unsigned i = 0; i < HEIGHT * PACKS; i++)
            if (i % PACKS < packs)
                put(i / PACKS, place(i % PACKS), sums[i / PACKS][i % PACKS]);
    }

    DEVICE void write(int64_t row, unsigned place, const Sums &pack) const {
        int64_t col = first_col + place * N, at = row * p.y.row_stride + col * p.y.col_stride;
        if (N == 1 || p.y_takes_packs)
            p.y.put_pack(at, pack);
        else
#pragma unroll
            for (unsigned i = 0; i < N; i++)
                if (col + i < p.y.cols)
                    p.y.template put_pack<1>(at + i * p.y.col_stride, {pack.of[i]});
    }
};

} // namespace dense
