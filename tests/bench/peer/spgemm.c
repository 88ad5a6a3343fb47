// cuSPARSE's SpGEMM. Each algorithm is tried, and the fastest is timed.
#include <math.h>

#include "proto/clock.h"
#include "tests/bench/csr.h"
#include "tests/bench/peer/device.h"
#include "tests/bench/samples.h"
#include "tests/support/host.h"
#include "tests/support/tools.h"

typedef struct Algorithm {
    const char *name;
    cusparseSpGEMMAlg_t id;
    float chunk_fraction;
} Algorithm;

static const Algorithm algorithms[] = {
    {"cuSPARSE ALG1", CUSPARSE_SPGEMM_ALG1, 0},
    {"cuSPARSE ALG2", CUSPARSE_SPGEMM_ALG2, 1},
    {"cuSPARSE ALG3 0.5", CUSPARSE_SPGEMM_ALG3, 0.5F},
    {"cuSPARSE ALG3 0.2", CUSPARSE_SPGEMM_ALG3, 0.2F},
};

typedef struct Workspace {
    void *memory;
    size_t bytes;
} Workspace;

typedef struct Product {
    DeviceCsr a, b, c;
    sp_host_matrix shape;                   // of C, with no entries
    _Alignas(16) uint8_t one[16], zero[16]; // each holds a value of C's type
    const Algorithm *algorithm;
    cusparseSpGEMMDescr_t plan;
    Workspace estimate, compute, memory_estimate;
} Product;

// The arguments with which every phase starts.
#define PHASE(p)                                                                           \
    device_cusparse(), CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, \
        (p)->one, (p)->a.descriptor, (p)->b.descriptor, (p)->zero, (p)->c.descriptor,      \
        device_type((p)->shape.type), (p)->algorithm->id, (p)->plan

// A failure only rules the algorithm out. Running short is common, and any other is worth a word.
static bool accepted(cusparseStatus_t status) {
    if (status == CUSPARSE_STATUS_SUCCESS)
        return true;
    if (status != CUSPARSE_STATUS_INSUFFICIENT_RESOURCES)
        warnx("an algorithm of cuSPARSE failed: %s", cusparseGetErrorString(status));
    cudaGetLastError();
    return false;
}

static bool reserve(Workspace *workspace) {
    return device_allocate(&workspace->memory, workspace->bytes);
}

static bool estimate_work(Product *p) {
    Workspace *space = &p->estimate;
    return accepted(cusparseSpGEMM_workEstimation(PHASE(p), &space->bytes, NULL)) &&
           reserve(space) &&
           accepted(cusparseSpGEMM_workEstimation(PHASE(p), &space->bytes, space->memory));
}

// Sets the size of the workspace for computing.
static bool estimate_memory(Product *p) {
    if (p->algorithm->id == CUSPARSE_SPGEMM_ALG1)
        return accepted(cusparseSpGEMM_compute(PHASE(p), &p->compute.bytes, NULL));
    Workspace *space = &p->memory_estimate;
    float chunk = p->algorithm->chunk_fraction;
    bool done =
        accepted(cusparseSpGEMM_estimateMemory(PHASE(p), chunk, &space->bytes, NULL, NULL)) &&
        reserve(space) &&
        accepted(cusparseSpGEMM_estimateMemory(PHASE(p), chunk, &space->bytes, space->memory,
                                               &p->compute.bytes));
    device_free(&space->memory);
    return done;
}

static bool copy_result(Product *p) {
    DeviceCsr *c = &p->c;
    sp_host_matrix size = p->shape;
    REQUIRE_CUSPARSE(cusparseSpMatGetSize(c->descriptor, &size.rows, &size.cols, &size.nnz));
    if (!device_allocate(&c->cols, csr_index_bytes(&size)) ||
        !device_allocate(&c->values, csr_value_bytes(&size)))
        return false;
    REQUIRE_CUSPARSE(cusparseCsrSetPointers(c->descriptor, c->offsets, c->cols, c->values));
    return accepted(cusparseSpGEMM_copy(PHASE(p)));
}

static bool multiply(Product *p) {
    if (!device_allocate(&p->c.offsets, csr_offset_bytes(&p->shape)))
        return false;
    device_csr_describe(&p->c, &p->shape);
    REQUIRE_CUSPARSE(cusparseSpGEMM_createDescr(&p->plan));
    return estimate_work(p) && estimate_memory(p) && reserve(&p->compute) &&
           accepted(cusparseSpGEMM_compute(PHASE(p), &p->compute.bytes, p->compute.memory)) &&
           copy_result(p);
}

static void release(Product *p) {
    device_free(&p->estimate.memory);
    device_free(&p->compute.memory);
    p->estimate.bytes = p->compute.bytes = p->memory_estimate.bytes = 0;
    if (p->plan)
        REQUIRE_CUSPARSE(cusparseSpGEMM_destroyDescr(p->plan));
    p->plan = NULL;
    device_csr_free(&p->c);
    REQUIRE_CUDA(cudaDeviceSynchronize());
}

// Gives infinity if the algorithm refuses. The result stays until the next run.
static double time_once(Product *p, const Algorithm *algorithm) {
    release(p);
    p->algorithm = algorithm;
    int64_t start = clock_ns();
    bool done = multiply(p);
    REQUIRE_CUDA(cudaDeviceSynchronize());
    return done ? ms_since(start) : INFINITY;
}

static const Algorithm *find_fastest(Product *p) {
    const Algorithm *fastest = NULL;
    double least = INFINITY;
    for (int i = 0; i < COUNT_OF(algorithms); i++) {
        // The first run loads kernels and grows the pool.
        double ms = time_once(p, &algorithms[i]);
        if (isfinite(ms))
            ms = fmin(ms, time_once(p, &algorithms[i]));
        if (ms < least) {
            least = ms;
            fastest = &algorithms[i];
        }
    }
    return fastest;
}

static Timing time_fastest(Product *p, int runs) {
    const Algorithm *fastest = find_fastest(p);
    if (!fastest) {
        warnx("every algorithm of cuSPARSE refuses this product");
        return (Timing){0};
    }
    Samples samples = {.runs = runs};
    while (samples_wanted(&samples)) {
        double ms = time_once(p, fastest);
        if (!isfinite(ms))
            errx(EXIT_FAILURE, "%s refuses a product that it has made before", fastest->name);
        samples_add(&samples, ms);
    }
    return (Timing){samples_median(&samples), fastest->name};
}

Timing peer_spgemm(const sp_host_matrix *a, const sp_host_matrix *b, int runs, sp_host_matrix *c) {
    Product product = {.shape = {.type = a->type, .rows = a->rows, .cols = b->cols}};
    value_put(product.one, a->type, 0, 1);
    product.a = device_csr_new(a);
    product.b = b == a ? product.a : device_csr_new(b);

    Timing timing = time_fastest(&product, runs);
    if (timing.method && c)
        *c = device_csr_read(&product.c, a->type);

    release(&product);
    device_csr_free(&product.a);
    if (b != a)
        device_csr_free(&product.b);
    device_trim();
    return timing;
}
