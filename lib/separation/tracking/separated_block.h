#pragma once

#include "separation/estimation/signature.h"
#include "separation/scratch.h"
#include "separation/tracking/column_filter.h"

#include <vector>

namespace gr::sparsefusion {

/// A block of IQ through the weights that a column_filter predicts for each of its samples:
/// the outputs y(t) = A⁺(t) x(t), the residual r(t) = x(t) − A(t) y(t), and their moments.
class separated_block
{
public:
    using T = std::complex<float>;
    using W = std::complex<double>;
    using Index = Eigen::Index;

    /// Takes the next block. x is `gain` · (`channels` − `offsets`), and should be near unit power.
    void load(const matrix_view<T>& channels, const column<W>& offsets, double gain);

    /// May be repeated, with better columns.
    void separate(const column_filter& filter);

    Index length() const { return d_length; }
    Index count() const { return d_count; }
    matrix_view<T> outputs() const { return rows().topRows(d_count); }
    matrix_view<T> residual() const { return rows().middleRows(d_count, channels()); }
    /// Each sample's distance from the middle, as a share of the length.
    const Eigen::ArrayXf& times() const { return d_times; }

    double power(Index i) const { return std::real(d_moments(i, i)) + 1e-30; }
    const signature& signal(Index i) const { return d_signatures[i]; }

    /// Means of y yᴴ, r yᴴ and r rᴴ.
    auto output_covariance() const { return d_moments.topLeftCorner(d_count, d_count); }
    auto residual_on_outputs() const { return d_moments.block(d_count, 0, channels(), d_count); }
    auto residual_covariance() const
    {
        return d_moments.block(d_count, d_count, channels(), channels());
    }

    /// With two outputs or more, each is also limited: φ(y) = y k / (|y|² + k), where k is its
    /// power. These are the means of φ(yᵢ) conj yⱼ, of |φ|², and of ∂φ/∂y.
    W limited_on_output(Index i, Index j) const { return d_moments(d_count + channels() + i, j); }
    double limited_power(Index i) const { return power(d_count + channels() + i); }
    double limiter_slope(Index i) const { return d_slopes[i]; }

    /// The means of y, and then of r.
    auto means() const { return d_moments.bottomRows(1).leftCols(d_count + channels()); }

    /// The residual's power in each of its dimensions, or 0 if it has none.
    double noise() const;

private:
    Index channels() const { return d_offsets.size(); }
    matrix_view<T> rows() const
    {
        return Eigen::Map<const matrix<T>, 0, Eigen::OuterStride<>>(
            d_first_row, d_count + channels(), d_length, Eigen::OuterStride<>(d_stride));
    }

    Index d_length = 0, d_count = 0, d_stride = 0;
    column<W> d_offsets;
    double d_gain = 1;
    Eigen::ArrayXf d_times, d_squares;
    scratch_rows<T> d_timed, d_rows;
    std::vector<const T*> d_inputs; ///< the channels, the same times t, and t
    const T* d_first_row = nullptr;
    matrix<T> d_weights;
    matrix<W> d_moments;
    std::vector<signature> d_signatures;
    std::vector<double> d_slopes;
};

} // namespace gr::sparsefusion
