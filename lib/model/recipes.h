#pragma once

// The recipes of the views that the library computes itself.
namespace gr::sparsefusion::models {

constexpr const char* radio_recipe = "radio events";
constexpr const char* starter_recipe = "modulations";

} // namespace gr::sparsefusion::models
