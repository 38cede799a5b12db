// The register tile of inner products. Highway includes this once per instruction set.
#if defined(SPARSEFUSION_PRODUCT_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSEFUSION_PRODUCT_SUMS_INL_H
#undef SPARSEFUSION_PRODUCT_SUMS_INL_H
#else
#define SPARSEFUSION_PRODUCT_SUMS_INL_H
#endif

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

/// The largest tile whose sums stay in registers.
template <class T>
constexpr size_t tile_height = many_registers ? 4 : (is_complex<T> ? 2 : 3);
template <class T, size_t Height = tile_height<T>>
constexpr size_t tile_width = std::min<size_t>((many_registers ? 24 : 10) / parts<T> / Height, 6);

/// Running sums of a[i] · conj(b[j]) for A by B rows, lane by lane. The two lanes of a complex
/// sample each hold a share of `real` and of `imag`. A Triangle takes a for b, and only i ≤ j.
template <size_t A, size_t B, bool Triangle, class T, class D>
struct product_sums {
    hn::Vec<D> real[A][B], imag[A][B];
    hn::Vec<D> left[A]; ///< what was last read from a

    HWY_INLINE product_sums()
    {
        SPARSEFUSION_UNROLL
        for (size_t k = 0; k < A * B; ++k)
            real[k / B][k % B] = imag[k / B][k % B] = left[k / B] = hn::Zero(D());
    }

    /// Adds a vector's worth of samples, from `t` on.
    HWY_INLINE void add(const T* const* a, const T* const* b, size_t t)
    {
        const D d;
        SPARSEFUSION_UNROLL
        for (size_t i = 0; i < A; ++i)
            left[i] = hn::LoadU(d, lanes_of(a[i] + t));
        SPARSEFUSION_UNROLL
        for (size_t j = 0; j < B; ++j) {
            const auto right = Triangle ? left[j % A] : hn::LoadU(d, lanes_of(b[j] + t));
            SPARSEFUSION_UNROLL
            for (size_t i = 0; i < (Triangle ? j + 1 : A); ++i) {
                real[i][j] = hn::MulAdd(left[i], right, real[i][j]);
                if constexpr (is_complex<T>)
                    if (!Triangle || i != j)
                        imag[i][j] = hn::MulAdd(left[i], times_i(d, right), imag[i][j]);
            }
        }
    }
};

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
