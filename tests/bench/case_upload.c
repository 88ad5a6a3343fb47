// An upload of sorted CSR from ordinary memory, until the server has checked and stored it.
#include <string.h>

#include "tests/bench/csr.h"
#include "tests/bench/report.h"
#include "tests/bench/stopwatch.h"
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

void case_upload(const Bench *bench, const Input *input) {
    Stopwatch watch = stopwatch_new(bench);
    while (stopwatch_wants_more(&watch)) {
        sp_matrix stored;
        stopwatch_start(&watch);
        require(bench,
                sp_upload(bench->db, &input->a, &(sp_options){.info = &watch.info}, &stored));
        stopwatch_stop(&watch);
        if (!bench->no_check && !stopwatch_wants_more(&watch))
            check(bench, stored, &input->a, input->name.text);
        require(bench, sp_release(bench->db, stored));
    }
    Row row = {.matrix = input->name};
    stopwatch_read(&watch, &row);
    if (bench->peer)
        row.peer = bench->peer->upload(&input->a, bench->runs);
    report_row(bench, &row);
}
