#pragma once

#include "separation/tracking/separated_block.h"

#include <optional>

namespace gr::sparsefusion {

/// The strongest part of some rows that a block's outputs do not explain. Besides a new source, a
/// row may hold each output y itself (an error in its column), t y (an error in its velocity), and
/// y a sample earlier or later (an echo, or skew). Those are regressed out, and so is a constant,
/// unless it is a carrier on tune.
struct novelty {
    column<std::complex<double>> axis; ///< a unit vector over the rows
    double power = 0;
    signature signal;
    /// That along the weakest axis, if the rows have a second and all have about one power.
    std::optional<signature> weakest = {};
    /// Whether it is only what that model leaves of a much stronger source's ghost or echo.
    bool is_trace = false;
};

novelty novelty_of_residual(const separated_block& block);

/// Beside the other outputs.
novelty novelty_of_output(const separated_block& block, Eigen::Index output);

/// A ghost or echo is at least 10 dB below the sources.
constexpr double loudest_trace = 0.1;

} // namespace gr::sparsefusion
