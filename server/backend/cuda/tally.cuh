// Counters that kernels add to and the host then reads, with no copy, memset or launch of their
// own.
#pragma once

#include "server/backend/cuda/launch.cuh"

struct Post {
    unsigned long long *tally;
    Mailbox *mailbox; // null to send nothing
    unsigned long long sequence;

    // Every thread of the kernel calls this last. The last block to do so sends the tally to the
    // host and zeroes it. The tally's last word counts the blocks.
    DEVICE void send() const {
        __shared__ bool is_last;
        if (!mailbox)
            return;
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            is_last = atomicAdd(tally + TALLY_WORDS - 1, 1) == gridDim.x - 1;
            __threadfence();
        }
        __syncthreads();
        if (!is_last)
            return;
        if (threadIdx.x < TALLY_WORDS) {
            mailbox->tally[threadIdx.x] = atomicExch(tally + threadIdx.x, 0);
            __threadfence_system();
        }
        __syncthreads();
        if (threadIdx.x == 0)
            mailbox->sequence = sequence;
    }
};

// The kernel's last parameter is a Post, and its blocks have at least TALLY_WORDS threads.
template <typename Kernel, typename... Arguments>
void launch_and_post(Task *task, Kernel kernel, Grid grid, Arguments... arguments) {
    Stream *stream = task->stream;
    launch(task, kernel, grid, arguments...,
           Post{stream->tally, stream->mailbox, stream->posts + 1});
    if (task->error->status || grid.blocks == 0)
        cuda_post_tally(task);
    else
        stream->posts++;
}
