// y = A x for a matrix whose entries lie on a few diagonals, as a grid's do. It needs no indices,
// and neighbouring lanes read neighbouring elements of x.
//
// A row has a mask of the diagonals on which it has an entry. A warp takes a slice of rows, a lane
// those a warp's width apart, and a lane's values on one diagonal are one pack.
#include <algorithm>

#include "server/backend/cuda/dense/holding.cuh"

namespace dense {
namespace {

constexpr unsigned THREADS = 128, WARPS = THREADS / WARP;
constexpr unsigned DEPTH = 3;      // diagonals in flight
constexpr unsigned REGISTERS = 64; // enough for them

template <typename Held> constexpr unsigned LANE_ROWS = IS_CONSTANT<Held> ? 4 : PER_PACK<Held>;

// Shifts are biased so that 0 is a free place.
struct Found {
    unsigned shifts[MOST_DIAGONALS];
    unsigned too_many;
};
constexpr unsigned BIAS = 1u << 31;

DEVICE bool note_shift(unsigned *shifts, unsigned most, unsigned shift) {
    for (unsigned i = 0; i < most; i++) {
        unsigned held = *static_cast<volatile unsigned *>(shifts + i);
        if (held == 0)
            held = atomicCAS(shifts + i, 0, shift);
        if (held == 0 || held == shift)
            return true;
    }
    return false;
}

// To read a matrix in order, a team of lanes takes a row and each lane one entry of it.
struct Walk {
    Csr a;
    unsigned team;

    Walk(const Csr &matrix, int longest) : a(matrix), team(1) {
        while (team < unsigned(longest))
            team *= 2;
    }

    Grid grid(const Task *task) const {
        constexpr int64_t RESIDENT_BLOCKS = 16;
        return {
            min(divide_up(a.rows * team, THREADS), RESIDENT_BLOCKS * task->stream->multiprocessors),
            THREADS};
    }

    // Calls visit(row, its length, the lane's biased shift or 0) until that gives false for any
    // lane of the warp. `rows` is a multiple of the warp's width, and may pass the matrix's.
    template <typename Visit> DEVICE bool over(int64_t rows, Visit visit) const {
        const unsigned *offsets = static_cast<const unsigned *>(a.offsets.data);
        unsigned own = threadIdx.x % team;
        for (int64_t row = (blockIdx.x * THREADS + threadIdx.x) / team; row < rows;
             row += gridDim.x * THREADS / team) {
            unsigned begin = offsets[min(row, a.rows)],
                     length = offsets[min(row + 1, a.rows)] - begin;
            unsigned shift = own < length ? index_get(a.indices, begin + own) - row + BIAS : 0;
            if (!__all_sync(ALL_LANES, visit(row, length, shift)))
                return false;
        }
        return true;
    }
};

// Each block gathers its own set first, so few atomics reach the common one.
__global__ void find_diagonals(Walk walk, unsigned most, Found *found) {
    __shared__ unsigned shifts[MOST_DIAGONALS];
    if (threadIdx.x < MOST_DIAGONALS)
        shifts[threadIdx.x] = 0;
    __syncthreads();
    unsigned noted = 0;
    bool fits = walk.over(
        divide_up(walk.a.rows, WARP) * WARP, [&](int64_t, unsigned length, unsigned shift) {
            return length <= most &&
                   (!shift || shift == noted || note_shift(shifts, most, noted = shift));
        });
    if (!__syncthreads_and(fits) || (threadIdx.x < most && shifts[threadIdx.x] &&
                                     !note_shift(found->shifts, most, shifts[threadIdx.x])))
        found->too_many = 1;
}

template <typename Mask>
__global__ void fill_masks(Walk walk, const __grid_constant__ Diagonals diagonals, int64_t rows) {
    unsigned noted = 0, bit = 0;
    walk.over(rows, [&](int64_t row, unsigned, unsigned shift) {
        if (shift && shift != noted)
            for (int d = 0; d < diagonals.count; d++)
                if (diagonals.shifts[d] + BIAS == shift)
                    bit = 1u << d, noted = shift;
        unsigned mask = sum_across(shift ? bit : 0, 1, walk.team);
        if (threadIdx.x % walk.team == 0)
            static_cast<Mask *>(diagonals.masks)[row] = mask;
        return true;
    });
}

// A few diagonals need only a byte for each mask.
template <typename Call> void with_mask_type(const Diagonals &diagonals, Call call) {
    if (diagonals.count <= 8)
        call(uint8_t{});
    else
        call(uint32_t{});
}

template <typename Held> DEVICE unsigned first_row(unsigned slice) {
    return slice * LANE_ROWS<Held> * WARP + lane_id();
}

DEVICE size_t value_place(const Diagonals &diagonals, unsigned slice, unsigned diagonal) {
    return (size_t(slice) * diagonals.count + diagonal) * WARP + lane_id();
}

template <typename Mask, unsigned ROWS>
DEVICE Pack<unsigned, ROWS> lane_masks(const Diagonals &diagonals, unsigned first_row) {
    Pack<unsigned, ROWS> masks;
#pragma unroll
    for (unsigned i = 0; i < ROWS; i++)
        masks.of[i] = load(static_cast<const Mask *>(diagonals.masks) + first_row + i * WARP);
    return masks;
}

template <typename T, typename Held, typename Mask>
__global__ void fill_values(Csr a, const __grid_constant__ Diagonals diagonals) {
    constexpr unsigned ROWS = LANE_ROWS<Held>;
    unsigned slice = blockIdx.x * WARPS + warp_id(), row = first_row<Held>(slice);
    auto masks = lane_masks<Mask, ROWS>(diagonals, row);
    const T *values[ROWS];
#pragma unroll
    for (unsigned i = 0; i < ROWS; i++)
        values[i] = static_cast<const T *>(a.values.data) +
                    index_get(a.offsets, min(int64_t(row + i * WARP), a.rows));
#pragma unroll 8
    for (int d = 0; d < diagonals.count; d++) {
        Pack<Held, ROWS> pack = {};
#pragma unroll
        for (unsigned i = 0; i < ROWS; i++)
            if (masks.of[i] >> d & 1)
                pack.of[i] = as<Held>(load(values[i] + bits_below(masks.of[i], d)));
        static_cast<decltype(pack) *>(diagonals.values)[value_place(diagonals, slice, d)] = pack;
    }
}

template <typename T, typename Held, typename Mask>
__global__
__maxnreg__(REGISTERS) void multiply_diagonals(const __grid_constant__ Diagonals diagonals,
                                               const T *first_value, bool conjugate, const T *x,
                                               Result<T> y, Direction direction) {
    using S = Sum<T>;
    constexpr unsigned ROWS = LANE_ROWS<Held>;
    unsigned slice = direction.block() * WARPS + warp_id(), row = first_row<Held>(slice);
    Streaming stream(y.rows * diagonals.count * sizeof(Held));
    follow_previous_kernel();
    auto masks = lane_masks<Mask, ROWS>(diagonals, row);
    S sums[ROWS] = {};
#pragma unroll 1
    for (int first = 0; first < diagonals.count; first += DEPTH) {
        Pack<Held, ROWS> values[DEPTH] = {};
        T xs[DEPTH][ROWS] = {};
        if constexpr (!IS_CONSTANT<Held>)
#pragma unroll
            for (int j = 0; j < DEPTH; j++)
                if (first + j < diagonals.count)
                    values[j] = stream.pack<Pack<Held, ROWS>>(
                        diagonals.values, value_place(diagonals, slice, first + j));
        __syncwarp(); // the loads above must start before anything waits for the masks
#pragma unroll
        for (int j = 0; j < DEPTH; j++) {
            const T *from = x + int64_t(row) + diagonals.shifts[(first + j) % MOST_DIAGONALS];
#pragma unroll
            for (unsigned i = 0; i < ROWS; i++)
                if (masks.of[i] >> first >> j & 1)
                    xs[j][i] = load(from + i * WARP);
        }
#pragma unroll
        for (unsigned j = 0; j < DEPTH * ROWS; j++)
            add_product(
                sums[j % ROWS],
                conjugated_if(conjugate, held_value(values[j / ROWS].of[j % ROWS], first_value)),
                as<S>(xs[j / ROWS][j % ROWS]));
    }
#pragma unroll
    for (unsigned i = 0; i < ROWS; i++)
        if (row + i * WARP < y.rows)
            y.template put_pack<1>(row + i * WARP, {sums[i]});
}

// Calls `call` with zeros of the three types, and the grid.
template <typename Call> void with_types(const Csr &a, const Diagonals &diagonals, Call call) {
    with_held_type(a.values.type, diagonals.holding, [&](auto zero, auto held) {
        Grid grid = {divide_up(a.rows, THREADS * LANE_ROWS<decltype(held)>), THREADS};
        with_mask_type(diagonals, [&](auto mask) { call(zero, held, mask, grid); });
    });
}

} // namespace
} // namespace dense

Diagonals diagonals_build(Task *task, const Csr *a, Holding holding, int most) {
    using namespace dense;
    Walk walk(*a, most);
    launch(task, find_diagonals, walk.grid(task), walk, unsigned(most), tally_as<Found>(task));
    Found found = read_tally<Found>(task);
    Diagonals diagonals = {};
    for (unsigned shift : found.shifts)
        if (shift && !found.too_many)
            diagonals.shifts[diagonals.count++] = int(shift - BIAS);
    if (!diagonals.count)
        return diagonals;
    std::sort(diagonals.shifts, diagonals.shifts + diagonals.count);
    diagonals.holding = holding;
    with_types(*a, diagonals, [&](auto zero, auto held, auto mask, Grid grid) {
        using Held = decltype(held);
        int64_t rows = grid.blocks * THREADS * LANE_ROWS<Held>;
        diagonals.masks = task->keep(task, rows * sizeof mask);
        launch(task, fill_masks<decltype(mask)>, walk.grid(task), walk, diagonals, rows);
        if constexpr (!IS_CONSTANT<Held>) {
            diagonals.values = task->keep(task, rows * diagonals.count * sizeof held);
            launch(task, fill_values<decltype(zero), Held, decltype(mask)>, grid, *a, diagonals);
        }
    });
    return diagonals;
}

void diagonals_multiply(Task *task, const Spmm *product, const Diagonals *diagonals) {
    using namespace dense;
    with_types(product->a, *diagonals, [&](auto zero, auto held, auto mask, Grid grid) {
        using T = decltype(zero);
        launch(task, multiply_diagonals<T, decltype(held), decltype(mask)>, overlapping(task, grid),
               *diagonals, static_cast<const T *>(product->a.values.data), product->conjugate_a,
               static_cast<const T *>(product->x.values.data),
               Result<T>(product->y, product->scaling), Direction(task));
    });
}
