// Builds bands. An entry leads if no earlier row of its band has its column. The leaders before a
// column, in each of the band's rows, then add up to that column's place in the band.
#include "server/backend/cuda/dense/numbers.cuh"

namespace dense {
namespace {

constexpr unsigned THREADS = 256, WARPS = THREADS / WARP;

// One warp takes each row.
struct Band {
    const unsigned *indices;
    unsigned number, own, offsets[BAND + 1], begin, end;

    DEVICE explicit Band(const Csr &a) : indices(static_cast<const unsigned *>(a.indices.data)) {
        int64_t row = int64_t(blockIdx.x) * WARPS + warp_id();
        auto offset = [&](int64_t i) {
            return static_cast<const unsigned *>(a.offsets.data)[min(i, a.rows)];
        };
        number = row / BAND, own = row % BAND, begin = offset(row), end = offset(row + 1);
#pragma unroll
        for (unsigned r = 0; r <= BAND; r++)
            offsets[r] = offset(row - own + r);
    }

    // Finds where an entry's column is, or would be, in a row of the band.
    DEVICE bool find(unsigned r, unsigned entry, unsigned &low) const {
        unsigned col = indices[entry];
        low = offsets[r] + (entry - begin); // rows of one pattern need no search
        if (low < offsets[r + 1] && indices[low] == col)
            return true;
        low = offsets[r];
        for (unsigned high = offsets[r + 1]; low < high;) {
            unsigned middle = (low + high) / 2;
            if (indices[middle] < col)
                low = middle + 1;
            else
                high = middle;
        }
        return low < offsets[r + 1] && indices[low] == col;
    }
};

__global__ void mark_leaders(Csr a, unsigned *leaders) {
    Band band(a);
    for (unsigned k = band.begin + lane_id(), place; k < band.end; k += WARP) {
        bool leads = true;
#pragma unroll
        for (int r = BAND - 2; r >= 0; r--)
            leads = leads && !(r < band.own && band.find(r, k, place));
        leaders[k] = leads;
    }
}

template <typename W> __global__ void fill_bands(Csr a, const unsigned *leaders_before, Csr bands) {
    Band band(a);
    unsigned start = leaders_before[band.offsets[0]];
    if (band.own == 0 && band.number <= bands.rows && lane_id() == 0)
        static_cast<unsigned *>(bands.offsets.data)[band.number] = start;
    for (unsigned k = band.begin + lane_id(); k < band.end; k += WARP) {
        if (leaders_before[k] == leaders_before[k + 1])
            continue;
        unsigned index = band.indices[k] << BAND, place = start;
        Pack<W, BAND> values = {};
#pragma unroll
        for (unsigned r = 0; r < BAND; r++) {
            unsigned at = k;
            if (r == band.own || band.find(r, k, at)) {
                index |= 1 << r;
                values.of[r] = static_cast<const W *>(a.values.data)[at];
            }
            place += leaders_before[at] - leaders_before[band.offsets[r]];
        }
        static_cast<unsigned *>(bands.indices.data)[place] = index;
        static_cast<Pack<W, BAND> *>(bands.values.data)[place] = values;
    }
}

} // namespace
} // namespace dense

Csr bands_build(Task *task, const Csr *a, int64_t most) {
    using namespace dense;
    auto *leaders = static_cast<unsigned *>(task->scratch(task, (a->nnz + 1) * sizeof(unsigned)));
    Csr bands = {divide_up(a->rows, BAND), a->cols};
    Grid grid = {divide_up((bands.rows + 1) * BAND, WARPS), THREADS};
    launch(task, mark_leaders, grid, *a, leaders);
    bands.nnz = scan_to_total(task, leaders, a->nnz);
    if (bands.nnz > most) {
        task->drop(task, leaders);
        return {};
    }
    bands.offsets.data = task->keep(task, (bands.rows + 1) * sizeof(unsigned));
    bands.indices.data = task->keep(task, bands.nnz * sizeof(unsigned));
    bands.values = {task->keep(task, bands.nnz * BAND * sp_type_size(a->values.type)),
                    a->values.type};
    with_value_type(a->values.type, [&](auto zero) {
        launch(task, fill_bands<WordOf<decltype(zero)>>, grid, *a, leaders, bands);
    });
    task->drop(task, leaders);
    return bands;
}
