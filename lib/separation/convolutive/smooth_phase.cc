#include "separation/convolutive/smooth_phase.h"

#include "separation/frames.h"

#include <volk/volk.h>

namespace gr::sparsefusion::convolutive {
namespace {

/// The message's band is taken to end at twice the frequency below which this share of it lies.
constexpr double message_share = 0.8;
/// The filter that parts it from the ripple reaches over so many periods of its cut-off.
constexpr double cutoff_periods = 4;
/// In cycles per sample. A wider message leaves no band in which to see a ripple.
constexpr double highest_cutoff = 0.25;
/// A round must bring the error down by this share, and all of them by this, to count.
constexpr double least_round_gain = 0.02, least_total_gain = 0.2;
constexpr int most_smoothing_rounds = 16;

/// In radians per sample, as one row of complex numbers, less its mean.
matrix<sample> message_of(const column<sample>& signal)
{
    const Index count = signal.size();
    column<sample> turns = column<sample>::Ones(count);
    turns.tail(count - 1) = signal.tail(count - 1).cwiseProduct(signal.head(count - 1).conjugate());
    turns *= std::conj(turns.mean());
    column<float> angles(count);
    volk_32fc_s32f_atan2_32f(angles.data(), turns.data(), 1, count);
    return (angles.array() - angles.mean()).transpose().cast<sample>();
}

/// Twice the edge of the message's band, in cycles per sample.
double cutoff_for(const matrix<sample>& message)
{
    constexpr Index frame = 2048;
    frame_transform transform(frame);
    column<float> powers = column<float>::Zero(frame / 2);
    for (Index start = 0; start + frame <= message.cols(); start += frame)
        powers += transform(&message(0, start)).head(frame / 2).cwiseAbs2();
    Index edge = 0;
    for (double left = message_share * powers.sum(); left > 0 && edge < powers.size(); ++edge)
        left -= powers[edge];
    return std::max(4.0 * edge / frame, 16 * cutoff_periods / message.cols());
}

/// From a message to the part of its integral, the phase, that lies above the cut-off.
multichannel_filter ripple_filter(double cutoff)
{
    const auto reach = Index(cutoff_periods / cutoff);
    column<double> low(2 * reach + 1);
    for (Index lag = -reach; lag <= reach; ++lag) {
        const double angle = 2 * M_PI * cutoff * lag;
        low[lag + reach] = (lag == 0 ? 1 : std::sin(angle) / angle) *
                           std::pow(std::cos(M_PI / 2 * lag / (reach + 1)), 4);
    }
    low /= low.sum();
    multichannel_filter filter(1, low.size());
    double sum = 0;
    for (Index j = 0; j < low.size(); ++j)
        filter(0, j) = float(sum += (j == reach) - low[j]);
    return filter;
}

struct remodulation {
    column<sample> signal;
    double error; ///< the output's mean squared distance from it
};

remodulation remodulated(const delay_stack& stack, const column<sample>& output,
                         const multichannel_filter& filter)
{
    const Index edge = stack.first() + reach_of(filter), count = output.size() - 2 * edge;
    const column<sample> ripple =
        block_spectra(message_of(output), reach_of(filter)).filtered(filter);
    remodulation result{ output, 0 };
    for (Index t = edge; t < edge + count; ++t)
        result.signal[t] *=
            std::polar(1 / std::sqrt(std::norm(output[t]) + 1e-12F), -ripple[t].real());
    result.error = (result.signal - output).squaredNorm() / count;
    return result;
}

} // namespace

std::optional<double> smooth_phase(delay_stack& stack, Index reach, equalizer& moving)
{
    const double cutoff = cutoff_for(message_of(moving.output));
    if (cutoff > highest_cutoff)
        return std::nullopt;
    const multichannel_filter filter = ripple_filter(cutoff);
    remodulation wanted = remodulated(stack, moving.output, filter);
    const double worthwhile = (1 - least_total_gain) * wanted.error;
    double left = wanted.error;
    for (int round = 0; round < most_smoothing_rounds; ++round) {
        const equalizer next = equalizer::towards(stack, wanted.signal, reach);
        const double before = wanted.error;
        wanted = remodulated(stack, next.output, filter);
        if (wanted.error < std::min(worthwhile, before)) {
            moving = next;
            left = wanted.error;
        }
        if (!(wanted.error < (1 - least_round_gain) * before))
            break;
    }
    return left;
}

} // namespace gr::sparsefusion::convolutive
