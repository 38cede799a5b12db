#pragma once

#include "separation/components.h"

namespace gr::sparsefusion {

/// Tells from a window's moments alone whether an earlier solution still fits, which costs a
/// small part of solving again. Asking allocates nothing. T is float or its complex.
template <class T>
class steadiness_test
{
public:
    void remember(const components<wide<T>>& found, const moments<T>& measured);
    void forget() { d_length = 0; }

    /// Whether the components are still as uncorrelated, the sources near their powers and the
    /// noise at its floor, to within chance. False when nothing is remembered.
    bool passes(const moments<T>& measured);

private:
    /// The components' covariance about the remembered mean, into d_now.
    void project(const moments<T>& measured);

    pooled_vector<typename components<wide<T>>::traits> d_kinds;
    matrix<wide<T>> d_basis, d_then, d_now, d_half;
    column<wide<T>> d_mean, d_shift;
    column<double> d_rounding;
    Eigen::Index d_length = 0;
};

} // namespace gr::sparsefusion
