#pragma once

#include <cstddef>
#include <vector>

namespace gr::sparsefusion::events {

/// A scale that is linear well below `knee` and logarithmic well above it, so that a value's
/// position is as uncertain as the value: by a fixed amount, plus a share of itself.
struct axis {
    double knee;
    double most;
    size_t bins;

    /// From 0 to bins - 1. Values beyond the ends lie at the ends.
    double position(double value) const;
};

/// Weights over an axis, and one more bin for the weight of whatever has no value.
class histogram
{
public:
    explicit histogram(const axis& scale) : d_axis(scale), d_weights(scale.bins) {}

    static constexpr size_t size(const axis& scale) { return scale.bins + 1; }

    void add(double value, double weight = 1);
    void add_nothing(double weight) { d_nothing += weight; }

    /// Keeps a share of the weights, and turns the rest into nothing.
    void fade(double kept);

    /// Appends the square roots of the smoothed shares, times `scale`. The distance between two
    /// such vectors is Hellinger's, which no one tall bin dominates.
    void append_to(std::vector<double>& features, double scale = 1) const;

private:
    axis d_axis;
    std::vector<double> d_weights;
    double d_nothing = 0;
};

} // namespace gr::sparsefusion::events
