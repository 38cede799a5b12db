#pragma once

#include <gnuradio/sparsefusion/model.h>

namespace gr::sparsefusion::classification {

/// A deviation under this share of the mean is the rounding of a constant double.
constexpr double constant_feature = 1e-14;

/// In deviations or widths. A point further out is as unlike the examples, and would overflow the
/// sums of floats.
constexpr double furthest_point = 1e12;

/// Where one view lies among an event's features, and how it varies over a model's examples.
struct view_statistics {
    view_statistics(const model& taught, size_t view);

    /// The mean squared distance between two examples. Where they are all alike, the view's own
    /// size is the only scale there is.
    double natural_width(bool standardized) const;

    size_t first;
    size_t size; ///< in real numbers
    std::vector<double> means;
    std::vector<double> deviations; ///< zero for a constant feature
};

/// Maps one view of an event to the point that a kernel compares: a unit vector for the linear
/// kernel, and otherwise a point in units of the Gaussian's width.
class embedding
{
public:
    embedding(const model& taught, const classifier_settings& settings, size_t view);

    size_t size() const { return d_scales.size(); } ///< in real numbers
    bool by_distance() const { return d_by_distance; }

    /// Returns false, with zeros, if there is nothing to compare.
    bool operator()(const double* features, float* point) const;

private:
    bool d_by_distance;
    size_t d_first;
    std::vector<double> d_centres;
    std::vector<double> d_scales;
};

} // namespace gr::sparsefusion::classification
