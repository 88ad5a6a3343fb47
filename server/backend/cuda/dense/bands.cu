// The rows kernel on bands, where one read of a row of X serves up to four rows of A.
#include "server/backend/cuda/dense/rows.cuh"

void bands_multiply(Task *task, const Spmm *product, const RowShape *shape) {
    using namespace dense;
    with_value_type(product->y.values.type, [&](auto zero) {
        using T = decltype(zero);
        (shape->reach == ONE_PACK
             ? launch_rows<Form<T, PER_PACK<T>, 1, BAND>>
             : launch_rows<Form<T, PER_PACK<T>, 2, BAND>>)(task, *product, *shape, {});
    });
}
