// CSR to another format and back. Every run has a fresh upload, and goes back from a fresh result.
// The formats share that upload, since nothing that one of them caches is of use to another.
#include "tests/bench/csr.h"
#include "tests/bench/input.h"
#include "tests/bench/report.h"
#include "tests/bench/stopwatch.h"
#include "tests/bench/verify.h"
#include "tests/support/tools.h"

enum { TRIPS_MAX = 4 };
static const size_t RESULT_BYTES_MAX = 4000000000;

typedef struct Leg {
    Stopwatch watch;
    Row row;
} Leg;

static int plan_trips(const sp_host_matrix *a, RoundTrip trips[TRIPS_MAX]) {
    // Blocks of 3 where the counts allow that the matrix is made of them.
    int block = a->rows % 3 == 0 && a->nnz % 9 == 0 ? 3 : 2, count = 0;
    trips[count++] = (RoundTrip){.format = SP_CSC};
    trips[count++] = (RoundTrip){.format = SP_COO};
    if (csr_value_bytes(a) * block * block <= RESULT_BYTES_MAX)
        trips[count++] = (RoundTrip){.format = SP_BSR, .block = block};
    if ((size_t)(a->rows * a->cols) <= RESULT_BYTES_MAX / sp_type_size(a->type))
        trips[count++] = (RoundTrip){.format = SP_DENSE};
    return count;
}

static Leg leg_new(const Bench *bench, const Input *input, const RoundTrip *trip, int direction) {
    const char *other = sp_format_name(trip->format);
    Label form = trip->block ? label("%s%d", other, trip->block) : label("%s", other);
    return (Leg){.watch = stopwatch_new(bench),
                 .row = {.matrix = input->name,
                         .variant = direction == THERE ? label("csr to %s", form.text)
                                                       : label("%s to csr", form.text)}};
}

static sp_matrix time_leg(const Bench *bench, Leg *leg, sp_matrix source, sp_format format,
                          int block) {
    sp_options options = {.format = format, .block = block, .info = &leg->watch.info};
    sp_matrix result;
    stopwatch_start(&leg->watch);
    require(bench, sp_convert(bench->db, source, &options, &result));
    stopwatch_stop(&leg->watch);
    if (leg->watch.info.format != format || leg->watch.info.derived_count)
        errx(EXIT_FAILURE, "%s %s: the result has another format, or comes with a cached form",
             leg->row.matrix.text, leg->row.variant.text);
    return result;
}

// A result can reach gigabytes, so it stays on the server and its product with a vector comes back.
static void check(const Bench *bench, const sp_host_matrix *a, sp_matrix result, const Row *row) {
    sp_host_matrix x = input_dense(a->type, a->cols, 1, SP_ROW_ORDER), y;
    sp_matrix vector, product;
    require(bench, sp_upload(bench->db, &x, NULL, &vector));
    require(bench, sp_spmv(bench->db, result, vector, NULL, &product));
    require(bench, sp_download(bench->db, product, &y));
    require_right(verify_dense(a, &x, &y), row);
    require(bench, sp_release(bench->db, product));
    require(bench, sp_release(bench->db, vector));
    sp_host_free(&x);
    sp_host_free(&y);
}

static void time_trip(const Bench *bench, const sp_host_matrix *a, sp_matrix source,
                      const RoundTrip *trip, Leg legs[DIRECTIONS]) {
    sp_matrix results[DIRECTIONS];
    results[THERE] = time_leg(bench, &legs[THERE], source, trip->format, trip->block);
    results[BACK] = time_leg(bench, &legs[BACK], results[THERE], SP_CSR, 0);
    for (int i = 0; i < DIRECTIONS; i++) {
        if (!bench->no_check && !stopwatch_wants_more(&legs[i].watch))
            check(bench, a, results[i], &legs[i].row);
        require(bench, sp_release(bench->db, results[i]));
    }
}

static void report_trip(const Bench *bench, const sp_host_matrix *a, const RoundTrip *trip,
                        Leg legs[DIRECTIONS]) {
    const uint64_t csr[DIRECTIONS] = {csr_bytes(a), legs[BACK].watch.info.bytes};
    for (int i = 0; i < DIRECTIONS; i++) {
        Row *row = &legs[i].row;
        stopwatch_read(&legs[i].watch, row);
        row->peer = trip->timings[i];
        // CSR and COO share their columns and values.
        row->floor_bytes = trip->format == SP_COO ? csr_offset_bytes(a) + csr_index_bytes(a)
                                                  : csr[i] + legs[THERE].watch.info.bytes;
        report_row(bench, row);
    }
}

void case_convert(const Bench *bench, const Input *input) {
    RoundTrip trips[TRIPS_MAX];
    Leg legs[TRIPS_MAX][DIRECTIONS];
    int count = plan_trips(&input->a, trips);
    for (int t = 0; t < count; t++)
        for (int i = 0; i < DIRECTIONS; i++)
            legs[t][i] = leg_new(bench, input, &trips[t], i);

    while (stopwatch_wants_more(&legs[0][THERE].watch)) {
        sp_matrix source;
        require(bench, sp_upload(bench->db, &input->a, NULL, &source));
        for (int t = 0; t < count; t++)
            time_trip(bench, &input->a, source, &trips[t], legs[t]);
        require(bench, sp_release(bench->db, source));
    }
    if (bench->peer)
        bench->peer->convert(&input->a, trips, count, bench->runs);
    for (int t = 0; t < count; t++)
        report_trip(bench, &input->a, &trips[t], legs[t]);
}
