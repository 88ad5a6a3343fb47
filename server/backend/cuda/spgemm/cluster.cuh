// A matrix may have locality that its numbering hides, as a mesh numbered at random has. Rows of C
// that begin at the same column are then likely to be neighbours, and to read the same rows of B.
// Sorting a list by that column brings them together, so that they share those rows in the cache.
#pragma once

#include "server/backend/cuda/spgemm/listing.cuh"

namespace spgemm {

constexpr unsigned CLUSTER_TIE_BITS = 8; // from A's first column, which divides a cluster again

static __global__ void __launch_bounds__(CLASSIFY_THREADS)
    find_cluster_keys(const Plan<unsigned> plan, int bin, unsigned count, unsigned *keys) {
    unsigned item = blockIdx.x * CLASSIFY_THREADS + threadIdx.x;
    if (item >= count)
        return;
    unsigned row = plan.list(bin)[item];
    keys[item] = plan.row_plans[row].first_word << CLUSTER_TIE_BITS |
                 scramble(plan.a_cols[plan.a_offsets[row]]) >> (32 - CLUSTER_TIE_BITS);
}

inline void cluster_rows(Task *task, const Spgemm *product, const Plan<unsigned> &plan, int bin,
                         uint64_t count) {
    constexpr uint64_t LEAST_ROWS = 1 << 16; // fewer do not repay the sort
    constexpr int KEY_BITS = 24;             // first columns are mostly low
    const Csr &b = product->b;
    if (count < LEAST_ROWS || task->error->status ||
        b.nnz * (sizeof(unsigned) + sp_type_size(b.values.type)) <
            uint64_t(task->stream->cache_bytes))
        return;
    Indices keys[] = {{take_scratch<unsigned>(task, count)}, {take_scratch<unsigned>(task, count)}},
            rows[] = {{plan.list(bin)}, {take_scratch<unsigned>(task, count)}};
    launch(task, find_cluster_keys, {int64_t(divide_up(count, CLASSIFY_THREADS)), CLASSIFY_THREADS},
           plan, bin, unsigned(count), static_cast<unsigned *>(keys[0].data));
    if (!task->error->status && cuda_sort(task, keys, rows, int64_t(count), KEY_BITS))
        cuda_check(task, cudaMemcpyAsync(rows[0].data, rows[1].data, count * sizeof(unsigned),
                                         cudaMemcpyDeviceToDevice, task->stream->cuda));
}

} // namespace spgemm
