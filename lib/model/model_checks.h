#pragma once

#include <gnuradio/sparsefusion/model.h>

// Each check throws std::invalid_argument, naming the fault.
namespace gr::sparsefusion::models {

constexpr size_t most_views = 1024;
constexpr size_t most_examples = 1'000'000;
constexpr size_t most_features = 1 << 20;      ///< of one example
constexpr size_t most_model_numbers = 1 << 28; ///< of all examples
constexpr size_t most_notes = 2'500'000;       ///< texts, their names and a recipe's settings
constexpr size_t most_sparsity = 100'000;

void check_text(const std::string& text, const char* what);

/// NaN passes, since it marks a missing view.
void check_features(const double* features, size_t count);
void check_feature_count(const model& taught, size_t count);
void check_example(const model& taught, const example& checked);
void check_example_count(const model& taught, size_t count);
void check_sparsity(size_t sparsity);
void check_weights(const std::vector<double>& weights, size_t views);

} // namespace gr::sparsefusion::models
