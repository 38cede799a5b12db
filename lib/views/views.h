#pragma once

#include "model/radio_recipe.h"
#include "views/prepared.h"

// Describes transmissions by views that are blind to gain, phase, tuning and sample rate, and as
// far as can be to noise and to the message.
//
// Saved models hold these numbers, so a view keeps its meaning for good. A new view goes at the
// end, under a new version of the recipe, and earlier models lack it.
namespace gr::sparsefusion::views {

struct description {
    std::vector<double> features;      ///< the views side by side
    std::optional<double> symbol_rate; ///< baud
};

// Any thread may call these.
description examine(const baseband& signal);
SPARSEFUSION_API std::vector<double> describe(const baseband& signal);

using models::require_signal_views;
inline model empty_model(double sample_rate) { return models::empty_radio_model(sample_rate); }

} // namespace gr::sparsefusion::views
