#include <gnuradio/sparsefusion/classifier.h>

#include "classifier/strangers.h"
#include "classifier/tuning.h"
#include "model/model_checks.h"

#include <algorithm>

namespace gr::sparsefusion {
namespace {

/// 1 for a perfect fit, a half at the threshold, and 0 when nothing is explained.
double score_of(double strangeness, double threshold)
{
    const double score = strangeness <= threshold ? 1 - 0.5 * strangeness / threshold
                                                  : 0.5 * (1 - strangeness) / (1 - threshold);
    return std::clamp(score, 0.0, 1.0);
}

} // namespace

struct classifier::state {
    model taught;
    std::vector<std::string> labels;
    std::shared_ptr<const classification::explainer> explainer;
};

classifier::classifier(model taught)
{
    taught.check();
    auto fitted = std::make_shared<state>();
    if (!taught.examples.empty() && taught.settings) {
        fitted->explainer = classification::explainer::make(taught, *taught.settings);
    } else if (!taught.examples.empty()) {
        const auto chosen = classification::choose_settings(taught);
        taught.settings = chosen.settings;
        taught.settings->threshold = classification::stranger_threshold(taught, chosen);
        fitted->explainer = chosen.explainer;
    }
    fitted->labels = taught.labels();
    fitted->taught = std::move(taught);
    d_state = std::move(fitted);
}

const model& classifier::taught() const { return d_state->taught; }

const std::vector<std::string>& classifier::labels() const { return d_state->labels; }

verdict classifier::classify(const std::vector<double>& features) const
{
    models::check_feature_count(taught(), features.size());
    return std::move(classify(features.data(), 1).front());
}

std::vector<verdict> classifier::classify(const double* features, size_t count, size_t threads,
                                          bool per_view) const
{
    const auto& settings = taught().settings;
    if (!d_state->explainer || !settings)
        return std::vector<verdict>(count);
    models::check_features(features, count * taught().feature_count());
    const auto& limits = taught().options.view_limits;
    auto verdicts = d_state->explainer->explain(features, count, *settings, threads,
                                                per_view || !limits.empty());
    for (auto& result : verdicts) {
        // A union-intersection test: the event must pass as a whole, and in each limited view.
        result.score = score_of(result.strangeness, settings->threshold);
        for (size_t q = 0; q < limits.size() && result.example; ++q)
            if (const double left = result.example_residuals[q]; limits[q] < 1 && left > limits[q])
                result.score = std::min(result.score, score_of(left, limits[q]));
        if (!per_view)
            result.view_residuals = std::vector<double>();
        if (result.score >= 0.5 || (!taught().options.strangers && !result.support.empty()))
            result.label = labels()[result.nearest];
    }
    return verdicts;
}

} // namespace gr::sparsefusion
