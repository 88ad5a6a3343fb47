// cuSPARSE's SpGEMM. Both products of a triple use the same algorithm.
#include "tests/bench/peer/contest.h"
#include "tests/bench/peer/device.h"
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

typedef struct Product {
    const DeviceCsr *a, *b;
    DeviceCsr c;
    Scalars scalars;
    const Algorithm *algorithm;
    cusparseSpGEMMDescr_t plan;
    Workspace estimate, compute, memory_estimate;
} Product;

typedef struct Job {
    const Factors *factors;
    DeviceCsr outer, a, b;
    Product products[2]; // A B, and outer (A B)
} Job;

// The arguments with which every phase starts.
#define PHASE(p)                                                                           \
    device_cusparse(), CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, \
        (p)->scalars.one, (p)->a->descriptor, (p)->b->descriptor, (p)->scalars.zero,       \
        (p)->c.descriptor, device_type((p)->c.shape.type), (p)->algorithm->id, (p)->plan

static bool estimate_work(Product *p) {
    Workspace *space = &p->estimate;
    return accepted(cusparseSpGEMM_workEstimation(PHASE(p), &space->bytes, NULL)) &&
           workspace_reserve(space) &&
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
        workspace_reserve(space) &&
        accepted(cusparseSpGEMM_estimateMemory(PHASE(p), chunk, &space->bytes, space->memory,
                                               &p->compute.bytes));
    workspace_free(space);
    return done;
}

static bool multiply(Product *p) {
    if (!device_csr_begin(&p->c, p->a->shape.type, p->a->shape.rows, p->b->shape.cols))
        return false;
    REQUIRE_CUSPARSE(cusparseSpGEMM_createDescr(&p->plan));
    return estimate_work(p) && estimate_memory(p) && workspace_reserve(&p->compute) &&
           accepted(cusparseSpGEMM_compute(PHASE(p), &p->compute.bytes, p->compute.memory)) &&
           device_csr_make_room(&p->c) && accepted(cusparseSpGEMM_copy(PHASE(p)));
}

static void release_run(Job *job) {
    for (Product *p = job->products; p < job->products + COUNT_OF(job->products); p++) {
        workspace_free(&p->estimate);
        workspace_free(&p->compute);
        if (p->plan)
            REQUIRE_CUSPARSE(cusparseSpGEMM_destroyDescr(p->plan));
        p->plan = NULL;
        device_csr_free(&p->c);
    }
    if (job->factors->b_from_a)
        device_csr_free(&job->b);
}

static const char *set_up(void *context, int method) {
    Job *job = context;
    release_run(job);
    job->products[0].algorithm = job->products[1].algorithm = &algorithms[method];
    return algorithms[method].name;
}

static bool call(void *context) {
    Job *job = context;
    if (job->factors->b_from_a) {
        if (!device_csr_transpose(&job->a, &job->b))
            return false;
        device_csr_describe(&job->b);
    }
    return multiply(&job->products[0]) && (!job->factors->outer || multiply(&job->products[1]));
}

Timing peer_spgemm(const Factors *factors, int runs, sp_host_matrix *result) {
    Job job = {.factors = factors, .a = device_csr_new(factors->a)};
    bool is_square = factors->b == factors->a;
    if (!is_square && !factors->b_from_a)
        job.b = device_csr_new(factors->b);
    if (factors->outer)
        job.outer = device_csr_new(factors->outer);
    Scalars scalars = device_scalars(factors->a->type);
    job.products[0] = (Product){.a = &job.a, .b = is_square ? &job.a : &job.b, .scalars = scalars};
    job.products[1] = (Product){.a = &job.outer, .b = &job.products[0].c, .scalars = scalars};

    Timing timing = contest_run(&(Contest){&job, COUNT_OF(algorithms), 1, set_up, call}, runs);
    if (timing.method && result)
        *result = device_csr_read(&job.products[factors->outer ? 1 : 0].c);

    release_run(&job);
    device_csr_free(&job.outer);
    device_csr_free(&job.a);
    device_csr_free(&job.b);
    device_trim();
    return timing;
}
