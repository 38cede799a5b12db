#pragma once

#include "separation/convolutive/filters.h"

#include <array>

namespace gr::sparsefusion::convolutive {

/// How much an output looks like a mixture, from the blocks b of its envelope:
///
///     J(y) = ½ log(mean_b u_b E_b |y|⁴ / (E |y|²)²)
///
/// With weights u of 1 this is the kurtosis criterion (Shalvi and Weinstein 1990): ½ log 2 for
/// Gaussian noise and 0 for a constant envelope, and mixing or echoes move a signal towards noise.
/// With weights from an earlier output it bounds the negative log-likelihood of a generalized
/// Gaussian whose scale changes from block to block, so that pauses tell sources apart too.
class envelope_contrast
{
public:
    /// Looks at `length` samples in every `period`, `blocks` times, from `first` on.
    envelope_contrast(Index first, Index length, Index period, Index blocks)
        : d_first(first), d_length(length), d_period(period),
          d_weights(column<double>::Ones(blocks))
    {
    }

    /// The same with u_b = 1 / E_b |y|⁴ of this output.
    envelope_contrast weighted_for(const column<sample>& output) const;

    /// J along the line y + step · direction, where the moments are polynomials.
    struct line {
        std::array<double, 5> fourth{}; ///< from the constant term up
        std::array<double, 3> second{};

        double operator()(double step) const;
    };

    Index block_length() const { return d_length; }
    Index blocks() const { return d_weights.size(); }
    Index samples() const { return d_length * blocks(); }

    double operator()(const column<sample>& output) const;
    line along(const column<sample>& output, const column<sample>& direction) const;
    /// ∂J/∂y*(t).
    column<sample> gradient(const column<sample>& output) const;

    /// Each block's E |y|² and E |y|⁴.
    struct moments {
        column<double> second, fourth;

        /// Within blocks: 1 for a constant envelope, with or without pauses, and 2 for noise.
        double kurtosis() const;
        /// The weights of that mean. A block beside a pause may hold an edge, and counts little.
        column<double> steady_weights() const;
        /// That negative log-likelihood, ½ mean_b log(E_b |y|⁴ / (E |y|²)²).
        double likelihood_cost() const;
        /// The mean power over each block's.
        column<double> inverse_powers() const;
    };
    moments moments_of(const column<sample>& output) const;

    /// Each block of an output times its weight, over the number of samples. Zero elsewhere.
    column<sample> weighted(const column<sample>& output, const column<double>& weights) const;

private:
    Index start_of(Index block) const { return d_first + block * d_period; }

    Index d_first, d_length, d_period;
    column<double> d_weights;
};

} // namespace gr::sparsefusion::convolutive
