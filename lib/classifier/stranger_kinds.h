#pragma once

#include <gnuradio/sparsefusion/model.h>

#include <cstdint>
#include <list>

namespace gr::sparsefusion::classification {

/// Groups strangers as they come, by the leader algorithm (Hartigan 1975). A stranger joins the
/// kind whose first event would name it best as a model's only example, and else founds a kind.
class stranger_kinds
{
public:
    /// The kinds that were heard longest ago are forgotten beyond this many.
    static constexpr size_t most_kinds = 256;

    /// Takes the views and the options of a model that fixes its Gaussians' widths.
    explicit stranger_kinds(const model& layout);

    /// Returns the stranger's kind. Kinds count from 0.
    uint64_t add(const std::vector<double>& features);

    /// A kind's first few events. Throws std::invalid_argument if there is no such kind.
    const std::vector<std::vector<double>>& members(uint64_t number) const;

private:
    struct view {
        size_t first, size;
        double weight, width, limit;
    };
    struct kind {
        uint64_t number;
        std::vector<std::vector<double>> members;
        std::vector<float> leader; ///< the first of them: floats are compared twice as fast
    };

    /// What `leader` leaves of the event, or infinity as soon as that must exceed `bound`.
    double residual(const float* features, const float* leader, double bound) const;

    std::vector<view> d_views; ///< the limited ones first, as they rule most kinds out
    double d_threshold;
    std::list<kind> d_kinds; ///< the latest first
    uint64_t d_next_number = 0;
};

} // namespace gr::sparsefusion::classification
