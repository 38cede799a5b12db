#include "model/model_checks.h"

#include "model/series_recipe.h"
#include "support/require.h"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion::models {
namespace {

void check_views(const std::vector<size_t>& sizes)
{
    require(!sizes.empty() && sizes.size() <= most_views, "view_sizes lists ", sizes.size(),
            " views; it must list 1 to ", most_views);
    for (const size_t size : sizes)
        require(size >= 1 && size <= most_features, "view_sizes holds ", size,
                "; a view must have 1 to ", most_features, " numbers");
    const size_t total = std::accumulate(sizes.begin(), sizes.end(), size_t(0));
    require(total <= most_features, "view_sizes add up to ", total, "; the limit is ",
            most_features);
}

void check_widths(const std::vector<double>& widths, size_t views)
{
    require(widths.size() == views, "widths has ", widths.size(),
            " entries; it must have one for each of the ", views, " views");
    for (const double width : widths)
        require(std::isnormal(width) && width > 0, "widths holds ", width, "; it must be above 0");
}

void check_ridge(double ridge)
{
    require(ridge >= 0 && ridge <= 100, "ridge is ", ridge, "; it must be 0 to 100");
}

void check_options(const classifier_options& options, size_t views)
{
    check_sparsity(options.sparsity.value_or(1));
    if (!options.weights.empty())
        check_weights(options.weights, views);
    if (!options.widths.empty())
        check_widths(options.widths, views);
    check_ridge(options.ridge.value_or(0));
    check_sparsity(options.preferred_sparsity.value_or(1));
    if (!options.preferred_weights.empty())
        check_weights(options.preferred_weights, views);
    require(options.view_limits.empty() || options.view_limits.size() == views, "view_limits has ",
            options.view_limits.size(), " entries; it must have one for each of the ", views,
            " views");
    for (const double limit : options.view_limits)
        require(limit > 0 && limit <= 1, "view_limits holds ", limit,
                "; each must be above 0 and at most 1");
    require(0 <= options.least_threshold && options.least_threshold <= options.most_threshold &&
                options.most_threshold <= 1,
            "the threshold's bounds are ", options.least_threshold, " and ", options.most_threshold,
            "; they must be in order, from 0 to 1");
}

void check_settings(const classifier_settings& settings, size_t views)
{
    check_sparsity(settings.sparsity);
    check_weights(settings.weights, views);
    check_widths(settings.widths, views);
    check_ridge(settings.ridge);
    require(settings.threshold > 0 && settings.threshold < 1, "threshold is ", settings.threshold,
            "; it must lie between 0 and 1");
    require(settings.sharpness >= 0 && settings.sharpness <= 1e30 &&
                std::abs(settings.size_bias) <= 1e30,
            "sharpness and size_bias must be finite, and the first at least 0");
}

} // namespace

void check_text(const std::string& text, const char* what)
{
    // The conversion drops whatever is not UTF-8.
    const auto valid = boost::locale::conv::utf_to_utf<char>(text);
    require(valid == text, what, " \"", valid, "\" holds bytes that are not UTF-8");
}

void check_features(const double* features, size_t count)
{
    constexpr double largest = 1e100; // so that sums of squares stay finite
    const double* wrong = std::find_if(features, features + count,
                                       [](double value) { return std::abs(value) > largest; });
    if (wrong != features + count)
        require(false, "the features hold ", *wrong, "; they must be within ±", largest,
                ", or NaN in a missing view");
}

void check_feature_count(const model& taught, size_t count)
{
    if (const size_t sensors = taught.view_sizes.size(); taught.is_series())
        return require(count > 0 && count <= most_features && count % sensors == 0,
                       "the event has ", count,
                       " numbers, but must have one series for each of the ", sensors,
                       " sensors, all of one length, and at most ", most_features, " numbers");
    require(count == taught.feature_count(), "the event has ", count,
            " real numbers, but the model's views have ", taught.feature_count());
}

void check_example(const model& taught, const example& checked)
{
    check_feature_count(taught, checked.features.size());
    check_features(checked.features.data(), checked.features.size());
    check_text(checked.label, "the label");
    check_text(checked.group, "the group");
    require(checked.weight >= 1e-30 && checked.weight <= 1e30, "an example's weight is ",
            checked.weight, "; it must be 1e-30 to 1e30");
}

void check_example_count(const model& taught, size_t count)
{
    const size_t most = std::min(taught.is_series() ? most_series : most_examples,
                                 most_model_numbers / std::max<size_t>(1, taught.feature_count()));
    require(count <= most, "the model would hold ", count, " examples; at this size the limit is ",
            most);
}

void check_sparsity(size_t sparsity)
{
    require(sparsity >= 1 && sparsity <= most_sparsity, "sparsity is ", sparsity,
            "; it must be 1 to ", most_sparsity);
}

void check_weights(const std::vector<double>& weights, size_t views)
{
    require(weights.size() == views, "weights has ", weights.size(),
            " entries; it must have one for each of the ", views, " views");
    for (const double weight : weights)
        require(weight >= 0 && weight <= 1e30, "weights holds ", weight,
                "; each must be 0 to 1e30");
    require(*std::max_element(weights.begin(), weights.end()) > 0,
            "weights are all 0; at least one must be above 0");
}

} // namespace gr::sparsefusion::models

namespace gr::sparsefusion {

void model::check() const
{
    using namespace models;
    check_views(view_sizes);
    check_example_count(*this, examples.size());
    if (is_series())
        check_series_recipe(*this);
    for (const auto& example : examples) {
        check_example(*this, example);
        require(example.features.size() == feature_count(), "a series is not padded to view_sizes");
    }
    require(std::isfinite(sample_rate) && sample_rate >= 0, "sample_rate is ", sample_rate,
            "; it must be finite and at least 0");
    check_text(recipe.name, "the recipe's name");
    for (const auto& [name, value] : recipe.settings) {
        check_text(name, "the recipe's setting");
        require(std::isfinite(value), "the recipe's ", name, " is ", value, "; it must be finite");
    }
    size_t note_count = recipe.settings.size();
    for (const auto& [name, texts] : notes) {
        note_count += 1 + texts.size();
        check_text(name, "the note");
        for (const auto& text : texts)
            check_text(text, "the note");
    }
    require(note_count <= most_notes, "the notes hold ", note_count, " entries; the limit is ",
            most_notes);
    check_options(options, view_sizes.size());
    if (settings)
        check_settings(*settings, view_sizes.size());
}

} // namespace gr::sparsefusion
