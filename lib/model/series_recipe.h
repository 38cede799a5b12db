#pragma once

#include <gnuradio/sparsefusion/model.h>

// What a model of raw series holds: the series themselves, padded with NaN to one length.
namespace gr::sparsefusion::models {

/// Its ridge regression takes time as the cube of this, and memory as the square.
constexpr size_t most_series = 10'000;

/// Throws std::invalid_argument unless a model that names the recipe keeps to it.
void check_series_recipe(const model& taught);

/// Pads the example, or else the model's examples, so that both have one length.
void match_lengths(model& taught, example& added);

} // namespace gr::sparsefusion::models
