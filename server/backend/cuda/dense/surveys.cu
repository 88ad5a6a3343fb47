// Surveys of values: the fewest bits that hold them exactly, and whether all are finite.
#include "server/backend/cuda/dense/numbers.cuh"

namespace dense {
namespace {

constexpr unsigned THREADS = 256, BLOCKS = 1024;

struct Survey {
    unsigned values_differ, needs_doubles;
};

// Layouts multiply the constant by 0 where there is no entry, so it must be finite.
__global__ void survey_values(Values values, int64_t count, Survey *survey) {
    Number first = value_get(values, 0);
    bool differ = !isfinite(first.re) || !isfinite(first.im), needs_doubles = false;
    for (int64_t k = blockIdx.x * THREADS + threadIdx.x; k < count; k += gridDim.x * THREADS) {
        Number value = value_get(values, k);
        differ |= value.re != first.re || value.im != first.im;
        needs_doubles |= float(value.re) != value.re || float(value.im) != value.im;
        if (differ && needs_doubles)
            break;
    }
    if (__syncthreads_or(differ) && threadIdx.x == 0)
        survey->values_differ = 1;
    if (__syncthreads_or(needs_doubles) && threadIdx.x == 0)
        survey->needs_doubles = 1;
}

__global__ void find_infinite(Values values, int64_t count, unsigned *found) {
    for (int64_t k = blockIdx.x * THREADS + threadIdx.x; k < count; k += gridDim.x * THREADS)
        if (Number value = value_get(values, k); !isfinite(value.re) || !isfinite(value.im))
            *found = 1;
}

} // namespace
} // namespace dense

bool all_finite(Task *task, Values values, int64_t count) {
    using namespace dense;
    launch(task, find_infinite, {BLOCKS, THREADS}, values, count, tally_as<unsigned>(task));
    return !read_tally<unsigned>(task);
}

Holding holding_for(Task *task, const Csr *a) {
    using namespace dense;
    launch(task, survey_values, {BLOCKS, THREADS}, a->values, a->nnz, tally_as<Survey>(task));
    Survey survey = read_tally<Survey>(task);
    return !survey.values_differ                                     ? HOLDS_CONSTANT
           : type_is_double(a->values.type) && !survey.needs_doubles ? HOLDS_SINGLES
                                                                     : HOLDS_FULL;
}
