#pragma once

#include "separation/rows.h"
#include "separation/scratch.h"

namespace gr::sparsefusion {

/// The mean and covariance of a stretch of channels, for T = float and std::complex<float>.
template <class T>
class moments
{
public:
    column<wide<T>> mean;
    /// The point that `covariance` is taken about: the mean, until recentre moves it.
    column<wide<T>> centre;
    /// A channel that is constant has exact zeros.
    matrix<wide<T>> covariance;
    Eigen::Index length = 0;

    /// Returns false if the samples hold NaN or infinity, or are too large to square.
    bool measure(const matrix_view<T>& channels);
    /// The same for rows that lie anywhere.
    bool measure(const T* const* channels, Eigen::Index count, Eigen::Index samples);

    void recentre(const column<wide<T>>& point);

private:
    void measure_as_given(const T* const* channels, Eigen::Index count);
};

} // namespace gr::sparsefusion
