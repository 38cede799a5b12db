#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// One frequency of a short-time transform, where a room is one matrix: x(f, t) = A(f) s(f, t).
class frequency_bin
{
public:
    /// Starts from the `sources` strongest principal components of a row per channel.
    frequency_bin(const matrix_view<sample>& channels, Index sources);

    /// The outputs' powers, a row per source and a column per frame. They average about 1.
    matrix<float> powers() const;

    /// One sweep of joint diagonalization: output k should be uncorrelated with the others under
    /// the covariance whose frames are weighted by 1 / √variances(k, t). With an output's own
    /// power there, that is the likelihood of a Laplace source (Ono and Miyabe 2010). The steps
    /// have rank one, and need no inverse (Scheibler and Ono 2020).
    void diagonalize(const matrix<float>& variances);

    /// Output k becomes what output order[k] was.
    void reorder(const std::vector<Index>& order);

    matrix<wide_sample> unmixing() const;
    matrix<wide_sample> mixing() const;

private:
    matrix<wide_sample> d_whitening, d_colouring, d_diagonalizer;
    /// The outputs' parts, kept apart so that every step is real vector arithmetic.
    matrix<float> d_real, d_imaginary;
};

} // namespace gr::sparsefusion::convolutive
