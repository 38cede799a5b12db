#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/model.h>

#include <cstdint>

namespace gr::sparsefusion {

/// What a radio model makes of one transmission, and why.
struct signal_verdict {
    uint64_t id = 0;                  ///< counts the events from 0; it is how one is taught
    std::optional<std::string> label; ///< empty for a stranger
    double score = 0;                 ///< from 0 to 1; strangers score under 0.5
    /// The label of the nearest example, also for a stranger, and its index in model::examples.
    std::optional<std::string> nearest;
    std::optional<size_t> example;
    /// The views in which the event is unlike that example, the worst first.
    std::vector<std::string> disagreeing;
    std::optional<double> symbol_rate; ///< in baud, if the signal shows one
    std::optional<uint64_t> kind;      ///< like strangers of one run share a number, from 0
    std::vector<double> features;      ///< as an example's, until the event is given its id
};

/// A model by name: "" has no examples yet, "common" is the starter model, and any other is a file.
SPARSEFUSION_API model open_model(const std::string& name);

} // namespace gr::sparsefusion
