#pragma once

#include "separation/tracking/separated_block.h"

namespace gr::sparsefusion {

/// Measures the errors of a column_filter's columns on a block that they separated.
///
/// Outside their span, that is the regression of the residual on the outputs. Within it, it is one
/// Newton step on the estimating equations E[ψᵢ(yᵢ) conj yⱼ] = 0 (Pham and Garat 1997), pair by
/// pair, with the filter's variances as the prior. The score ψ is the sum of a Gaussian's with the
/// output's spectrum and of a limiter for its envelope, so either may tell two sources apart.
class leak_equations
{
public:
    using Index = Eigen::Index;

    leak_equations();

    /// `block` was separated by `filter`. The result is valid until the next call.
    const column_errors& solve(const separated_block& block, const column_filter& filter);

    /// These keep step with the filter's columns.
    void add_output();
    void remove_output(Index i);

    /// Whether something has of late told this output from each other one.
    bool is_resolved(Index i) const;

    /// The power of white noise in a channel of the last block, or at most that.
    double noise() const { return d_noise; }

private:
    using T = std::complex<float>;
    using W = std::complex<double>;
    static constexpr Index bins = 32;
    using spectrum = Eigen::Array<float, bins, 1>;
    using cross_spectrum = Eigen::Array<T, bins, 1>;

    /// gradient = own · leaks(i, j) + shared · conj(leaks(j, i))
    struct equation {
        W gradient;
        double own;
    };

    void measure_spectra(const separated_block& block);
    cross_spectrum cross(Index i, Index j) const;
    equation equation_for(const separated_block& block, Index i, Index j, const spectrum& band,
                          const cross_spectrum& between) const;
    void solve_within_span(const separated_block& block, const column_filter& filter);
    void solve_outside_span(const separated_block& block, const column_filter& filter);

    matrix<T> d_transform; ///< tapers a frame and takes its DFT
    matrix<T> d_frames, d_conjugates;
    std::vector<spectrum> d_spectra, d_shapes; ///< this block's, and the average at unit power
    /// How far the product of a pair's own terms lies above the square of the shared one, as a
    /// share of that. At 0 the equations are singular, as they are for Gaussians of one spectrum.
    struct pair_record {
        /// Averaged over so many samples. A new pair is given the benefit of the doubt.
        double contrast = 0.3, samples = 2048;
        bool resolved = true;

        void add(double latest, Index length);
    };
    std::vector<std::vector<pair_record>> d_pairs; ///< of each output with those before it
    matrix<W> d_loaded;                            ///< working memory
    column_errors d_errors;
    double d_noise = 0;
};

} // namespace gr::sparsefusion
