// What the threads of a warp, or of a block, do together. All of them must make each call.
#pragma once

#include "server/backend/cuda/launch.cuh"

constexpr unsigned WARP = 32, ALL_LANES = ~0u;

DEVICE unsigned lane_id() {
    return threadIdx.x % WARP;
}

DEVICE unsigned warp_id() {
    return threadIdx.x / WARP;
}

template <typename T> DEVICE T from_lane(T value, unsigned lane) {
    return __shfl_sync(ALL_LANES, value, lane);
}

// The same as warp_id, for a whole warp to call. The compiler then knows that the lanes agree on
// all that follows from it, and drops its guards against divergence.
DEVICE unsigned uniform_warp_id() {
    return from_lane(warp_id(), 0);
}

// Reads a struct from shared memory 16 bytes at a time, rather than member by member.
template <typename T> DEVICE T load_whole(const T *from) {
    uint4 parts[sizeof(T) / sizeof(uint4)];
#pragma unroll
    for (unsigned i = 0; i < sizeof(T) / sizeof(uint4); i++)
        parts[i] = reinterpret_cast<const uint4 *>(from)[i];
    T whole;
    memcpy(&whole, parts, sizeof whole);
    return whole;
}

// The set bits of `mask` below bit `position` % 32.
DEVICE unsigned bits_below(unsigned mask, unsigned position) {
    return __popc(mask & ~(~0u << position % 32));
}

// The position of a mask's set bit number n, from 0.
DEVICE unsigned nth_bit(unsigned mask, unsigned n) {
    unsigned skipped = 0;
    if (n >= 4)
#pragma unroll
        for (unsigned half = 16; half >= 4; half /= 2)
            if (unsigned low = bits_below(mask, half); n >= low) {
                n -= low;
                mask >>= half;
                skipped += half;
            }
    for (; n; n--)
        mask &= mask - 1;
    return skipped + __ffs(mask) - 1;
}

// The sum over this lane and those before it, within each group of WIDTH lanes.
template <unsigned WIDTH = WARP, typename T> DEVICE T running_sum(T value) {
#pragma unroll
    for (unsigned distance = 1; distance < WIDTH; distance *= 2) {
        T before = __shfl_up_sync(ALL_LANES, value, distance, WIDTH);
        if (threadIdx.x % WIDTH >= distance)
            value += before;
    }
    return value;
}

template <typename T> struct Scan { T before, total; };

template <typename T> DEVICE Scan<T> warp_scan(T value) {
    T sum = running_sum(value);
    return {sum - value, from_lane(sum, WARP - 1)};
}

// Scans one value for each warp of the block, which the warp's lanes agree on.
template <typename T> DEVICE Scan<T> scan_across_warps(T value) {
    __shared__ T of_warp[WARP];
    __syncthreads();
    if (lane_id() == 0)
        of_warp[warp_id()] = value;
    __syncthreads();
    T theirs = lane_id() < blockDim.x / WARP ? of_warp[lane_id()] : 0;
    if constexpr (sizeof(T) == sizeof(unsigned)) {
        return {__reduce_add_sync(ALL_LANES, lane_id() < warp_id() ? theirs : 0),
                __reduce_add_sync(ALL_LANES, theirs)};
    } else {
        Scan<T> warps = warp_scan(theirs);
        return {from_lane(warps.before, warp_id()), warps.total};
    }
}

template <typename T> DEVICE Scan<T> block_scan(T value) {
    Scan<T> lanes = warp_scan(value), warps = scan_across_warps(lanes.total);
    return {warps.before + lanes.before, warps.total};
}

// Each lane has a list of `length` items. This lays the lists end to end and deals the items out
// to the lanes, a warp's worth at a time.
class Deal {
    unsigned length = 0, nonempty = 0, nth_nonempty = 0, lists_begun = 0;

    DEVICE bool has_gaps() const {
        return nonempty & (nonempty + 1);
    }

  public:
    unsigned start = 0, total = 0; // of this lane's list, and of them all

    Deal() = default;

    DEVICE explicit Deal(unsigned own_length)
        : length(own_length), nonempty(__ballot_sync(ALL_LANES, own_length)) {
        Scan<unsigned> scan = warp_scan(length);
        start = scan.before;
        total = scan.total;
        if (has_gaps() && lane_id() < unsigned(__popc(nonempty)))
            nth_nonempty = nth_bit(nonempty, lane_id());
    }

    DEVICE void skip_to(unsigned first) {
        lists_begun = __popc(__ballot_sync(ALL_LANES, length && start < first));
    }

    // The lane whose list has item first + lane_id(). `first` must go up by 32 from 0, or from
    // where it skipped to.
    DEVICE unsigned owner(unsigned first) {
        unsigned heads =
            __reduce_or_sync(ALL_LANES, length && start - first < WARP ? 1u << (start - first) : 0);
        unsigned list = lists_begun + __popc(heads << (WARP - 1 - lane_id())) - 1;
        lists_begun += __popc(heads);
        return has_gaps() ? from_lane(nth_nonempty, list) : list;
    }
};

// A bitonic sort in registers. Afterwards keys[i] of lane l has place l * ITEMS + i.
template <typename Key, unsigned ITEMS> DEVICE void warp_sort(Key (&keys)[ITEMS]) {
#pragma unroll
    for (unsigned run = 2; run <= WARP * ITEMS; run *= 2)
#pragma unroll
        for (unsigned distance = run / 2; distance; distance /= 2) {
            // A merge begins by pairing each place with its mirror image, so all runs ascend.
            unsigned flip = distance == run / 2 ? run - 1 : distance;
            Key others[ITEMS];
#pragma unroll
            for (unsigned i = 0; i < ITEMS; i++) {
                others[i] = keys[i ^ (flip % ITEMS)];
                if (distance >= ITEMS)
                    others[i] = __shfl_xor_sync(ALL_LANES, others[i], flip / ITEMS);
            }
#pragma unroll
            for (unsigned i = 0; i < ITEMS; i++) {
                bool is_upper = distance >= ITEMS ? lane_id() & distance / ITEMS : i & distance;
                keys[i] = is_upper ? max(keys[i], others[i]) : min(keys[i], others[i]);
            }
        }
}
