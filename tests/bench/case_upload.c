// An upload of sorted CSR from ordinary memory, until the server has checked and stored it.
#include <string.h>

#include "proto/clock.h"
#include "tests/bench/bench.h"
#include "tests/bench/csr.h"
#include "tests/bench/samples.h"
#include "tests/support/tools.h"

static bool same_bytes(const void *a, const void *b, size_t bytes) {
    return bytes == 0 || memcmp(a, b, bytes) == 0;
}

static void check(const Bench *bench, sp_matrix stored, const sp_host_matrix *sent,
                  const char *name) {
    sp_host_matrix back;
    require(bench, sp_download(bench->db, stored, &back));
    if (back.rows != sent->rows || back.cols != sent->cols || back.nnz != sent->nnz ||
        back.type != sent->type ||
        !same_bytes(back.offsets, sent->offsets, csr_offset_bytes(sent)) ||
        !same_bytes(back.col_indices, sent->col_indices, csr_index_bytes(sent)) ||
        !same_bytes(back.values, sent->values, csr_value_bytes(sent)))
        errx(EXIT_FAILURE, "%s: the matrix came back changed", name);
    sp_host_free(&back);
}

void case_upload(const Bench *bench, const sp_host_matrix *matrix, Row *row) {
    Samples wall = {.runs = bench->runs}, server = {.runs = bench->runs};
    while (samples_wanted(&wall)) {
        sp_matrix stored;
        sp_info info;
        int64_t start = clock_ns();
        require(bench, sp_upload(bench->db, matrix, &(sp_options){.info = &info}, &stored));
        samples_add(&wall, ms_since(start));
        samples_add(&server, info.compute_ms);
        if (bench->check && !samples_wanted(&wall))
            check(bench, stored, matrix, row->matrix);
        require(bench, sp_release(bench->db, stored));
    }
    row->entries = matrix->nnz;
    row->ours_ms = samples_median(&wall);
    row->server_ms = samples_median(&server);
    if (bench->peer)
        row->peer = bench->peer->upload(matrix, bench->runs);
}
