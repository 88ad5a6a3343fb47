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
    product.blocks = a.count;
    product.indices = static_cast<const int *>(a.indices.data);
    product.a = static_cast<const Bits *>(a.values.data);
    product.x = static_cast<const Bits *>(given.x.values.data);
    product.addend = static_cast<const Bits *>(given.scaling.addend.data);
    product.y = static_cast<Bits *>(given.y.values.data);
    product.alpha = float(given.scaling.alpha.re);
    product.beta = float(given.scaling.beta.re);
    product.offsets = static_cast<const int *>(a.offsets.data);
    product.slots = product.offsets ? 0 : int(a.count / product.block_rows);
    product.a_pitch = product.offsets ? a.side : product.slots * a.side;
    product.a_slot_stride = product.offsets ? a.side * a.side : a.side;
    return product;
}

template <typename T> Offer offer_of(Task *task, const Product &product, Kernel kernel) {
    return kernel == KERNEL_TENSOR_GATHER  ? gather_offer<T>(task, product)
           : kernel == KERNEL_TENSOR_SWEEP ? sweep_offer<T>(task, product)
                                           : Offer{multiply_portably<T>};
}

template <typename T> Kernel quickest_kernel(Task *task, const Product &product) {
    Offer gather = gather_offer<T>(task, product), sweep = sweep_offer<T>(task, product);
    return sweep.clocks < gather.clocks ? KERNEL_TENSOR_SWEEP
           : gather.multiply            ? KERNEL_TENSOR_GATHER
                                        : KERNEL_TENSOR;
}

template <typename T> Kernel multiply(Task *task, const Product &product, Kernel forced) {
    Kernel kernel = forced ? forced : quickest_kernel<T>(task, product);
    if (Offer offer = offer_of<T>(task, product, kernel); offer.multiply)
        offer.multiply(task, product);
    else
        error_set(task->error, SP_ERROR_INVALID,
                  "the kernel %s does not apply: it needs a Hopper GPU, a multiple of %d columns, "
                  "and stored blocks whose side is %s",
                  kernel_name(kernel), CORE,
                  kernel == KERNEL_TENSOR_SWEEP ? "16 or 32" : "a multiple of 16");
    return kernel;
}

} // namespace
} // namespace blocks

Kernel cuda_block_product(Task *task, const BlockProduct *given) {
    blocks::Product product = blocks::describe(*given);
    return given->y.values.type == SP_F16
               ? blocks::multiply<__half>(task, product, given->forced)
               : blocks::multiply<__nv_bfloat16>(task, product, given->forced);
}
