#include "client_lib/files/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "client_lib/files/format.h"
#include "client_lib/files/gzip.h"
#include "client_lib/files/headroom.h"
#include "client_lib/files/io.h"

static bool is_stream(const Target *target) {
    return target->kind == TARGET_SPECIAL || target->kind == TARGET_DESCRIPTOR;
}

static bool can_write_stream(const Target *target) {
    if (target->kind == TARGET_SPECIAL)
        return !eaccess(target->path, W_OK);
    errno = EBADF;
    return (fcntl(target->descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

// Does all but open a stream.
static sp_status prepare(Output *output, const char *path, bool replace, Fault *fault) {
    if (format_check_output(path, fault) || target_find(&output->target, path, fault))
        return fault->error.status;
    if (!is_stream(&output->target))
        return draft_create(&output->draft, &output->target, replace, fault);
    return can_write_stream(&output->target) ? SP_OK : fault_from_errno(fault, "write");
}

sp_status output_check(const char *path, bool replace, Fault *fault) {
    Output output = {0};
    if (!prepare(&output, path, replace, fault) && !is_stream(&output.target))
        draft_finish(&output.draft, &output.target, false, fault);
    return fault->error.status;
}

sp_status output_open(Output *output, const char *path, bool replace, Fault *fault) {
    *output = (Output){.gzip = format_is_gzip_name(path)};
    if (prepare(output, path, replace, fault))
        return fault->error.status;
    if (output->target.kind == TARGET_DESCRIPTOR) // shares its position with the caller's writes
        output->fd = fcntl(output->target.descriptor, F_DUPFD_CLOEXEC, 0);
    else if (output->target.kind == TARGET_SPECIAL)
        output->fd = open(output->target.path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    else
        output->fd = output->draft.fd;
    output->makes_headroom = !is_stream(&output->target) && headroom_suits(output->fd);
    return output->fd < 0 ? fault_from_errno(fault, "open") : SP_OK;
}

size_t output_scratch_bytes(const Output *output, size_t piece_bytes) {
    return piece_bytes + (output->gzip ? gzip_bound(piece_bytes) : 0);
}

// These two end the task's turn.
static void put_in_stream(Output *output, const Task *task, const char *piece, size_t size) {
    io_write(output->fd, IO_IN_SEQUENCE, piece, size, task->fault);
    task_end_turn(task);
}

static void put_in_draft(Output *output, const Task *task, const char *piece, size_t size) {
    int64_t from = output->size, to = from + (int64_t)size;
    output->size = to;
    task_end_turn(task);
    if (!io_write(output->fd, from, piece, size, task->fault) && output->makes_headroom)
        headroom_make(output->fd, from, to, to / (task->index + 1) * task->count);
}

void output_put(Output *output, const Task *task, size_t size) {
    char *piece = task->scratch;
    if (output->gzip) {
        piece += size;
        size = gzip_compress(task->scratch, size, piece, task->fault);
    }
    if (task->fault->error.status || !task_begin_turn(task))
        return;
    if (is_stream(&output->target))
        put_in_stream(output, task, piece, size);
    else
        put_in_draft(output, task, piece, size);
}

sp_status output_close(Output *output, Fault *fault) {
    if (is_stream(&output->target))
        return close(output->fd) ? fault_from_errno(fault, "write") : fault->error.status;
    if (output->makes_headroom && ftruncate(output->fd, output->size))
        fault_from_errno(fault, "write");
    return draft_finish(&output->draft, &output->target, !fault->error.status, fault);
}
