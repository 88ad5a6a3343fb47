// cuSPARSE's SpGEMMreuse. The pattern is fixed once, untimed, and the values are computed again.
#include "tests/bench/csr.h"
#include "tests/bench/peer/contest.h"
#include "tests/bench/peer/device.h"
#include "tests/support/tools.h"

typedef struct Job {
    DeviceCsr a, b, c;
    Scalars scalars;
    cusparseSpGEMMDescr_t plan;
    Workspace spaces[5]; // numbered from 1 in cuSPARSE's manual; computing needs the last two
    bool planned;
} Job;

#define PLAIN_FACTORS \
    device_cusparse(), CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE
#define PHASE(job)                                                                \
    PLAIN_FACTORS, (job)->a.descriptor, (job)->b.descriptor, (job)->c.descriptor, \
        CUSPARSE_SPGEMM_DEFAULT, (job)->plan
#define SPACE(job, i) &(job)->spaces[i].bytes, (job)->spaces[i].memory

// Each phase is called twice: without its workspaces, it gives their sizes.
static bool estimate_work(Job *job) {
    return accepted(cusparseSpGEMMreuse_workEstimation(PHASE(job), SPACE(job, 0)));
}

static bool count_entries(Job *job) {
    return accepted(
        cusparseSpGEMMreuse_nnz(PHASE(job), SPACE(job, 1), SPACE(job, 2), SPACE(job, 3)));
}

static bool copy_pattern(Job *job) {
    return accepted(cusparseSpGEMMreuse_copy(PHASE(job), SPACE(job, 4)));
}

static bool run_phase(Job *job, bool (*phase)(Job *), int first_space, int last_space) {
    bool done = phase(job);
    for (int i = first_space; done && i <= last_space; i++)
        done = workspace_reserve(&job->spaces[i]);
    return done && phase(job);
}

static bool plan(Job *job) {
    DeviceCsr *c = &job->c;
    if (!device_csr_begin(c, job->a.shape.type, job->a.shape.rows, job->b.shape.cols) ||
        !run_phase(job, estimate_work, 0, 0) || !run_phase(job, count_entries, 1, 3))
        return false;
    workspace_free(&job->spaces[0]);
    workspace_free(&job->spaces[1]);
    if (!device_csr_make_room(c))
        return false;
    REQUIRE_CUDA(cudaMemsetAsync(c->values, 0, csr_value_bytes(&c->shape), NULL));
    return run_phase(job, copy_pattern, 4, 4);
}

static const char *set_up(void *context, int method) {
    (void)method;
    Job *job = context;
    job->planned = job->planned || plan(job);
    return job->planned ? "SpGEMMreuse" : NULL;
}

static bool call(void *context) {
    Job *job = context;
    return accepted(cusparseSpGEMMreuse_compute(
        PLAIN_FACTORS, job->scalars.one, job->a.descriptor, job->b.descriptor, job->scalars.zero,
        job->c.descriptor, device_type(job->c.shape.type), CUSPARSE_SPGEMM_DEFAULT, job->plan));
}

Timing peer_spgemm_reuse(const sp_host_matrix *a, const sp_host_matrix *b, int runs) {
    Job job = {.a = device_csr_new(a), .scalars = device_scalars(a->type)};
    job.b = b == a ? job.a : device_csr_new(b);
    REQUIRE_CUSPARSE(cusparseSpGEMM_createDescr(&job.plan));

    Timing timing = contest_run(&(Contest){&job, 1, 1, set_up, call}, runs);

    REQUIRE_CUSPARSE(cusparseSpGEMM_destroyDescr(job.plan));
    for (int i = 0; i < COUNT_OF(job.spaces); i++)
        workspace_free(&job.spaces[i]);
    device_csr_free(&job.a);
    if (b != a)
        device_csr_free(&job.b);
    device_csr_free(&job.c);
    device_trim();
    return timing;
}
