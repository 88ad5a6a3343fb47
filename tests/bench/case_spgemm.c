// A first product, A A or else A A.T: every run has fresh operands, so nothing cached can help it.
#include <inttypes.h>

#include "proto/clock.h"
#include "tests/bench/csr.h"
#include "tests/bench/input.h"
#include "tests/bench/samples.h"
#include "tests/bench/verify.h"
#include "tests/support/tools.h"

// Downloads the last run's result into `c`, if it is to be checked.
static void time_ours(const Bench *bench, const sp_host_matrix *a, const sp_host_matrix *b,
                      Row *row, sp_host_matrix *c) {
    Samples wall = {.runs = bench->runs}, server = {.runs = bench->runs};
    while (samples_wanted(&wall)) {
        sp_matrix left, right, product;
        require(bench, sp_upload(bench->db, a, NULL, &left));
        right = left;
        if (b != a)
            require(bench, sp_upload(bench->db, b, NULL, &right));

        sp_info info;
        sp_options options = {.kernel = bench->kernel, .info = &info};
        int64_t start = clock_ns();
        require(bench, sp_spgemm(bench->db, left, right, &options, &product));
        samples_add(&wall, ms_since(start));
        samples_add(&server, info.compute_ms);

        if (wall.count > 1 && info.nnz != row->entries)
            errx(EXIT_FAILURE, "%s: one run gave %" PRId64 " entries, and the next %" PRId64,
                 row->matrix, row->entries, info.nnz);
        row->entries = info.nnz;
        row->floor_bytes = csr_bytes(a) + (b != a ? csr_bytes(b) : 0) + info.bytes;
        if (bench->check && !samples_wanted(&wall))
            require(bench, sp_download(bench->db, product, c));
        require(bench, sp_release(bench->db, product));
        require(bench, sp_release(bench->db, left));
        if (b != a)
            require(bench, sp_release(bench->db, right));
    }
    row->ours_ms = samples_median(&wall);
    row->server_ms = samples_median(&server);
}

static void check(const sp_host_matrix *a, const sp_host_matrix *b, const sp_host_matrix *c,
                  const sp_host_matrix *peer, const char *name) {
    if (c->rows != a->rows || c->cols != b->cols || c->type != a->type)
        errx(EXIT_FAILURE, "%s: the product has the wrong shape or type", name);
    if (peer && peer->nnz != c->nnz)
        errx(EXIT_FAILURE, "%s: the product has %" PRId64 " entries, and the peer's %" PRId64, name,
             c->nnz, peer->nnz);
    int64_t wrong = peer ? verify_against_peer(a, c, peer) : verify_by_probe(a, b, c);
    if (wrong != ALL_RIGHT)
        errx(EXIT_FAILURE, "%s: row %" PRId64 " of the product %s", name, wrong,
             peer ? "differs from the peer's" : "is wrong");
}

void case_spgemm(const Bench *bench, const sp_host_matrix *a, Row *row) {
    sp_host_matrix transpose = {0}, ours = {0}, theirs = {0};
    const sp_host_matrix *b = a;
    if (a->rows != a->cols) {
        transpose = input_transpose(bench, a);
        b = &transpose;
    }
    time_ours(bench, a, b, row, &ours);
    if (bench->peer)
        row->peer = bench->peer->spgemm(a, b, bench->runs, bench->check ? &theirs : NULL);
    if (bench->check)
        check(a, b, &ours, row->peer.method ? &theirs : NULL, row->matrix);
    sp_host_free(&transpose);
    sp_host_free(&ours);
    sp_host_free(&theirs);
}
