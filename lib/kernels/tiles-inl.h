// What the register tiles share. Highway includes this once per instruction set.
#if defined(SPARSEFUSION_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSEFUSION_TILES_INL_H
#undef SPARSEFUSION_TILES_INL_H
#else
#define SPARSEFUSION_TILES_INL_H
#endif

#include "support/scalars.h"

#include <hwy/highway.h>

// Loops over a tile must vanish, or its vectors would live in memory.
#define SPARSEFUSION_UNROLL _Pragma("GCC unroll 32")

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// AVX-512 and 64-bit Arm have 32 vector registers; the others have 16.
constexpr bool many_registers = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3);

/// Lanes per sample: complex samples stay interleaved, as GNU Radio delivers them.
template <class T>
constexpr size_t parts = is_complex<T> ? 2 : 1;

template <class T>
const real_of<T>* lanes_of(const T* samples)
{
    return reinterpret_cast<const real_of<T>*>(samples);
}

template <class T>
real_of<T>* lanes_of(T* samples)
{
    return reinterpret_cast<real_of<T>*>(samples);
}

/// Interleaved complex numbers, multiplied by the imaginary unit.
template <class D>
HWY_INLINE hn::Vec<D> times_i(D d, hn::Vec<D> v)
{
    return hn::Xor(hn::Reverse2(d, v), hn::OddEven(hn::Zero(d), hn::SignBit(d)));
}

/// Calls `tile` with `size`, from 1 to Most, as a compile-time constant.
template <size_t Most, class Tile>
HWY_INLINE void with_size(size_t size, const Tile& tile)
{
    if (size >= Most)
        tile(std::integral_constant<size_t, Most>());
    else if constexpr (Most > 1)
        with_size<Most - 1>(size, tile);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
