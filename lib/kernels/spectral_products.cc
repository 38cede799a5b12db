#include "kernels/spectral_products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spectral_products.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// On interleaved parts. VOLK has no product that accumulates, so it would store every term.
void run_spectral_products(const float* a, const float* b, size_t rows, size_t parts, float* sums)
{
    const hn::CappedTag<float, 16> d;
    const auto signs = hn::OddEven(hn::Set(d, 1), hn::Set(d, -1));
    for (size_t f = 0; f < parts; f += hn::Lanes(d)) {
        auto by_real = hn::Zero(d), by_imaginary = hn::Zero(d);
        for (size_t at = f; at < rows * parts; at += parts) {
            const auto left = hn::LoadU(d, a + at), right = hn::LoadU(d, b + at);
            by_real = hn::MulAdd(left, hn::DupEven(right), by_real);
            by_imaginary = hn::MulAdd(left, hn::DupOdd(right), by_imaginary);
        }
        hn::StoreU(hn::MulAdd(signs, hn::Reverse2(d, by_imaginary), by_real), d, sums + f);
    }
}

void run_cross_spectra(const float* a, const float* b, size_t rows, size_t parts, float* sums)
{
    const hn::CappedTag<float, 16> d;
    const auto signs = hn::OddEven(hn::Set(d, -1), hn::Set(d, 1));
    for (size_t row = 0; row < rows * parts; row += parts)
        for (size_t f = 0; f < parts; f += hn::Lanes(d)) {
            const auto left = hn::LoadU(d, a + f), right = hn::LoadU(d, b + row + f);
            const auto sum = hn::MulAdd(left, hn::DupEven(right), hn::LoadU(d, sums + row + f));
            const auto turned = hn::Mul(signs, hn::Reverse2(d, left));
            hn::StoreU(hn::MulAdd(turned, hn::DupOdd(right), sum), d, sums + row + f);
        }
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_spectral_products);
HWY_EXPORT(run_cross_spectra);

static const float* parts_of(const std::complex<float>* values)
{
    return reinterpret_cast<const float*>(values);
}

void add_cross_spectra(const std::complex<float>* a, const std::complex<float>* b, size_t rows,
                       size_t size, std::complex<float>* sums)
{
    HWY_DYNAMIC_DISPATCH(run_cross_spectra)
    (parts_of(a), parts_of(b), rows, 2 * size, reinterpret_cast<float*>(sums));
}

void spectral_products(const std::complex<float>* a, const std::complex<float>* b, size_t rows,
                       size_t size, std::complex<float>* sums)
{
    HWY_DYNAMIC_DISPATCH(run_spectral_products)
    (parts_of(a), parts_of(b), rows, 2 * size, reinterpret_cast<float*>(sums));
}

} // namespace gr::sparsefusion::kernels
#endif
