#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace gr::sparsefusion::views {

/// A scale that is linear well below `knee` and logarithmic well above it, so that a value's
/// position is as uncertain as the value: by a fixed amount, plus a share of itself.
struct axis {
    double knee;
    double most;
    size_t bins;

    /// From 0 to bins - 1. Values beyond the ends lie at the ends.
    double position(double value) const
    {
        return value > 0 ? std::min(std::log(1 + value / knee) / std::log(1 + most / knee), 1.0) *
                               (bins - 1)
                         : 0;
    }
};

/// Weights over an axis, and one more bin for the weight of whatever has no value.
class histogram
{
public:
    explicit histogram(const axis& scale) : d_axis(scale), d_weights(scale.bins) {}

    void add(double value, double weight = 1)
    {
        const double position = d_axis.position(value);
        const size_t below = std::min(static_cast<size_t>(position), d_axis.bins - 2);
        d_weights[below] += weight * (below + 1 - position);
        d_weights[below + 1] += weight * (position - below);
    }

    /// Adds `weight(i)` at each of the rising `positions` from `first` to `end`. Many fall between
    /// the same two bins, and are summed first.
    template <class Weight>
    void add_along(const std::vector<double>& positions, size_t first, size_t end, Weight weight)
    {
        for (size_t i = first; i < end;) {
            const size_t below = std::min(static_cast<size_t>(positions[i]), d_axis.bins - 2);
            double total = 0, upper = 0;
            for (const auto base = static_cast<double>(below); i < end && positions[i] <= base + 1;
                 ++i) {
                total += weight(i);
                upper += weight(i) * (positions[i] - base);
            }
            d_weights[below] += total - upper;
            d_weights[below + 1] += upper;
        }
    }

    void add_nothing(double weight) { d_nothing += weight; }

    /// Keeps a share of the weights, and turns the rest into nothing.
    void fade(double kept);

    /// Appends the square roots of the smoothed shares, times `scale`. The distance between two
    /// such vectors is Hellinger's (1909), which no one tall bin dominates.
    void append_to(std::vector<double>& features, double scale = 1) const;

private:
    axis d_axis;
    std::vector<double> d_weights;
    double d_nothing = 0;
};

} // namespace gr::sparsefusion::views
