// Finds the rows that are too long for one warp. The order of the list varies from run to run, and
// no sum depends on it.
#include "server/backend/cuda/dense/long_rows.cuh"

namespace dense {
namespace {

constexpr unsigned THREADS = 256;

// Without a list to write, it only counts.
__global__ void find_long_rows(Csr a, LongList list) {
    int64_t row = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    if (row >= a.rows)
        return;
    int64_t begin = index_get(a.offsets, row), end = index_get(a.offsets, row + 1);
    if (end - begin <= list.length)
        return;
    unsigned count = divide_up(end - begin, list.length), first = atomicAdd(list.count, count);
    for (unsigned i = 0; list.pieces && i < count; i++, begin += list.length)
        list.pieces[first + i] = {row, begin, min(begin + list.length, end), first, count};
}

} // namespace
} // namespace dense

using namespace dense;

LongRows long_rows_bound(const Csr *a, int64_t length) {
    int64_t rows = a->cols > length ? min(a->rows, a->nnz / (length + 1)) : 0;
    return {length, rows ? rows + a->nnz / length : 0, nullptr};
}

LongRows long_rows_count(Task *task, const Csr *a, int64_t length) {
    LongList list({length});
    list.count = tally_as<unsigned>(task);
    launch(task, find_long_rows, {divide_up(a->rows, THREADS), THREADS}, *a, list);
    return {length, read_tally<unsigned>(task), nullptr};
}

uint64_t long_rows_bytes(const LongRows *rows) {
    return (rows->most_pieces + 1) * sizeof(Piece);
}

void long_rows_list(Task *task, const Csr *a, const LongRows *rows) {
    if (rows->list &&
        cuda_check(task, cudaMemsetAsync(rows->list, 0, sizeof(unsigned), task->stream->cuda)))
        launch(task, find_long_rows, {divide_up(a->rows, THREADS), THREADS}, *a, LongList(*rows));
}
