// Scans and sorts, by CUB.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "server/backend/cuda/cuda.h"

namespace {

// CUB is called twice: to learn how much scratch it needs, and with that scratch.
template <typename Call> void with_scratch(Task *task, Call call) {
    size_t bytes = 0;
    if (cuda_check(task, call(nullptr, bytes)))
        if (void *scratch = task->scratch(task, bytes))
            cuda_check(task, call(scratch, bytes));
}

template <typename To, typename From>
void scan(Task *task, Indices to, Indices from, int64_t count) {
    with_scratch(task, [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveScan(scratch, bytes, static_cast<const From *>(from.data),
                                              static_cast<To *>(to.data), cuda::std::plus<To>(),
                                              To(0), count, task->stream->cuda);
    });
}

template <typename Index>
int sort(Task *task, const Indices keys[2], const Indices payload[2], int64_t count, int bits) {
    auto both = [](const Indices pair[2]) {
        return cub::DoubleBuffer<Index>(static_cast<Index *>(pair[0].data),
                                        static_cast<Index *>(pair[1].data));
    };
    auto both_keys = both(keys), both_payloads = both(payload);
    with_scratch(task, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_payloads,
                                               Index(count), 0, bits, task->stream->cuda);
    });
    return both_keys.selector;
}

} // namespace

void cuda_scan(Task *task, Indices to, Indices from, int64_t count) {
    (from.wide ? scan<uint64_t, uint64_t>
     : to.wide ? scan<uint64_t, uint32_t>
               : scan<uint32_t, uint32_t>)(task, to, from, count);
}

int cuda_sort(Task *task, const Indices keys[2], const Indices payload[2], int64_t count,
              int bits) {
    return (keys[0].wide ? sort<uint64_t> : sort<uint32_t>)(task, keys, payload, count, bits);
}
