// Products with a dense factor: many requests in flight, beside as many calls of the peer in a row.
// X A is taken as the transpose of A.T X.T, which has the same bytes, everywhere but in the
// request.
#include <inttypes.h>

#include "proto/clock.h"
#include "tests/bench/csr.h"
#include "tests/bench/input.h"
#include "tests/bench/report.h"
#include "tests/bench/stopwatch.h"
#include "tests/bench/verify.h"
#include "tests/support/tools.h"

// What the server holds: op(A), and X as the request has it.
typedef struct Stored {
    sp_matrix a, x;
} Stored;

static sp_order other_order(sp_order order) {
    return order == SP_COL_ORDER ? SP_ROW_ORDER : SP_COL_ORDER;
}

// From the request's view of a dense matrix to everyone else's, or back.
static sp_host_matrix seen_from_side(const Bench *bench, sp_host_matrix dense) {
    if (!bench->sparse_on_right)
        return dense;
    int64_t rows = dense.rows;
    dense.rows = dense.cols;
    dense.cols = rows;
    dense.order = other_order(dense.order);
    return dense;
}

static uint64_t derived_bytes(const Bench *bench) {
    sp_server_info server;
    require(bench, sp_report(bench->db, &server));
    return server.memory_derived;
}

static sp_matrix upload_sparse(const Bench *bench, const DenseProduct *product, sp_format format,
                               Row *row) {
    sp_info info;
    sp_matrix a;
    sp_options options = {.format = format, .block = product->block, .info = &info};
    require(bench, sp_upload(bench->db, product->a, &options, &a));
    row->floor_bytes = info.bytes;
    return product->transposed ? sp_transposed(a) : a;
}

static void prepare(const Bench *bench, sp_matrix a, const sp_host_matrix *x, Row *row) {
    uint64_t before = derived_bytes(bench);
    int64_t start = clock_ns();
    require(bench, sp_prepare(bench->db, a, x->cols, x->order, NULL));
    row->prepare_ms = ms_since(start);
    uint64_t after = derived_bytes(bench);
    row->prepare_bytes = after > before ? after - before : 0;
}

static Stored store(const Bench *bench, const DenseProduct *product, sp_format format, Row *row) {
    Stored stored = {.a = upload_sparse(bench, product, format, row)};
    if (!bench->no_prepare) {
        // The first time loads kernels and grows the pool.
        prepare(bench, stored.a, &product->x, row);
        require(bench, sp_release(bench->db, stored.a));
        stored.a = upload_sparse(bench, product, format, row);
        prepare(bench, stored.a, &product->x, row);
    }
    sp_host_matrix x = seen_from_side(bench, product->x);
    require(bench, sp_upload(bench->db, &x, NULL, &stored.x));
    return stored;
}

static sp_matrix multiply(const Bench *bench, const Stored *stored, sp_info *info) {
    sp_options options = {.kernel = bench->kernel, .repeatable = bench->repeatable, .info = info};
    sp_matrix y;
    require(bench, bench->sparse_on_right
                       ? sp_multiply(bench->db, stored->x, sp_transposed(stored->a), &options, &y)
                       : sp_multiply(bench->db, stored->a, stored->x, &options, &y));
    return y;
}

// Gives one more result. That request is alone, so the server's time for it has no queue in it.
static sp_matrix time_in_flight(const Bench *bench, const Stored *stored, Row *row) {
    Stopwatch watch = stopwatch_new(bench);
    while (stopwatch_wants_more(&watch)) {
        stopwatch_start(&watch);
        require(bench, sp_pipeline_begin(bench->db));
        for (int i = 0; i < CALLS_IN_A_RUN; i++)
            require(bench, sp_release(bench->db, multiply(bench, stored, NULL)));
        require(bench, sp_pipeline_end(bench->db));
        stopwatch_stop(&watch);
    }
    sp_matrix y = multiply(bench, stored, &watch.info);
    stopwatch_read(&watch, row);
    row->ours_ms /= CALLS_IN_A_RUN;
    row->server_ms = watch.info.compute_ms;
    row->floor_bytes += watch.info.bytes;
    return y;
}

// `applied` is op(A), for the check.
static void time_ours(const Bench *bench, const DenseProduct *product,
                      const sp_host_matrix *applied, sp_format format, Row *row) {
    Stored stored = store(bench, product, format, row);
    sp_matrix result = time_in_flight(bench, &stored, row);
    row->floor_bytes += dense_bytes(&product->x);
    if (!bench->no_check) {
        sp_host_matrix y;
        require(bench, sp_download(bench->db, result, &y));
        y = seen_from_side(bench, y);
        require_right(verify_dense(applied, &product->x, &y), row);
        sp_host_free(&y);
    }
    require(bench, sp_release(bench->db, result));
    require(bench, sp_release(bench->db, stored.a));
    require(bench, sp_release(bench->db, stored.x));
}

// cuSPARSE has known faults, so one in its result does not end the run.
static Timing time_peer(const Bench *bench, DenseProduct product, const sp_host_matrix *applied) {
    if (!bench->peer)
        return (Timing){0};
    sp_host_matrix y = {0};
    Timing timing = bench->peer->dense(&product, bench->runs, bench->no_check ? NULL : &y);
    int64_t wrong = y.values ? verify_dense(applied, &product.x, &y) : ALL_RIGHT;
    if (wrong != ALL_RIGHT)
        warnx("row %" PRId64 " of the next result of %s is out of tolerance", wrong, timing.method);
    sp_host_free(&y);
    return timing;
}

void case_dense(const Bench *bench, const Input *input) {
    DenseProduct product = {.a = &input->a,
                            .transposed = bench->transposed != bench->sparse_on_right};
    sp_host_matrix transpose = {0};
    if (product.transposed && !bench->no_check)
        transpose = input_transpose(bench, product.a);
    const sp_host_matrix *applied = product.transposed ? &transpose : product.a;
    int64_t inner = product.transposed ? product.a->rows : product.a->cols;
    sp_order order = bench->sparse_on_right ? other_order(bench->order) : bench->order;

    for (int i = 0; i < bench->columns.count; i++) {
        int columns = bench->columns.items[i];
        product.x = input_dense(bench->type, inner, columns, order);
        Row row = {.matrix = input->name};
        if (bench->columns.count > 1 || columns > 1)
            row.variant = label("x%d", columns);
        time_ours(bench, &product, applied, SP_CSR, &row);
        row.peer = time_peer(bench, product, applied);
        report_row(bench, &row);
        sp_host_free(&product.x);
    }
    sp_host_free(&transpose);
}

static void compare_blocks(const Bench *bench, const sp_host_matrix *a, int block, int columns) {
    static const sp_format formats[] = {SP_BELL, SP_BSR};
    DenseProduct product = {
        .a = a, .block = block, .x = input_dense(bench->type, a->cols, columns, bench->order)};
    Timing peer = time_peer(bench, product, a);
    for (int i = 0; i < COUNT_OF(formats); i++) {
        Row row = {.matrix = label("block%d", block),
                   .variant = label("%s x%d", sp_format_name(formats[i]), columns),
                   .peer = peer};
        time_ours(bench, &product, a, formats[i], &row);
        report_row(bench, &row);
    }
    sp_host_free(&product.x);
}

void case_block(const Bench *bench, const Input *input) {
    (void)input;
    for (int i = 0; i < bench->blocks.count; i++) {
        sp_host_matrix a = input_blocks(bench, bench->blocks.items[i]);
        for (int j = 0; j < bench->columns.count; j++)
            compare_blocks(bench, &a, bench->blocks.items[i], bench->columns.items[j]);
        sp_host_free(&a);
    }
}
