// A product on the pattern of a mask. Each entry of A meets a row of B and a row of the mask. Every
// column of the shorter one is looked up in the longer, and those that both have add to C.
//
// A warp's worth of A's entries is a group. Groups are cut into pieces of equal work, so that long
// rows are shared among warps.
#include <algorithm>

#include "server/backend/cuda/spgemm/plan.cuh"

namespace spgemm {
namespace {

constexpr unsigned THREADS = 256, WARPS = THREADS / WARP, RESIDENT_BLOCKS = 32,
                   MARKS_PER_THREAD = 4;
constexpr unsigned PIECE_LOOKUPS = 64 * WARP;
constexpr int64_t MOST_LOOKUPS_PER_ENTRY = NONE / WARP; // a group counts its work in 32 bits

struct Masked {
    unsigned rows, entries, groups;
    const unsigned *a_offsets, *a_cols, *b_offsets, *b_cols, *c_offsets, *c_cols;
    unsigned *first_rows; // of each group, and then the last row
    uint64_t *pieces;     // in each group, and once scanned before it

    DEVICE unsigned row_of(unsigned k, unsigned first, unsigned last) const {
        return first + lower_bound(a_offsets + first + 1, last - first, k + 1);
    }
};

struct Meeting {
    Extent<unsigned> b = {}, c = {};

    DEVICE Meeting(const Masked &masked, unsigned group) {
        unsigned k = group * WARP + lane_id();
        if (k >= masked.entries)
            return;
        b = extent_at(masked.b_offsets, __ldg(masked.a_cols + k));
        c = extent_at(masked.c_offsets,
                      masked.row_of(k, masked.first_rows[group], masked.first_rows[group + 1]));
    }

    DEVICE unsigned lookups() const {
        return min(b.length, c.length);
    }
};

__global__ void __launch_bounds__(THREADS) find_first_rows(const Masked masked) {
    unsigned group = blockIdx.x * THREADS + threadIdx.x;
    if (group <= masked.groups)
        masked.first_rows[group] = masked.row_of(group * WARP, 0, masked.rows - 1);
}

__global__ void __launch_bounds__(THREADS) count_pieces(const Masked masked) {
    unsigned group = blockIdx.x * WARPS + warp_id();
    if (group > masked.groups)
        return;
    unsigned lookups = __reduce_add_sync(ALL_LANES, Meeting(masked, group).lookups());
    if (lane_id() == 0)
        masked.pieces[group] = divide_up(lookups, PIECE_LOOKUPS);
}

// The last group with at most `piece` pieces before it. The lanes probe side by side.
DEVICE unsigned group_of(const Masked &masked, uint64_t piece) {
    unsigned low = 0;
    for (unsigned count = masked.groups; count > 1;) {
        unsigned step = divide_up(count, WARP), skipped = lane_id() * step;
        bool is_before = skipped < count && masked.pieces[low + skipped] <= piece;
        skipped = (__popc(__ballot_sync(ALL_LANES, is_before)) - 1) * step;
        low += skipped;
        count = min(step, count - skipped);
    }
    return low;
}

template <typename T>
DEVICE void add_piece(const Masked &masked, const Operands<T> &operands, unsigned group,
                      unsigned first) {
    Meeting own(masked, group);
    T own_scale = own.lookups() ? operands.a[group * WARP + lane_id()] : T{};
    Deal deal(own.lookups());
    deal.skip_to(first);
    for (unsigned end = first + min(PIECE_LOOKUPS, deal.total - first); first < end;
         first += WARP) {
        unsigned owner = deal.owner(first), item = first + lane_id(),
                 n = item - from_lane(deal.start, owner);
        Extent<unsigned> b = from_lane(own.b, owner), c = from_lane(own.c, owner);
        T scale = from_lane(own_scale, owner);
        if (item >= end)
            continue;
        bool walks_b = b.length <= c.length;
        const unsigned *b_cols = masked.b_cols + b.begin, *c_cols = masked.c_cols + c.begin;
        const unsigned *longer = walks_b ? c_cols : b_cols;
        unsigned col = __ldg((walks_b ? b_cols : c_cols) + n);
        unsigned place = lower_bound(longer, max(b.length, c.length) - 1, col);
        if (__ldg(longer + place) != col)
            continue;
        unsigned at = c.begin + (walks_b ? place : n);
        add_atomically(operands.c_values + at,
                       T{} + rounded_product(scale, operands.b[b.begin + (walks_b ? n : place)]));
    }
}

// Sums start as -0, and no term is -0, so a sum that is still -0 was never reached. Without
// `verdicts` this starts them.
template <typename T>
__global__ void __launch_bounds__(THREADS)
    mark_unreached(T *sums, unsigned count, uint8_t *verdicts) {
#pragma unroll
    for (unsigned i = 0; i < MARKS_PER_THREAD; i++) {
        unsigned k = (blockIdx.x * MARKS_PER_THREAD + i) * THREADS + threadIdx.x;
        if (k < count && verdicts)
            verdicts[k] = real_part(sums[k]) != 0 || !signbit(real_part(sums[k]));
        else if (k < count)
            sums[k] = T{-0.0f};
    }
}

// Each warp takes an equal run of pieces.
template <typename T>
__global__ void __launch_bounds__(THREADS)
    add_pieces(const Masked masked, const Operands<T> operands) {
    uint64_t total = masked.pieces[masked.groups], share = divide_up(total, gridDim.x * WARPS);
    uint64_t piece = share * (blockIdx.x * WARPS + uniform_warp_id()),
             end = min(total, piece + share);
    for (unsigned group = piece < end ? group_of(masked, piece) : 0; piece < end; piece++) {
        if (masked.pieces[group + 1] <= piece && masked.pieces[++group + 1] <= piece)
            group = group_of(masked, piece);
        add_piece(masked, operands, group, unsigned(piece - masked.pieces[group]) * PIECE_LOOKUPS);
    }
}

} // namespace
} // namespace spgemm

bool cuda_add_masked(Task *task, const Spgemm *product, const Csr *c, uint8_t *verdicts) {
    using namespace spgemm;
    const Csr &a = product->a, &b = product->b;
    if (product->repeatable || a.nnz == 0 || b.indices.wide ||
        std::min({b.cols, b.nnz, c->nnz}) >= MOST_LOOKUPS_PER_ENTRY)
        return false;
    auto indices = [](Indices array) { return static_cast<const unsigned *>(array.data); };
    unsigned groups = unsigned(divide_up(a.nnz, WARP));
    Masked masked = {unsigned(a.rows),
                     unsigned(a.nnz),
                     groups,
                     indices(a.offsets),
                     indices(a.indices),
                     indices(b.offsets),
                     indices(b.indices),
                     indices(c->offsets),
                     indices(c->indices),
                     take_scratch<unsigned>(task, groups + 1),
                     take_scratch<uint64_t>(task, groups + 1)};
    launch(task, find_first_rows, {groups / THREADS + 1, THREADS}, masked);
    launch(task, count_pieces, {groups / WARPS + 1, THREADS}, masked);
    if (!task->error->status)
        cuda_scan(task, {masked.pieces, true}, {masked.pieces, true}, groups + 1);
    with_scalar_type(c->values.type, [&](auto zero) {
        using T = decltype(zero);
        Grid entries = {divide_up(c->nnz, THREADS * MARKS_PER_THREAD), THREADS};
        launch(task, mark_unreached<T>, entries, static_cast<T *>(c->values.data), unsigned(c->nnz),
               nullptr);
        launch(task, add_pieces<T>, {task->stream->multiprocessors * RESIDENT_BLOCKS, THREADS},
               masked, operands_of<T>(product, c));
        launch(task, mark_unreached<T>, entries, static_cast<T *>(c->values.data), unsigned(c->nnz),
               verdicts);
    });
    return true;
}
