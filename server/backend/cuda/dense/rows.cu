// The rows kernel in each type and reach. With 64-bit indices it reads single elements.
#include "server/backend/cuda/dense/rows.cuh"

void rows_multiply(Task *task, const Spmm *product, const RowShape *shape, const LongRows *rows) {
    using namespace dense;
    with_value_type(product->y.values.type, [&](auto zero) {
        using T = decltype(zero);
        (product->a.indices.wide         ? launch_rows<T, uint64_t, 1, 1>
         : shape->reach == ONE_ELEMENT   ? launch_rows<T, uint32_t, 1, 1>
         : shape->reach == FOUR_ELEMENTS ? launch_rows<T, uint32_t, 1, 4>
         : shape->reach == ONE_PACK
             ? launch_rows<T, uint32_t, PER_PACK<T>, 1>
             : launch_rows<T, uint32_t, PER_PACK<T>, 2>)(task, *product, *shape, *rows);
    });
}
