#include "server/backend/cuda/tally.cuh"

namespace {

__global__ void post_tally(const Post post) {
    post.send();
}

} // namespace

// It is posted even if the task has failed, to leave it zero for the stream's next user.
void cuda_post_tally(Task *task) {
    Stream *stream = task->stream;
    Error error;
    error_clear(&error);
    Task posting = {stream, &error};
    launch(&posting, post_tally, {1, TALLY_WORDS},
           Post{stream->tally, stream->mailbox, ++stream->posts});
    if (error.status)
        error_set(task->error, error.status, "%s", error.message);
}

const void *cuda_await_tally(Task *task) {
    constexpr unsigned POLLS_PER_QUERY = 1 << 18;
    const Stream *stream = task->stream;
    for (unsigned polls = 1; !task->error->status && stream->mailbox->sequence != stream->posts;
         polls++) {
        cudaError_t status =
            polls % POLLS_PER_QUERY ? cudaErrorNotReady : cudaStreamQuery(stream->cuda);
        if (status != cudaErrorNotReady)
            cuda_check(task, status);
    }
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return stream->mailbox->tally;
}
