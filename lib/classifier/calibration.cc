#include "classifier/calibration.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::classification {
namespace {

/// With nothing held out. A class that explains half of an event is then 50 times as likely.
constexpr double usual_sharpness = 8;

/// Verdicts no better than chance still keep their order. The most is what a model file takes.
constexpr double least_sharpness = 0.01, most_sharpness = 1e30;

bool has_weights(const model& taught)
{
    return std::any_of(taught.examples.begin(), taught.examples.end(), [&](const example& known) {
        return known.weight != taught.examples[0].weight;
    });
}

} // namespace

std::vector<double> softmax(std::vector<double> logits)
{
    auto all = Eigen::ArrayXd::Map(logits.data(), logits.size());
    all = (all - all.maxCoeff()).exp();
    all /= all.sum();
    return logits;
}

void calibrate(const model& taught, const validation& held, classifier_settings& settings)
{
    const auto classes = class_numbers(taught);
    const auto sizes = class_sizes(classes);
    const size_t count = held.cases.size(), class_count = sizes.size();
    settings.sharpness = usual_sharpness;
    settings.size_bias = 0;
    if (count == 0 || class_count == 1)
        return;

    // With weights, the fit sees the classes as equally likely, and the prior is added afterwards.
    const bool is_balanced = has_weights(taught);
    const Eigen::ArrayXd log_sizes =
        Eigen::ArrayXd::Map(sizes.data(), class_count).log() * double(is_balanced);
    std::vector<double> cases_of(class_count), logits(class_count);
    for (const held_out& tried : held.cases)
        cases_of[classes[tried.example]] += 1;
    // Platt's (1999) targets keep the odds finite where no held-out example is named wrongly.
    const double doubt = 1.0 / (count + 2);

    // Newton's method on the two parameters; a unit Gaussian prior holds the second.
    constexpr int most_steps = 30;
    constexpr double settled = 0.01; // a step that moves the odds by about 1%
    double sharpness = 0, bias = 0;
    for (int step = 0; step < most_steps; ++step) {
        // The log-likelihood's gradient and minus its Hessian, by a, the sharpness, and b, the
        // bias.
        double ga = 0, gb = -bias, haa = 1e-12, hab = 0, hbb = 1;
        for (size_t n = 0; n < count; ++n) {
            const size_t truth = classes[held.cases[n].example];
            const double weight = is_balanced ? count / (class_count * cases_of[truth]) : 1;
            const auto fits = -Eigen::ArrayXd::Map(held.verdicts[n].residuals.data(), class_count);
            Eigen::ArrayXd::Map(logits.data(), class_count) = sharpness * fits + bias * log_sizes;
            logits = softmax(std::move(logits));
            const auto p = Eigen::ArrayXd::Map(logits.data(), class_count);
            const auto a = fits - (p * fits).sum();
            const auto b = log_sizes - (p * log_sizes).sum();
            ga += weight * ((1 - doubt) * a[truth] + doubt * a.mean());
            gb += weight * ((1 - doubt) * b[truth] + doubt * b.mean());
            haa += weight * (p * a * a).sum();
            hab += weight * (p * a * b).sum();
            hbb += weight * (p * b * b).sum();
        }
        const double determinant = haa * hbb - hab * hab;
        const double change = (ga * hbb - gb * hab) / determinant;
        const double bias_change = std::clamp((gb * haa - ga * hab) / determinant, -1.0, 1.0);
        if (!std::isfinite(change + bias_change))
            break;
        sharpness = std::max(sharpness + change, sharpness / 2);
        bias += bias_change;
        if (std::abs(change) < settled * sharpness && std::abs(bias_change) < settled)
            break;
    }
    settings.sharpness = std::clamp(sharpness, least_sharpness, most_sharpness);
    settings.size_bias = bias;
}

std::vector<double> prior_residuals(const model& taught, const classifier_settings& settings)
{
    if (!has_weights(taught))
        return {};
    auto offsets = class_weights(taught);
    const auto sizes = class_sizes(class_numbers(taught));
    for (size_t c = 0; c < offsets.size(); ++c)
        offsets[c] = std::log(offsets[c]) + settings.size_bias * std::log(sizes[c]);
    const double likeliest = *std::max_element(offsets.begin(), offsets.end());
    for (double& offset : offsets)
        offset = (likeliest - offset) / settings.sharpness;
    return offsets;
}

} // namespace gr::sparsefusion::classification
