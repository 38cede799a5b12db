#pragma once

#include "kernels/soft_limit.h"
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

    /// Takes the next block, which must stay where it is. x is `gain` · (`channels` − `offsets`),
    /// and should be near unit power.
    void load(const matrix_view<T>& channels, const column<W>& offsets, double gain);

    /// May be repeated, with better columns.
    void separate(const column_filter& filter);

    Index length() const { return d_length; }
    Index count() const { return d_count; }
    matrix_view<T> outputs() const { return rows(0, d_count); }

    double power(Index i) const { return std::real(d_moments(i, i)) + 1e-30; }
    W mean(Index i) const { return d_means[i]; }
    const signature& signal(Index i) const { return d_signatures[i]; }
    auto output_covariance() const { return d_moments.topLeftCorner(d_count, d_count); }

    /// Whether there are more channels than outputs. Only then is there a residual.
    bool has_residual() const { return d_count < channels(); }
    matrix_view<T> residual() const { return rows(d_count, channels()); }

    /// Means of r, r yᴴ and r rᴴ.
    auto residual_mean() const { return d_means.tail(channels()); }
    auto residual_on_outputs() const { return d_moments.bottomLeftCorner(channels(), d_count); }
    auto residual_covariance() const { return d_moments.bottomRightCorner(channels(), channels()); }

    /// The residual's power in each of its dimensions, or 0 if it has none.
    double noise() const;

    /// With two outputs or more, each is also limited to φ(y), with its power for the knee.
    const kernels::limiter_means& limiter(Index i) const { return d_limiters[i]; }
    /// The mean of φ(yᵢ) conj yⱼ.
    W limited_on_output(Index i, Index j) const { return d_limited_on_outputs(i, j); }

private:
    Index channels() const { return d_offsets.size(); }
    matrix_view<T> rows(Index first, Index count) const;
    void make_outputs(const column_filter& filter);
    void make_residual(const column_filter& filter);
    void limit_outputs();

    Index d_length = 0, d_count = 0, d_stride = 0;
    column<W> d_offsets;
    double d_gain = 1;
    scratch_rows<T> d_memory;
    std::vector<const T*> d_channels;
    std::vector<T*> d_rows; ///< y, r and φ(y)
    matrix<T> d_output_lines, d_residual_lines;
    matrix<W> d_moments, d_limited_on_outputs;
    column<W> d_means;
    std::vector<signature> d_signatures;
    std::vector<kernels::limiter_means> d_limiters;
};

} // namespace gr::sparsefusion
