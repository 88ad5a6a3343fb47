// The rows kernel on CSR, in each type and reach.
#include "server/backend/cuda/dense/rows.cuh"

void rows_multiply(Task *task, const Spmm *product, const RowShape *shape, const LongRows *rows) {
    using namespace dense;
    with_value_type(product->y.values.type, [&](auto zero) {
        using T = decltype(zero);
        auto launcher = launch_rows<Form<T, 1, 1>>;
        if (product->a.indices.wide)
            launcher = launch_rows<Form<T, 1, 1, 1, uint64_t>>;
        else if (shape->reach == FOUR_ELEMENTS)
            launcher = launch_rows<Form<T, 1, 4>>;
        else if (shape->reach == ONE_PACK)
            launcher = launch_rows<Form<T, PER_PACK<T>, 1>>;
        else if (shape->reach == TWO_PACKS)
            launcher = launch_rows<Form<T, PER_PACK<T>, 2>>;
        else if constexpr (sizeof(Sum<T>) == sizeof(float))
            if (shape->reach == EIGHT_ELEMENTS)
                launcher = launch_rows<Form<T, 1, 8>>;
        launcher(task, *product, *shape, *rows);
    });
}
