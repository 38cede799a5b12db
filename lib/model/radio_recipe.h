#pragma once

#include <gnuradio/sparsefusion/model.h>

// What a model of radio signals holds. lib/views computes it.
namespace gr::sparsefusion::models {

constexpr const char* radio_recipe = "radio events";
constexpr size_t radio_feature_count = 525;

/// The starter model has a recipe of its own, with only the last of the radio views.
constexpr const char* starter_recipe = "modulations";
constexpr size_t family_view_size = 14;

SPARSEFUSION_API model empty_radio_model(double sample_rate);

/// Gives a radio model of the recipe's first version the later views, which its examples lack.
void upgrade_radio_views(model& taught);

/// Throws std::invalid_argument unless the model was made with these views.
SPARSEFUSION_API void require_signal_views(const model& taught);

} // namespace gr::sparsefusion::models
