// Takes the pieces of a file from the tasks of a parallel loop, and puts them in order, gzipped if
// the name asks for it. A regular file is written as a draft, and anything else as a stream.
#ifndef FILES_OUTPUT_H
#define FILES_OUTPUT_H

#include "client_lib/files/draft.h"
#include "client_lib/files/parallel.h"

typedef struct Output {
    Target target;
    Draft draft;
    int fd; // the draft's, or the stream's
    bool gzip;
    bool makes_headroom;
    int64_t size; // of the pieces that have had their turn
} Output;

// Fails as output_open would. It opens no FIFO, whose reader would take that for an empty file.
sp_status output_check(const char *path, bool replace, Fault *fault);

// Unless this fails, call output_close.
sp_status output_open(Output *output, const char *path, bool replace, Fault *fault);

// The scratch that a task needs for pieces of up to `piece_bytes`.
size_t output_scratch_bytes(const Output *output, size_t piece_bytes);

// Writes the piece at the start of the task's scratch. It takes the task's turn.
void output_put(Output *output, const Task *task, size_t size);

// Keeps the file, unless `fault` holds a failure.
sp_status output_close(Output *output, Fault *fault);

#endif
