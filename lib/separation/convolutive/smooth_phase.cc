#include "separation/convolutive/smooth_phase.h"

#include "separation/frames.h"

#include <volk/volk.h>

#include <utility>

namespace gr::sparsefusion::convolutive {
namespace {

/// The message's edge is the frequency below which this share of its power lies.
constexpr double message_share = 0.8;
/// The filter that parts it from the ripple reaches over so many periods of its cut-off.
constexpr double cutoff_periods = 4;
/// The lowest cut-off, in edges. That filter then passes a tone, and stops its second harmonic.
constexpr double lowest_cutoff = 1.4;
/// In cycles per sample. A wider message leaves no band in which to see a ripple.
constexpr double highest_cutoff = 0.25;
constexpr double cutoff_step = 3;
/// A higher cut-off leaves the phase more freedom to take up noise, so the error counts by this
/// power of it. A step, then, must bring the error down to a quarter, as it does if it admits more
/// message.
constexpr double freedom_cost = 1.25;
/// A round that lowers the error by less than this share is the last.
constexpr double least_round_gain = 0.01;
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

/// In cycles per sample.
double edge_of(const matrix<sample>& message)
{
    constexpr Index frame = 2048;
    frame_transform transform(frame);
    column<float> powers = column<float>::Zero(frame / 2);
    for (Index start = 0; start + frame <= message.cols(); start += frame)
        powers += transform(&message(0, start)).head(frame / 2).cwiseAbs2();
    Index edge = 0;
    for (double left = message_share * powers.sum(); left > 0 && edge < powers.size(); ++edge)
        left -= powers[edge];
    return double(edge) / frame;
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
    for (Index t = edge; t < edge + count; ++t) {
        const sample half_turn(1, -ripple[t].real() / 2); // e^(−jθ/2), but for its length
        const sample turned = output[t] * half_turn * half_turn;
        result.signal[t] = turned / std::sqrt(std::norm(turned) + 1e-12F);
    }
    result.error = (result.signal - output).squaredNorm() / count;
    return result;
}

/// Alternates between remodulating and Wiener's filter, with Nesterov's momentum, while that comes
/// nearer. Returns the error that is left.
double settle(delay_stack& stack, Index reach, double cutoff, equalizer& moving)
{
    const multichannel_filter filter = ripple_filter(cutoff);
    remodulation wanted = remodulated(stack, moving.output, filter);
    column<sample> last = wanted.signal;
    for (int round = 0; round < most_smoothing_rounds; ++round) {
        const float momentum = float(round) / float(round + 3);
        const equalizer next =
            equalizer::towards(stack, wanted.signal + (wanted.signal - last) * momentum, reach);
        const double before = wanted.error;
        last = std::exchange(wanted, remodulated(stack, next.output, filter)).signal;
        if (!(wanted.error < before))
            return before;
        moving = next;
        if (wanted.error > (1 - least_round_gain) * before)
            break;
    }
    return wanted.error;
}

} // namespace

std::optional<double> smooth_phase(delay_stack& stack, const spatial_spectrum& spectrum,
                                   Index reach, equalizer& moving)
{
    // The filter leaves an eighth of the samples out at either end, at most.
    double cutoff = std::max(lowest_cutoff * edge_of(message_of(moving.output)),
                             8 * cutoff_periods / moving.output.size());
    if (cutoff >= highest_cutoff)
        return std::nullopt;
    // Left as it is, the output has only its envelope's error.
    const double envelope_error =
        (moving.output.segment(stack.first(), stack.count()).array().abs() - 1).square().mean();
    const auto penalized = [&](double error, const equalizer& one) {
        return error *
               std::pow(spectrum.spectra_of(one.filter(stack), envelope_error).colouring(), 2);
    };
    double lowest = envelope_error;
    for (double best = penalized(lowest, moving); cutoff < highest_cutoff; cutoff *= cutoff_step) {
        equalizer smoothed = moving;
        const double error = settle(stack, reach, cutoff, smoothed) *
                             std::pow(cutoff / highest_cutoff, freedom_cost);
        if (const double cost = penalized(error, smoothed); cost < best) {
            best = cost;
            lowest = error;
            moving = std::move(smoothed);
        }
    }
    return lowest;
}

} // namespace gr::sparsefusion::convolutive
