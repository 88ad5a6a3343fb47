// cuSPARSE's SpMV and SpMM, preprocessed.
#include "tests/bench/csr.h"
#include "tests/bench/peer/contest.h"
#include "tests/bench/peer/device.h"
#include "tests/support/tools.h"

typedef struct Method {
    const char *name;
    int algorithm;
    sp_order x_order, y_order; // by default, the order that X was given in
} Method;

static const Method vector_methods[] = {
    {.name = "SpMV ALG1", .algorithm = CUSPARSE_SPMV_CSR_ALG1},
    {.name = "SpMV ALG2", .algorithm = CUSPARSE_SPMV_CSR_ALG2},
};

// The last cannot transpose.
static const Method matrix_methods[] = {
    {.name = "SpMM ALG1", .algorithm = CUSPARSE_SPMM_CSR_ALG1},
    {.name = "SpMM ALG2", .algorithm = CUSPARSE_SPMM_CSR_ALG2},
    {.name = "SpMM ALG3", .algorithm = CUSPARSE_SPMM_CSR_ALG3},
};

static const Method block_methods[] = {
    {"Blocked-ELL row", CUSPARSE_SPMM_BLOCKED_ELL_ALG1, SP_ROW_ORDER, SP_ROW_ORDER},
    {"Blocked-ELL col", CUSPARSE_SPMM_BLOCKED_ELL_ALG1, SP_COL_ORDER, SP_COL_ORDER},
    {"Blocked-ELL row to col", CUSPARSE_SPMM_BLOCKED_ELL_ALG1, SP_ROW_ORDER, SP_COL_ORDER},
    {"Blocked-ELL col to row", CUSPARSE_SPMM_BLOCKED_ELL_ALG1, SP_COL_ORDER, SP_ROW_ORDER},
};

typedef struct Dense {
    sp_host_matrix shape;
    void *values;
    cusparseDnVecDescr_t vector;
    cusparseDnMatDescr_t matrix;
} Dense;

typedef struct Job {
    const DenseProduct *product;
    const Method *methods, *method; // the second is the one that is set up
    DeviceCsr a;
    void *block_cols;
    Dense x, y;
    Scalars scalars;
    Workspace space;
} Job;

// The arguments with which every call starts.
#define OP(job) \
    ((job)->product->transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE)
#define OPERANDS(job, kind)                                                                     \
    (job)->scalars.one, (job)->a.descriptor, (job)->x.kind, (job)->scalars.zero, (job)->y.kind, \
        device_type(sum_type((job)->a.shape.type)), (job)->method->algorithm
#define SPMV(job) device_cusparse(), OP(job), OPERANDS(job, vector)
#define SPMM(job) \
    device_cusparse(), OP(job), CUSPARSE_OPERATION_NON_TRANSPOSE, OPERANDS(job, matrix)

static bool is_vector(const Job *job) {
    return job->methods == vector_methods;
}

static bool describe_dense(const Job *job, Dense *dense, sp_order order) {
    sp_host_matrix *shape = &dense->shape;
    shape->order = order ? order : job->product->x.order;
    cudaDataType type = device_type(shape->type);
    if (is_vector(job))
        return accepted(cusparseCreateDnVec(&dense->vector, shape->rows, dense->values, type));
    bool by_rows = shape->order == SP_ROW_ORDER;
    return accepted(cusparseCreateDnMat(&dense->matrix, shape->rows, shape->cols,
                                        by_rows ? shape->cols : shape->rows, dense->values, type,
                                        by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
}

// Where all rows are equally long, the values of CSR are those of Blocked-ELL.
static bool describe_sparse(Job *job) {
    const sp_host_matrix *shape = &job->a.shape;
    if (job->block_cols)
        return accepted(cusparseCreateBlockedEll(
            &job->a.descriptor, shape->rows, shape->cols, job->product->block,
            shape->nnz / shape->rows, job->block_cols, job->a.values, CUSPARSE_INDEX_32I,
            CUSPARSE_INDEX_BASE_ZERO, device_type(shape->type)));
    device_csr_describe(&job->a);
    return true;
}

static void forget_dense(Dense *dense) {
    if (dense->vector)
        REQUIRE_CUSPARSE(cusparseDestroyDnVec(dense->vector));
    if (dense->matrix)
        REQUIRE_CUSPARSE(cusparseDestroyDnMat(dense->matrix));
    dense->vector = NULL;
    dense->matrix = NULL;
}

// Preprocessing ties a descriptor to a workspace, so each method has new ones.
static void forget_method(Job *job) {
    if (job->a.descriptor)
        REQUIRE_CUSPARSE(cusparseDestroySpMat(job->a.descriptor));
    job->a.descriptor = NULL;
    forget_dense(&job->x);
    forget_dense(&job->y);
    workspace_free(&job->space);
}

static bool preprocess(Job *job) {
    Workspace *space = &job->space;
    if (!accepted(is_vector(job) ? cusparseSpMV_bufferSize(SPMV(job), &space->bytes)
                                 : cusparseSpMM_bufferSize(SPMM(job), &space->bytes)) ||
        !workspace_reserve(space))
        return false;
    // It is optional, so a method that declines it may still run. Blocked-ELL has none.
    if (!job->block_cols)
        accepted(is_vector(job) ? cusparseSpMV_preprocess(SPMV(job), space->memory)
                                : cusparseSpMM_preprocess(SPMM(job), space->memory));
    return true;
}

static const char *set_up(void *context, int index) {
    Job *job = context;
    const Method *method = &job->methods[index];
    if (job->method == method)
        return method->name;
    forget_method(job);
    job->method = method;
    if (!describe_sparse(job) || !describe_dense(job, &job->x, method->x_order) ||
        !describe_dense(job, &job->y, method->y_order) || !preprocess(job))
        job->method = NULL;
    return job->method ? method->name : NULL;
}

static bool call(void *context) {
    Job *job = context;
    return accepted(is_vector(job) ? cusparseSpMV(SPMV(job), job->space.memory)
                                   : cusparseSpMM(SPMM(job), job->space.memory));
}

static void *copy_block_cols(const sp_host_matrix *a, int block) {
    const int32_t *offsets = a->offsets, *cols = a->col_indices;
    int32_t *block_cols = allocate(a->nnz / block / block, sizeof *block_cols);
    size_t count = 0;
    for (int64_t row = 0; row < a->rows; row += block)
        for (int32_t k = offsets[row]; k < offsets[row + 1]; k += block)
            block_cols[count++] = cols[k] / block;
    void *copy = device_copy_of(block_cols, count * sizeof *block_cols);
    free(block_cols);
    return copy;
}

// Gives how many there are.
static int choose_methods(Job *job) {
    const DenseProduct *product = job->product;
    if (product->block) {
        job->block_cols = copy_block_cols(product->a, product->block);
        job->methods = block_methods;
        return COUNT_OF(block_methods);
    }
    job->methods = product->x.cols == 1 ? vector_methods : matrix_methods;
    return is_vector(job) ? COUNT_OF(vector_methods)
                          : COUNT_OF(matrix_methods) - product->transposed;
}

Timing peer_dense(DenseProduct *product, int runs, sp_host_matrix *result) {
    const sp_host_matrix *a = product->a, *x = &product->x;
    Job job = {.product = product,
               .a = device_csr_new(a),
               .x = {.shape = *x, .values = device_copy_of(x->values, dense_bytes(x))},
               .y = {.shape = *x},
               .scalars = device_scalars(sum_type(a->type))};
    job.y.shape.rows = product->transposed ? a->cols : a->rows;
    size_t y_bytes = dense_bytes(&job.y.shape);
    Timing timing = {0};
    if (device_allocate(&job.y.values, y_bytes)) {
        // In case beta = 0 does not keep a method from reading a NaN there.
        REQUIRE_CUDA(cudaMemsetAsync(job.y.values, 0, y_bytes, NULL));
        int count = choose_methods(&job);
        timing = contest_run(&(Contest){&job, count, CALLS_IN_A_RUN, set_up, call}, runs);
    }
    if (timing.method && result) {
        product->x.order = job.x.shape.order;
        *result = job.y.shape;
        result->values = host_copy_of(job.y.values, y_bytes);
    }

    forget_method(&job);
    device_csr_free(&job.a);
    device_free(&job.block_cols);
    device_free(&job.x.values);
    device_free(&job.y.values);
    device_trim();
    return timing;
}
