#pragma once

#include "separation/tracking/estimate.h"

namespace gr::sparsefusion {

/// An estimate from elsewhere: outputs = unmixing · channels + offsets. All but `unmixing` may be
/// empty.
template <class T>
struct given_estimate {
    matrix<wide<T>> unmixing, mixing;
    column<wide<T>> offsets;
    std::vector<double> delays;

    /// Throws std::invalid_argument unless it fits a separator of this shape.
    void check(Eigen::Index channels, Eigen::Index ports) const;

    /// A row on each port. A missing mixing matrix is the rows' pseudo-inverse.
    separation_estimate<T> on_ports(Eigen::Index ports) const;
};

} // namespace gr::sparsefusion
