// What the Hopper kernels share: the copy engine, and a ring of stages that it fills.
#pragma once

#include <cuda.h>

#include <atomic>

#include "server/backend/cuda/blocks/mma.cuh"

namespace blocks {

// A Hopper kernel's body depends on this, so that it is empty in the code for every other GPU.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool FOR_HOPPER = true;
#else
constexpr bool FOR_HOPPER = false;
#endif

// Whether the code that this GPU loads has the body, which alone declares shared memory. A process
// has one GPU, so the answer is kept.
template <auto KERNEL> bool has_body(Task *task) {
    static std::atomic<int> shared_bytes = -1;
    cudaFuncAttributes attributes;
    if (shared_bytes < 0 && cuda_check(task, cudaFuncGetAttributes(&attributes, KERNEL)))
        shared_bytes = int(attributes.sharedSizeBytes);
    return shared_bytes > 0;
}

constexpr int GROUP_WARPS = 4, GROUP = GROUP_WARPS * WARP; // a warpgroup
constexpr int BOX_COLS = 64;                               // of X and Y in one copy: 128 bytes
constexpr int BOX_ALIGNMENT = 1024;                        // where the swizzle repeats
constexpr int BOX_SPACE = 224 << 10;                       // shared memory for all boxes

// A part of a matrix in shared memory. The copy engine and the tensor cores agree on a swizzle,
// which permutes the 16-byte pieces of each row so that a core's rows lie in different banks.
template <int ROWS, int COLS> struct alignas(CORE *COLS * sizeof(Bits)) Box {
    static constexpr int ROW_BYTES = COLS * sizeof(Bits);
    Bits elements[ROWS * COLS];

    // Of a place whose column is a multiple of CORE.
    static DEVICE unsigned offset(unsigned row, unsigned col) {
        return row * ROW_BYTES + ((col / CORE) ^ (row * COLS / BOX_COLS % (COLS / CORE))) * 16;
    }

    DEVICE unsigned address(unsigned row, unsigned col) const {
        return shared_address(this) + offset(row, col);
    }
};

template <typename Boxes> constexpr size_t shared_bytes_for = sizeof(Boxes) + BOX_ALIGNMENT;

template <typename Boxes> DEVICE Boxes &shared_boxes() {
    static_assert(sizeof(Boxes) <= BOX_SPACE);
    char *start = dynamic_shared();
    return *reinterpret_cast<Boxes *>(start + -shared_address(start) % BOX_ALIGNMENT);
}

struct Shape {
    int64_t rows, cols;
};

// Whether the copy engine can reach all of the operands, and the tensor cores take whole blocks.
bool suits_hopper(const Product &product);

// How long all tiles take, with one on each multiprocessor at a time.
double clocks_for_tiles(const Task *task, int64_t tiles, double clocks_each);

// Describes a matrix in row order to the copy engine, which moves it a box at a time. Beyond the
// shape it reads zeros and writes nothing.
CUtensorMap map_matrix(Task *task, const Bits *values, Shape whole, Shape box);

// The same in all lanes, in a way that the compiler can see.
DEVICE unsigned uniform_warp_id() {
    return from_lane(warp_id(), 0);
}

// True in one lane of a warp. Under any other condition, the compiler puts each order to the copy
// engine in a loop over the lanes, which takes about 85 clocks.
DEVICE bool is_elected() {
    unsigned elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, %1; selp.b32 %0, 1, 0, p; }"
                 : "=r"(elected)
                 : "n"(ALL_LANES));
    return elected;
}

DEVICE void prefetch(const CUtensorMap &map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// A place in a ring's endless sequence of stages.
template <int STAGES> struct Turn {
    unsigned stage = 0, lap_parity = 0;

    DEVICE void advance() {
        if (++stage == STAGES) {
            stage = 0;
            lap_parity ^= 1;
        }
    }
};

// One warp fills the stages in turn, and every consuming warp of CLUSTER thread blocks releases
// each before it is filled again.
template <int STAGES, int CLUSTER = 1> class Ring {
    uint64_t filled[STAGES], released[STAGES];

    static DEVICE void init(uint64_t &barrier, unsigned arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(&barrier)),
                     "r"(arrivals)
                     : "memory");
    }

    static DEVICE void await(uint64_t &barrier, unsigned parity) {
        asm volatile("{ .reg .pred done;\n"
                     "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                     "@!done bra again; }" ::"r"(shared_address(&barrier)),
                     "r"(parity)
                     : "memory");
    }

  public:
    // All threads of the cluster call this first, and `close` last.
    DEVICE void open(unsigned consuming_warps) {
        if (threadIdx.x < STAGES) {
            init(filled[threadIdx.x], 1);
            init(released[threadIdx.x], consuming_warps * CLUSTER);
            asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
        }
        close();
    }

    DEVICE void close() {
        if constexpr (CLUSTER > 1)
            asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
        else
            __syncthreads();
    }

    DEVICE void await_released(Turn<STAGES> turn) {
        await(released[turn.stage], turn.lap_parity ^ 1);
    }

    // The stage is filled once that many bytes have come. Gives the barrier that counts them.
    DEVICE unsigned expect(Turn<STAGES> turn, unsigned bytes) {
        unsigned barrier = shared_address(&filled[turn.stage]);
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
                     "r"(bytes)
                     : "memory");
        return barrier;
    }

    DEVICE void await_filled(Turn<STAGES> turn) {
        await(filled[turn.stage], turn.lap_parity);
    }

    // A whole warp calls this.
    DEVICE void release(Turn<STAGES> &turn) {
        unsigned barrier = shared_address(&released[turn.stage]);
        turn.advance();
        __syncwarp();
        if (lane_id() >= CLUSTER)
            return;
        if constexpr (CLUSTER > 1)
            asm volatile("{ .reg .b32 theirs; mapa.shared::cluster.u32 theirs, %0, %1;\n"
                         "mbarrier.arrive.shared::cluster.b64 _, [theirs]; }" ::"r"(barrier),
                         "r"(lane_id())
                         : "memory");
        else
            asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
    }
};

#define LOAD_BOX "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"

DEVICE void load_box(void *box, const CUtensorMap &map, int top, int left, unsigned barrier) {
    asm volatile(LOAD_BOX " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(box)), "l"(&map),
                 "r"(left), "r"(top), "r"(barrier)
                 : "memory");
}

// Reads the box once, for the same place and barrier in each thread block of the cluster.
template <int CLUSTER>
DEVICE void broadcast_box(void *box, const CUtensorMap &map, int top, int left, unsigned barrier) {
    asm volatile(LOAD_BOX
                 ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(box)),
                 "l"(&map), "r"(left), "r"(top), "r"(barrier), "h"(uint16_t((1 << CLUSTER) - 1))
                 : "memory");
}

#undef LOAD_BOX

// Y is not read again, so it should be the first to leave the cache.
DEVICE void start_storing(const void *box, const CUtensorMap &map, int top, int left) {
    asm volatile("{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0;\n"
                 "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group.L2::cache_hint "
                 "[%0, {%1, %2}], [%3], policy;\n"
                 "cp.async.bulk.commit_group; }" ::"l"(&map),
                 "r"(left), "r"(top), "r"(shared_address(box))
                 : "memory");
}

#define STORE_FRAGMENT(modifier)                                                                \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" modifier ".shared.b16 [%0], {%1, %2, %3, %4};" \
                 :                                                                              \
                 : "r"(address), "r"(from.cores[0]), "r"(from.cores[1]), "r"(from.cores[2]),    \
                   "r"(from.cores[3])                                                           \
                 : "memory")

template <typename Box> DEVICE void store_fragment(Box &box, int top, int left, Fragment from) {
    unsigned address = box.address(top + fragment_row(), left + fragment_col());
    STORE_FRAGMENT("");
}

template <typename Box> DEVICE void store_transposed(Box &box, int top, int left, Fragment from) {
    unsigned address =
        box.address(top + fragment_col() + lane_id() % CORE, left + fragment_row() / CORE * CORE);
    STORE_FRAGMENT(".trans");
}

#undef STORE_FRAGMENT

} // namespace blocks
