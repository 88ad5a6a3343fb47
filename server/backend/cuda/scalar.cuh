// Arithmetic that kernels write once for real and complex values.
#pragma once

#include <type_traits>

#include "server/backend/cuda/warp.cuh"

template <typename Real> struct alignas(2 * sizeof(Real)) Complex {
    Real re, im;

    friend DEVICE Complex operator+(Complex a, Complex b) {
        return {a.re + b.re, a.im + b.im};
    }
    friend DEVICE Complex operator*(Complex a, Complex b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
};

template <typename Real> DEVICE Complex<Real> from_lane(Complex<Real> value, unsigned lane) {
    return {from_lane(value.re, lane), from_lane(value.im, lane)};
}

template <typename Real> DEVICE Real real_part(Real value) {
    return value;
}

template <typename Real> DEVICE Real real_part(Complex<Real> value) {
    return value.re;
}

// A product that is never fused with a sum, so that it has the same bits in every kernel.
DEVICE float rounded_product(float a, float b) {
    return __fmul_rn(a, b);
}

DEVICE double rounded_product(double a, double b) {
    return __dmul_rn(a, b);
}

template <typename Real> DEVICE Complex<Real> rounded_product(Complex<Real> a, Complex<Real> b) {
    return {fma(a.re, b.re, -rounded_product(a.im, b.im)),
            fma(a.re, b.im, rounded_product(a.im, b.re))};
}

// The built-in type that moves a value in one instruction.
template <typename T> struct Packed { using Type = T; };
template <> struct Packed<Complex<float>> { using Type = float2; };
template <> struct Packed<Complex<double>> { using Type = double2; };

// An operand's values, conjugated as they are read if it asks for that.
template <typename T> struct Factor {
    const T *values;
    bool conjugate;

    DEVICE T operator[](size_t i) const {
        auto packed = __ldg(reinterpret_cast<const typename Packed<T>::Type *>(values) + i);
        if constexpr (std::is_same_v<decltype(packed), T>)
            return packed;
        else
            return {packed.x, conjugate ? -packed.y : packed.y};
    }
};

// For results, which are written once and should not push the operands out of the cache.
template <typename T> DEVICE void store_streaming(T *to, T value) {
    using Type = typename Packed<T>::Type;
    if constexpr (std::is_same_v<Type, T>)
        __stcs(to, value);
    else
        __stcs(reinterpret_cast<Type *>(to), Type{value.re, value.im});
}

DEVICE void add_atomically(double *sum, double term) {
    atomicAdd(sum, term);
}

// In global memory the hardware's f32 add flushes subnormals to zero. That cannot show beside a
// term of ordinary size, and the rare tiny one takes the slow way.
DEVICE void add_atomically(float *sum, float term) {
    if (!(fabsf(term) < 0x1p-100f) || __isShared(sum)) {
        atomicAdd(sum, term);
        return;
    }
    unsigned *bits = reinterpret_cast<unsigned *>(sum);
    for (unsigned expected = 0, seen;; expected = seen)
        if ((seen = atomicCAS(bits, expected, __float_as_uint(__uint_as_float(expected) + term))) ==
            expected)
            return;
}

template <typename Real> DEVICE void add_atomically(Complex<Real> *sum, Complex<Real> term) {
    add_atomically(&sum->re, term.re);
    add_atomically(&sum->im, term.im);
}

// Calls `call` with a zero of the C++ type that stands for `type`.
template <typename Call> void with_scalar_type(sp_type type, Call call) {
    if (type == SP_F32)
        call(float{});
    else if (type == SP_F64)
        call(double{});
    else if (type == SP_C64)
        call(Complex<float>{});
    else
        call(Complex<double>{});
}
