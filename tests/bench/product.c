#include "tests/bench/product.h"

#include <inttypes.h>

#include "tests/bench/csr.h"
#include "tests/bench/input.h"
#include "tests/bench/stopwatch.h"
#include "tests/bench/verify.h"
#include "tests/support/tools.h"

enum { A, B, OUTER, MASK, ROLES };

// What must be sent for each role, if anything, and what the server holds for it.
typedef struct Operands {
    const sp_host_matrix *hosts[ROLES];
    sp_matrix stored[ROLES];
} Operands;

Factors product_factors(const Bench *bench, const Input *input, sp_host_matrix *transpose) {
    const sp_host_matrix *a = &input->a;
    if (input->b.format)
        return (Factors){.a = a, .b = &input->b};
    if (a->rows == a->cols && !bench->aat)
        return (Factors){.a = a, .b = a};
    *transpose = input_transpose(bench, a);
    return (Factors){.a = a, .b = transpose, .b_from_a = bench->aat};
}

static Operands operands_of(const Product *product) {
    const Factors *factors = &product->factors;
    bool b_is_sent = factors->b != factors->a && !factors->b_from_a;
    return (Operands){
        .hosts = {factors->a, b_is_sent ? factors->b : NULL, factors->outer, product->mask}};
}

static Operands operands_send(const Bench *bench, const Product *product, const Operands *known) {
    Operands operands = operands_of(product);
    for (int i = 0; i < ROLES; i++) {
        const sp_host_matrix *host = operands.hosts[i];
        if (host)
            require(bench, known ? sp_with_values(bench->db, known->stored[i], host->values,
                                                  host->type, host->nnz, NULL, &operands.stored[i])
                                 : sp_upload(bench->db, host, NULL, &operands.stored[i]));
    }
    return operands;
}

static void operands_release(const Bench *bench, const Operands *operands) {
    for (int i = 0; i < ROLES; i++)
        if (operands->hosts[i])
            require(bench, sp_release(bench->db, operands->stored[i]));
}

static uint64_t operands_bytes(const Operands *operands) {
    uint64_t bytes = 0;
    for (int i = 0; i < ROLES; i++) {
        const sp_host_matrix *host = operands->hosts[i];
        if (host)
            bytes += csr_bytes(host) - (i == MASK ? csr_value_bytes(host) : 0);
    }
    return bytes;
}

// Gives the results: that of A B, and then that with the outer factor if there is one.
static int multiply(const Bench *bench, const Product *product, const Operands *operands,
                    sp_info *info, sp_matrix results[2]) {
    const sp_matrix *stored = operands->stored;
    sp_matrix b = operands->hosts[B]          ? stored[B]
                  : product->factors.b_from_a ? sp_transposed(stored[A])
                                              : stored[A];
    sp_options options = product->filters;
    options.mask = stored[MASK];
    options.kernel = bench->kernel;
    options.repeatable = bench->repeatable;
    options.info = info;
    require(bench, sp_spgemm(bench->db, stored[A], b, &options, &results[0]));
    if (!operands->hosts[OUTER])
        return 1;
    double inner_ms = info->compute_ms;
    require(bench, sp_spgemm(bench->db, stored[OUTER], results[0], &options, &results[1]));
    info->compute_ms += inner_ms;
    return 2;
}

static void release_results(const Bench *bench, const sp_matrix *results, int count) {
    for (int i = 0; i < count; i++)
        require(bench, sp_release(bench->db, results[i]));
}

// The earlier product has other values, so that the check would notice if they were kept.
static Operands introduce_patterns(const Bench *bench, const Product *product) {
    Operands operands = operands_of(product);
    for (int i = 0; i < ROLES; i++)
        if (operands.hosts[i]) {
            sp_host_matrix earlier = *operands.hosts[i];
            earlier.values = input_values(earlier.type, earlier.nnz, SEED_EARLIER);
            require(bench, sp_upload(bench->db, &earlier, NULL, &operands.stored[i]));
            free((void *)earlier.values);
        }
    sp_info info;
    sp_matrix results[2];
    release_results(bench, results, multiply(bench, product, &operands, &info, results));
    return operands;
}

static void time_once(const Bench *bench, Product *product, const Operands *known,
                      Stopwatch *watch) {
    Operands operands = operands_send(bench, product, known);
    sp_matrix results[2];
    stopwatch_start(watch);
    int count = multiply(bench, product, &operands, &watch->info, results);
    stopwatch_stop(watch);
    if (!stopwatch_wants_more(watch) && (product->wants_result || !bench->no_check)) {
        require(bench, sp_download(bench->db, results[count - 1], &product->result));
        if (count > 1)
            require(bench, sp_download(bench->db, results[0], &product->inner));
    }
    release_results(bench, results, count);
    operands_release(bench, &operands);
}

static void check_shape(const Product *product, const sp_info *info, const Row *row) {
    const Factors *factors = &product->factors;
    const sp_host_matrix *left = factors->outer ? factors->outer : factors->a;
    if (info->rows != left->rows || info->cols != factors->b->cols || info->type != left->type)
        errx(EXIT_FAILURE, "%s: the product has the wrong shape or type", row->matrix.text);
}

void product_time(const Bench *bench, Product *product, Row *row) {
    Operands known = product->known_patterns ? introduce_patterns(bench, product) : (Operands){0};
    Stopwatch watch = stopwatch_new(bench);
    for (int run = 0; stopwatch_wants_more(&watch); run++) {
        int64_t entries = watch.info.nnz;
        time_once(bench, product, product->known_patterns ? &known : NULL, &watch);
        // Rounding decides what is on the edge of `min`.
        if (run > 0 && watch.info.nnz != entries && !product->filters.min)
            errx(EXIT_FAILURE, "%s: one run gave %" PRId64 " entries, and the next %" PRId64,
                 row->matrix.text, entries, watch.info.nnz);
    }
    operands_release(bench, &known);
    check_shape(product, &watch.info, row);
    if (!product->known_patterns && strcmp(watch.info.kernel, "reuse") == 0)
        errx(EXIT_FAILURE, "%s: a first product used a cached plan", row->matrix.text);
    stopwatch_read(&watch, row);
    Operands operands = operands_of(product);
    row->floor_bytes = operands_bytes(&operands) + watch.info.bytes;
}

void product_check(const Product *product, const sp_host_matrix *peer, const Row *row) {
    const sp_host_matrix *a = product->factors.a, *b = product->factors.b, *c = &product->result;
    if (product->factors.outer) {
        require_right(verify_by_probe(a, b, &product->inner), row);
        a = product->factors.outer;
        b = &product->inner;
    }
    if (peer && peer->nnz != c->nnz)
        errx(EXIT_FAILURE, "%s: the product has %" PRId64 " entries, and the peer's %" PRId64,
             row->matrix.text, c->nnz, peer->nnz);
    require_right(peer ? verify_against_peer(a, c, peer) : verify_by_probe(a, b, c), row);
}

void product_free(Product *product) {
    sp_host_free(&product->result);
    sp_host_free(&product->inner);
}
