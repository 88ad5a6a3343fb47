// Chooses the kernel for a block product.
#include "server/backend/cuda/blocks/product.cuh"

namespace blocks {
namespace {

Product describe(const BlockProduct &given) {
    const Blocks &a = given.a;
    Product product = {};
    product.rows = a.rows;
    product.inner = a.cols;
    product.cols = given.x.cols;
    product.side = int(a.side);
    product.block_rows = divide_up(a.rows, product.side);
    product.indices = static_cast<const int *>(a.indices.data);
    product.a = static_cast<const Bits *>(a.values.data);
    product.x = static_cast<const Bits *>(given.x.values.data);
    product.addend = static_cast<const Bits *>(given.scaling.addend.data);
    product.y = static_cast<Bits *>(given.y.values.data);
    product.alpha = float(given.scaling.alpha.re);
    product.beta = float(given.scaling.beta.re);
    // With alpha = 0 no factor is read: A stays a Blocked-ELL matrix without slots.
    if (!number_is_zero(given.scaling.alpha)) {
        product.offsets = static_cast<const int *>(a.offsets.data);
        product.slots = product.offsets ? 0 : int(a.count / product.block_rows);
    }
    return product;
}

template <typename T> void multiply(Task *task, const Product &product) {
    multiply_portably<T>(task, product);
}

} // namespace
} // namespace blocks

Kernel cuda_block_product(Task *task, const BlockProduct *product) {
    if (product->y.values.type == SP_F16)
        blocks::multiply<__half>(task, blocks::describe(*product));
    else
        blocks::multiply<__nv_bfloat16>(task, blocks::describe(*product));
    return KERNEL_TENSOR;
}
