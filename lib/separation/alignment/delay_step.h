#pragma once

#include "linalg/decompositions.h"

namespace gr::sparsefusion {

struct delay_step {
    column<double> change; ///< 0 for the first channel, and at most half a sample for any other
    double promise;        ///< the fall in cost that the step would bring if it were not cut short
};

/// For a cost that changes by 2 slope · d + dᵀ curvature d with the delays d.
inline delay_step gauss_newton_step(const matrix<double>& curvature, const column<double>& slope)
{
    // In nats per sample³: it holds still the delays that the cost does not depend on.
    constexpr double damping = 1e-4;
    constexpr double longest = 0.5; // samples: a quarter turn at the band's edge
    const Eigen::Index others = slope.size() - 1;
    matrix<double> damped = curvature.bottomRightCorner(others, others);
    damped.diagonal().array() += damping;
    column<double> step = column<double>::Zero(slope.size());
    step.tail(others) = -solve<double>(damped, slope.tail(others));
    return { step * std::min(1.0, longest / step.cwiseAbs().maxCoeff()), -slope.dot(step) };
}

} // namespace gr::sparsefusion
