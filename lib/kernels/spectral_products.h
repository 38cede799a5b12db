#pragma once

#include <complex>
#include <cstddef>

namespace gr::sparsefusion::kernels {

/// For `rows` spectra of `size` bins that lie one after another, with `size` a multiple of 8:
///
///     sums[f] = Σ_i a[i * size + f] · b[i * size + f]
void spectral_products(const std::complex<float>* a, const std::complex<float>* b, size_t rows,
                       size_t size, std::complex<float>* sums);

/// The same with one spectrum `a`: sums[i * size + f] += a[f] · conj(b[i * size + f])
void add_cross_spectra(const std::complex<float>* a, const std::complex<float>* b, size_t rows,
                       size_t size, std::complex<float>* sums);

} // namespace gr::sparsefusion::kernels
