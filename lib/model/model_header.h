#pragma once

#include <gnuradio/sparsefusion/model.h>

#include <string_view>

// The JSON part of a model file: everything but the examples' features.
namespace gr::sparsefusion::models {

std::string write_model_header(const model& saved);

/// Throws std::invalid_argument for a field that is missing or of the wrong type.
model read_model_header(std::string_view text);

} // namespace gr::sparsefusion::models
