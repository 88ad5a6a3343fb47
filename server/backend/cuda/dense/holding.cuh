// How the layouts for one vector hold values, and read them.
#pragma once

#include "server/backend/cuda/dense/numbers.cuh"

namespace dense {

// Stands for the held type where all entries have one value.
struct Constant {};

template <typename Held> constexpr bool IS_CONSTANT = std::is_same_v<Held, Constant>;

template <typename T> struct Single { using Type = T; };
template <> struct Single<double> { using Type = float; };
template <> struct Single<Complex<double>> { using Type = Complex<float>; };

// Calls `call` with zeros of the matrix's type and of the held type.
template <typename Call> void with_held_type(sp_type type, Holding holding, Call call) {
    with_value_type(type, [&](auto zero) {
        if (holding == HOLDS_CONSTANT)
            call(zero, Constant{});
        else if (holding == HOLDS_SINGLES)
            call(zero, typename Single<decltype(zero)>::Type{});
        else
            call(zero, zero);
    });
}

template <typename T, typename Held> DEVICE Sum<T> held_value(Held held, const T *first_value) {
    if constexpr (IS_CONSTANT<Held>)
        return as<Sum<T>>(load(first_value));
    else
        return as<Sum<T>>(held);
}

// Reads a layout past L1, which is left to x. A large one is also the first to leave L2.
class Streaming {
    uint64_t policy;

    DEVICE uint4 read(const uint4 *from) const {
        uint4 word;
        asm volatile("ld.global.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
                     : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
                     : "l"(from), "l"(policy));
        return word;
    }

  public:
    DEVICE explicit Streaming(uint64_t bytes) {
        constexpr uint64_t STAYS_IN_CACHE = 16 << 20;
        uint64_t normal, first;
        asm("createpolicy.fractional.L2::evict_normal.b64 %0, 1.0;" : "=l"(normal));
        asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(first));
        policy = bytes <= STAYS_IN_CACHE ? normal : first;
    }

    template <typename P> DEVICE P pack(const void *array, size_t place) const {
        return read_words(static_cast<const P *>(array) + place,
                          [this](const uint4 *word) { return read(word); });
    }
};

} // namespace dense
