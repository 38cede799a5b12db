#pragma once

#include "separation/estimation/components.h"

namespace gr::sparsefusion {

/// Tells from a window's moments alone whether an earlier solution still fits, which costs a
/// small part of solving again. T is float or its complex.
template <class T>
class steadiness_test
{
public:
    void remember(const components<wide<T>>& found, const moments<T>& measured);
    void forget() { d_length = 0; }

    /// Whether the components are still as uncorrelated, the sources near their powers and the
    /// noise at its floor, to within chance. False when nothing is remembered.
    bool passes(const moments<T>& measured) const;

    /// A far looser test, which lets sources pause: whether the components are roughly
    /// uncorrelated.
    bool still_separates(const moments<T>& measured) const;

private:
    /// The components' covariance about the remembered mean.
    matrix<wide<T>> projected(const moments<T>& measured) const;

    std::vector<bool> d_is_source;
    std::vector<double> d_correlation_times;
    matrix<wide<T>> d_basis, d_then;
    column<wide<T>> d_mean;
    column<double> d_rounding;
    Eigen::Index d_length = 0;
};

} // namespace gr::sparsefusion
