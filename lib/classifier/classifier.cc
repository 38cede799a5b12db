#include <gnuradio/sparsefusion/classifier.h>

#include "classifier/calibration.h"
#include "classifier/series.h"
#include "classifier/strangers.h"
#include "classifier/tuning.h"
#include "model/model_checks.h"

#include <algorithm>
#include <utility>

namespace gr::sparsefusion {
namespace {

constexpr double least_known_score = 0.5;

/// 1 for a perfect fit, a half at the threshold, and 0 when nothing is explained.
double score_of(double strangeness, double threshold)
{
    const double score = strangeness <= threshold ? 1 - 0.5 * strangeness / threshold
                                                  : 0.5 * (1 - strangeness) / (1 - threshold);
    return std::clamp(score, 0.0, 1.0);
}

/// The class may change, but not how strange the event is.
void add_priors(verdict& result, const std::vector<double>& priors, const model& taught,
                const std::vector<std::string>& labels)
{
    auto& residuals = result.residuals;
    for (size_t c = 0; c < priors.size(); ++c)
        residuals[c] += priors[c];
    const size_t nearest = std::min_element(residuals.begin(), residuals.end()) - residuals.begin();
    if (nearest == std::exchange(result.nearest, nearest))
        return;
    result.example_residuals.clear();
    const auto own = std::find_if(result.support.begin(), result.support.end(), [&](size_t n) {
        return taught.examples[n].label == labels[nearest];
    });
    result.example = own == result.support.end() ? std::nullopt : std::optional(*own);
}

} // namespace

struct classifier::state {
    model taught;
    std::vector<std::string> labels;
    std::shared_ptr<const classification::explainer> explainer;
    std::vector<double> priors;
};

classifier::classifier(model taught)
{
    taught.check();
    auto fitted = std::make_shared<state>();
    if (!taught.examples.empty()) {
        using namespace classification;
        if (!taught.settings) {
            const auto chosen = choose_settings(taught);
            taught.settings = chosen.settings;
            taught.settings->threshold = stranger_threshold(taught, chosen);
            calibrate(taught, chosen, *taught.settings);
            fitted->explainer = chosen.explainer;
        } else {
            fitted->explainer = explainer::make(taught, *taught.settings);
        }
        classifier_settings& settings = *taught.settings;
        if (settings.sharpness == 0) // as in a model of release 0.1
            calibrate(taught,
                      taught.is_series()
                          ? validate_series(taught)
                          : validate(taught, settings, fitted->explainer, leave_group_out(taught)),
                      settings);
        fitted->priors = prior_residuals(taught, settings);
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
    return std::move(classify(features.data(), 1, 1, true, features.size()).front());
}

std::vector<verdict> classifier::classify(const double* features, size_t count, size_t threads,
                                          bool per_view, size_t size) const
{
    size = size ? size : taught().feature_count();
    models::check_feature_count(taught(), size);
    const auto& settings = taught().settings;
    if (!d_state->explainer || !settings)
        return std::vector<verdict>(count);
    models::check_features(features, count * size);
    const auto& limits = taught().options.view_limits;
    auto verdicts = d_state->explainer->explain(features, count, size, *settings, threads,
                                                per_view || !limits.empty());
    for (auto& result : verdicts) {
        // A union-intersection test: the event must pass as a whole, and in each limited view.
        result.score = score_of(result.strangeness, settings->threshold);
        for (size_t q = 0; q < limits.size() && result.example; ++q)
            if (const double left = result.example_residuals[q]; limits[q] < 1 && left > limits[q])
                result.score = std::min(result.score, score_of(left, limits[q]));
        if (!d_state->priors.empty())
            add_priors(result, d_state->priors, taught(), labels());
        if (!per_view)
            result.view_residuals = std::vector<double>();
        if (result.score >= least_known_score ||
            (!taught().options.strangers && !result.support.empty()))
            result.label = labels()[result.nearest];
    }
    return verdicts;
}

std::vector<double> classifier::probabilities(const verdict& named) const
{
    const auto& settings = taught().settings;
    if (named.residuals.empty() || !settings)
        return {};
    std::vector<double> logits = named.residuals;
    for (double& logit : logits)
        logit *= -settings->sharpness;
    return classification::softmax(std::move(logits));
}

} // namespace gr::sparsefusion
