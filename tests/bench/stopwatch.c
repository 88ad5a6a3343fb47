#include "tests/bench/stopwatch.h"

#include "proto/clock.h"

Stopwatch stopwatch_new(const Bench *bench) {
    return (Stopwatch){.wall.runs = bench->runs, .server.runs = bench->runs};
}

bool stopwatch_wants_more(const Stopwatch *watch) {
    return samples_wanted(&watch->wall);
}

void stopwatch_start(Stopwatch *watch) {
    watch->start_ns = clock_ns();
}

void stopwatch_stop(Stopwatch *watch) {
    samples_add(&watch->wall, ms_since(watch->start_ns));
    samples_add(&watch->server, watch->info.compute_ms);
}

void stopwatch_read(Stopwatch *watch, Row *row) {
    row->ours_ms = samples_median(&watch->wall);
    row->server_ms = samples_median(&watch->server);
    row->entries = watch->info.nnz;
    row->kernel = label("%s", watch->info.kernel);
}
