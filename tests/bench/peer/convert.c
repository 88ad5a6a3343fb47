// cuSPARSE's conversions. Each allocates its result and its workspace from the pool.
#include "tests/bench/csr.h"
#include "tests/bench/peer/contest.h"
#include "tests/bench/peer/device.h"
#include "tests/support/tools.h"

typedef struct Job Job;

typedef struct Method {
    sp_format format;
    int direction;
    const char *name;
    bool (*convert)(Job *job, const DeviceCsr *from, DeviceCsr *to);
} Method;

// Other formats borrow the arrays of CSR. COO has its rows in `offsets`, and shares the rest with
// its source. BSR counts its shape in blocks. Dense has only values, in row order.
struct Job {
    DeviceCsr source, results[DIRECTIONS];
    const RoundTrip *trip;
    int direction;
    const Method *methods, *method; // those for this format and direction, and the one on trial
    cusparseMatDescr_t general;
    cusparseDnMatDescr_t dense;
    Workspace space;
};

static bool transpose(Job *job, const DeviceCsr *from, DeviceCsr *to) {
    (void)job;
    return device_csr_transpose(from, to);
}

static bool to_coo(Job *job, const DeviceCsr *from, DeviceCsr *to) {
    const sp_host_matrix *shape = &job->source.shape;
    return device_allocate(&to->offsets, csr_index_bytes(shape)) &&
           accepted(cusparseXcsr2coo(device_cusparse(), from->offsets, (int)shape->nnz,
                                     (int)shape->rows, to->offsets, CUSPARSE_INDEX_BASE_ZERO));
}

static bool from_coo(Job *job, const DeviceCsr *from, DeviceCsr *to) {
    const sp_host_matrix *shape = &job->source.shape;
    return device_allocate(&to->offsets, csr_offset_bytes(shape)) &&
           accepted(cusparseXcoo2csr(device_cusparse(), from->offsets, (int)shape->nnz,
                                     (int)shape->rows, to->offsets, CUSPARSE_INDEX_BASE_ZERO));
}

// The routines for BSR have a letter for each type, and none for 16 bits.
#define BY_TYPE(type, routine, ...)                        \
    ((type) == SP_F32    ? cusparseS##routine(__VA_ARGS__) \
     : (type) == SP_F64  ? cusparseD##routine(__VA_ARGS__) \
     : (type) == SP_C64  ? cusparseC##routine(__VA_ARGS__) \
     : (type) == SP_C128 ? cusparseZ##routine(__VA_ARGS__) \
                         : CUSPARSE_STATUS_NOT_SUPPORTED)
#define SHAPE_OF(job, matrix)                                             \
    device_cusparse(), CUSPARSE_DIRECTION_ROW, (int)(matrix)->shape.rows, \
        (int)(matrix)->shape.cols, (job)->general
#define ARRAYS_OF(matrix) (matrix)->values, (matrix)->offsets, (matrix)->cols

static bool begin_bsr(const DeviceCsr *from, int block, DeviceCsr *to) {
    to->shape = (sp_host_matrix){.type = from->shape.type,
                                 .rows = (from->shape.rows + block - 1) / block,
                                 .cols = (from->shape.cols + block - 1) / block};
    return device_allocate(&to->offsets, csr_offset_bytes(&to->shape));
}

static bool allocate_blocks(DeviceCsr *bsr, int block, int count) {
    bsr->shape.nnz = count;
    return device_allocate(&bsr->cols, csr_index_bytes(&bsr->shape)) &&
           device_allocate(&bsr->values, csr_value_bytes(&bsr->shape) * block * block);
}

static bool to_bsr(Job *job, const DeviceCsr *from, DeviceCsr *to) {
    int block = job->trip->block, count = 0;
    return begin_bsr(from, block, to) &&
           accepted(cusparseXcsr2bsrNnz(SHAPE_OF(job, from), from->offsets, from->cols, block,
                                        job->general, to->offsets, &count)) &&
           allocate_blocks(to, block, count) &&
           accepted(BY_TYPE(from->shape.type, csr2bsr, SHAPE_OF(job, from), ARRAYS_OF(from), block,
                            job->general, ARRAYS_OF(to)));
}

static bool to_general_bsr(Job *job, const DeviceCsr *from, DeviceCsr *to) {
    int block = job->trip->block, count = 0, bytes = 0;
    sp_type type = from->shape.type;
    return accepted(BY_TYPE(type, csr2gebsr_bufferSize, SHAPE_OF(job, from), ARRAYS_OF(from), block,
                            block, &bytes)) &&
           bytes >= 0 && device_allocate(&job->space.memory, bytes) && begin_bsr(from, block, to) &&
           accepted(cusparseXcsr2gebsrNnz(SHAPE_OF(job, from), from->offsets, from->cols,
                                          job->general, to->offsets, block, block, &count,
                                          job->space.memory)) &&
           allocate_blocks(to, block, count) &&
           accepted(BY_TYPE(type, csr2gebsr, SHAPE_OF(job, from), ARRAYS_OF(from), job->general,
                            ARRAYS_OF(to), block, block, job->space.memory));
}

static bool from_bsr(Job *job, const DeviceCsr *from, DeviceCsr *to) {
    const sp_host_matrix *shape = &from->shape;
    int block = job->trip->block;
    return device_csr_allocate(to, shape->type, shape->rows * block, shape->cols * block,
                               shape->nnz * block * block) &&
           accepted(BY_TYPE(shape->type, bsr2csr, SHAPE_OF(job, from), ARRAYS_OF(from), block,
                            job->general, ARRAYS_OF(to)));
}

static bool describe_dense(Job *job, void *values) {
    const sp_host_matrix *shape = &job->source.shape;
    return accepted(cusparseCreateDnMat(&job->dense, shape->rows, shape->cols, shape->cols, values,
                                        device_type(shape->type), CUSPARSE_ORDER_ROW));
}

static bool to_dense(Job *job, const DeviceCsr *from, DeviceCsr *to) {
#define TO_DENSE device_cusparse(), from->descriptor, job->dense, CUSPARSE_SPARSETODENSE_ALG_DEFAULT
    return device_allocate(&to->values, dense_bytes(&from->shape)) &&
           describe_dense(job, to->values) &&
           accepted(cusparseSparseToDense_bufferSize(TO_DENSE, &job->space.bytes)) &&
           workspace_reserve(&job->space) &&
           accepted(cusparseSparseToDense(TO_DENSE, job->space.memory));
}

static bool from_dense(Job *job, const DeviceCsr *from, DeviceCsr *to) {
#define FROM_DENSE device_cusparse(), job->dense, to->descriptor, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT
    const sp_host_matrix *shape = &job->source.shape;
    return describe_dense(job, from->values) &&
           device_csr_begin(to, shape->type, shape->rows, shape->cols) &&
           accepted(cusparseDenseToSparse_bufferSize(FROM_DENSE, &job->space.bytes)) &&
           workspace_reserve(&job->space) &&
           accepted(cusparseDenseToSparse_analysis(FROM_DENSE, job->space.memory)) &&
           device_csr_make_room(to) &&
           accepted(cusparseDenseToSparse_convert(FROM_DENSE, job->space.memory));
}

// The methods for one conversion are neighbours.
static const Method methods[] = {
    {SP_CSC, THERE, "Csr2cscEx2", transpose},
    {SP_CSC, BACK, "Csr2cscEx2", transpose},
    {SP_COO, THERE, "csr2coo", to_coo},
    {SP_COO, BACK, "coo2csr", from_coo},
    {SP_BSR, THERE, "csr2bsr", to_bsr},
    {SP_BSR, THERE, "csr2gebsr", to_general_bsr},
    {SP_BSR, BACK, "bsr2csr", from_bsr},
    {SP_DENSE, THERE, "SparseToDense", to_dense},
    {SP_DENSE, BACK, "DenseToSparse", from_dense},
};

static void release_run(Job *job, int direction) {
    if (job->dense)
        REQUIRE_CUSPARSE(cusparseDestroyDnMat(job->dense));
    job->dense = NULL;
    workspace_free(&job->space);
    device_csr_free(&job->results[direction]);
}

static const char *set_up(void *context, int method) {
    Job *job = context;
    release_run(job, job->direction);
    job->method = &job->methods[method];
    return job->method->name;
}

static bool call(void *context) {
    Job *job = context;
    const DeviceCsr *from = job->direction == THERE ? &job->source : &job->results[THERE];
    return job->method->convert(job, from, &job->results[job->direction]);
}

static Timing time_direction(Job *job, int direction, int runs) {
    int count = 0;
    for (int i = COUNT_OF(methods) - 1; i >= 0; i--)
        if (methods[i].format == job->trip->format && methods[i].direction == direction) {
            job->methods = &methods[i];
            count++;
        }
    job->direction = direction;
    return contest_run(&(Contest){job, count, 1, set_up, call}, runs);
}

void peer_convert(const sp_host_matrix *matrix, RoundTrip *trips, int count, int runs) {
    Job job = {.source = device_csr_new(matrix)};
    REQUIRE_CUSPARSE(cusparseCreateMatDescr(&job.general));
    for (RoundTrip *trip = trips; trip < trips + count; trip++) {
        job.trip = trip;
        trip->timings[THERE] = time_direction(&job, THERE, runs);
        if (trip->timings[THERE].method)
            trip->timings[BACK] = time_direction(&job, BACK, runs);
        release_run(&job, THERE);
        release_run(&job, BACK);
    }
    REQUIRE_CUSPARSE(cusparseDestroyMatDescr(job.general));
    device_csr_free(&job.source);
    device_trim();
}
