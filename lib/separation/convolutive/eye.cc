#include "separation/convolutive/eye.h"

#include "separation/convolutive/rectilinear.h"

#include <utility>

namespace gr::sparsefusion::convolutive {
namespace {

/// Halfway from a real Gaussian signal's opening to that of 4-ASK.
constexpr double least_opening = 0.7;
/// A tone opens the eye too, as does the beat of two carriers. A line holds 0.81 of their
/// decisions' power, and less than this share of a message's.
constexpr double most_line_share = 0.6;

/// The first rounds have short filters, which have few false minima.
constexpr int short_rounds = 2, most_rounds = 24;
constexpr Index short_reach = 4;
/// A round that opens the eye by less is the last: an error of −40 dB.
constexpr double least_eye_gain = 1e-4;
/// A circular signal's opening stays under this, since half of it lies off the axis.
constexpr double circular_opening = 0.5;
/// Steps of Lloyd's (1982) algorithm that place two levels.
constexpr int level_steps = 3;

struct decisions {
    column<sample> signal;
    column<sample> message; ///< the levels alone, less their mean
    double opening;
};

decisions decided(const column<sample>& output, double line)
{
    const column<sample> carrier = carrier_of(output, output.array().square(), line);
    const Eigen::ArrayXf values = output.cwiseProduct(carrier.conjugate()).real();
    const float mean = values.mean(), count = values.size();
    float low = mean, high = mean;
    Eigen::ArrayXf is_high;
    for (int step = 0; step < level_steps; ++step) {
        is_high = (values > (low + high) / 2).cast<float>();
        const float highs = is_high.sum(), sum = (values * is_high).sum();
        high = sum / std::max(highs, 1.0F);
        low = (mean * count - sum) / std::max(count - highs, 1.0F);
    }
    const Eigen::ArrayXf levels = low + (high - low) * is_high;
    return { carrier.array() * levels, (levels - mean).cast<sample>(),
             (levels - mean).square().sum() / (output.squaredNorm() - count * mean * mean) };
}

} // namespace

double eye_opening(const column<sample>& output, double line)
{
    return decided(output, line).opening;
}

std::optional<equalizer> open_eye(delay_stack& stack, double line, const column<sample>& start,
                                  Index reach)
{
    decisions wanted = decided(start, line);
    column<sample> last = wanted.signal;
    std::optional<equalizer> moving;
    // A start that is open already has its echoes undone, which a short filter would lose.
    for (int round = wanted.opening > least_opening ? short_rounds : 0; round < most_rounds;
         ++round) {
        const float momentum = float(round) / float(round + 3); // Nesterov's
        moving = equalizer::towards(stack, wanted.signal + (wanted.signal - last) * momentum,
                                    round < short_rounds ? std::min(short_reach, reach) : reach);
        const double before = wanted.opening;
        last = std::exchange(wanted, decided(moving->output, line)).signal;
        if (round > short_rounds &&
            (wanted.opening < before + least_eye_gain || wanted.opening < circular_opening))
            break;
    }
    return wanted.opening > least_opening &&
                   2 * strongest_line_share(wanted.message) < most_line_share
               ? moving
               : std::nullopt;
}

} // namespace gr::sparsefusion::convolutive
