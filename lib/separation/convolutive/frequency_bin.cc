#include "separation/convolutive/frequency_bin.h"

#include "linalg/decompositions.h"
#include "separation/convolutive/whitened_rows.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// A frame weighs no more than one at this share of the mean power (−30 dB).
constexpr float variance_floor = 1e-3;

} // namespace

frequency_bin::frequency_bin(const matrix_view<sample>& channels, Index sources)
    : d_diagonalizer(matrix<wide_sample>::Identity(sources, sources))
{
    const whitened_rows white(channels);
    d_whitening = white.whitening.topRows(sources);
    d_colouring = white.colouring.leftCols(sources);
    d_real = white.rows.topRows(sources).real();
    d_imaginary = white.rows.topRows(sources).imag();
}

matrix<float> frequency_bin::powers() const { return d_real.cwiseAbs2() + d_imaginary.cwiseAbs2(); }

void frequency_bin::diagonalize(const matrix<float>& variances)
{
    const matrix<float> weights = (variances.array() + variance_floor).rsqrt();
    matrix<float> own(1, weights.cols());
    for (Index k = 0; k < weights.rows(); ++k) {
        auto real = d_real.row(k).array(), imaginary = d_imaginary.row(k).array();
        own = real.square() + imaginary.square();
        for (Index j = 0; j < weights.rows(); ++j) {
            if (j == k)
                continue;
            auto other_real = d_real.row(j).array(), other_imaginary = d_imaginary.row(j).array();
            const auto weight = weights.row(j).array();
            const float power = (weight * own.array()).sum() + variance_floor;
            const sample share(
                (weight * (other_real * real + other_imaginary * imaginary)).sum() / power,
                (weight * (other_imaginary * real - other_real * imaginary)).sum() / power);
            other_real -= share.real() * real - share.imag() * imaginary;
            other_imaginary -= share.real() * imaginary + share.imag() * real;
            d_diagonalizer.row(j) -= wide_sample(share) * d_diagonalizer.row(k);
        }
        // An output that is all but silent is left so, and not raised to unit power.
        const float power = own.mean(), gain = power > variance_floor ? 1 / std::sqrt(power) : 1;
        real *= gain;
        imaginary *= gain;
        d_diagonalizer.row(k) *= gain;
    }
}

void frequency_bin::reorder(const std::vector<Index>& order)
{
    d_diagonalizer = d_diagonalizer(order, Eigen::indexing::all).eval();
    d_real = d_real(order, Eigen::indexing::all).eval();
    d_imaginary = d_imaginary(order, Eigen::indexing::all).eval();
}

matrix<wide_sample> frequency_bin::unmixing() const { return product(d_diagonalizer, d_whitening); }

matrix<wide_sample> frequency_bin::mixing() const
{
    return product(d_colouring, inverse(d_diagonalizer));
}

} // namespace gr::sparsefusion::convolutive
