#pragma once

#include "separation/components.h"
#include "separation/conditions.h"

namespace gr::sparsefusion {

/// Finds the sources in one window, knowing nothing of the others. T is float or its complex.
template <class T>
class window_solver
{
public:
    /// At least `least` components are sought, whether or not so many are sources.
    window_solver(method condition, Eigen::Index least) : d_condition(condition), d_least(least) {}

    struct solution {
        principal_axes<wide<T>> axes;
        components<wide<T>> found;
    };

    /// `measured` are the moments of `window`.
    solution solve(const matrix_view<T>& window, const moments<T>& measured);

private:
    source_condition<T> d_condition;
    Eigen::Index d_least;
    scratch_rows<T> d_white;
};

} // namespace gr::sparsefusion
