#include <gnuradio/sparsefusion/replayer.h>

#include "scanner/resampler.h"
#include "support/require.h"

#include <volk/volk.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace gr::sparsefusion {
namespace {

using replay_samples = scanning::resampler::samples;

/// A signal's magnitude while it is on. It is 8 dB over the least that rtl_433 takes for a pulse,
/// and clips a Gaussian signal's I or Q once in a thousand samples.
constexpr double replay_magnitude = 0.6;

/// The most by which the rates may differ, and the most samples that one event may become.
constexpr double most_rate_ratio = 1e6, most_replay_samples = 1 << 30;

/// Filters that are kept for reuse. A finder's events come at a few rates.
constexpr size_t most_resamplers = 64;

/// Seconds of quiet on either side of an event.
///
/// rtl_433 ends a packet after a gap of 100 ms, or of 10 ms and ten times its longest pulse. What
/// lasts under a millisecond is not for it, but may be an aircraft's reply, of which there are
/// thousands a second. dump1090 reads a reply once 136 µs have followed its start.
double quiet_around(double duration)
{
    constexpr double longest_reply = 1e-3, reply_gap = 150e-6;
    constexpr double longest_gap = 0.1, gap_per_pulse = 10, margin = 1.05;
    return duration < longest_reply ? reply_gap
                                    : margin * std::min(gap_per_pulse * duration, longest_gap);
}

/// The root of the power-weighted mean power, in which a signal's pauses do not count.
double magnitude_while_on(const replay_samples& values)
{
    double energy = 0, weighted = 0;
    for (const std::complex<double> value : values) {
        energy += std::norm(value);
        weighted += std::norm(value) * std::norm(value);
    }
    require(std::isfinite(energy), "the event's samples must be finite");
    return energy > 0 ? std::sqrt(weighted / energy) : 1;
}

} // namespace

/// A signal that is being played, and may go on in the next event.
struct replay_run {
    scanning::resampler* resampler;
    uint64_t source;
    double rate;
    double centre;            ///< the offset that is played at 0 Hz
    double end;               ///< in the events' time
    double quiet;             ///< seconds that must follow it
    std::complex<float> next; ///< its next sample, as far as the last two foretell it

    bool goes_on_in(const scan_event& event) const
    {
        return event.is_continuous && event.source == source && event.signal.rate == rate &&
               std::abs(event.start - end) * rate < 2 &&
               std::abs(event.offset - centre) < (rate - event.bandwidth) / 4;
    }
};

struct replayer::state {
    double rate;
    std::map<double, scanning::resampler> resamplers; ///< by the input's rate
    std::optional<replay_run> run;
    double quiet = 0; ///< seconds with which the stream ends so far
    uint64_t narrowed = 0;

    void keep_quiet(double seconds, replay_samples& output)
    {
        if (seconds > quiet)
            output.resize(output.size() + static_cast<size_t>(std::ceil((seconds - quiet) * rate)));
        quiet = std::max(quiet, seconds);
    }

    void end_run(replay_samples& output)
    {
        if (!run)
            return;
        run->resampler->flush(output);
        quiet = 0;
        keep_quiet(run->quiet, output);
        run.reset();
    }

    void start_run(const scan_event& event, replay_samples& output)
    {
        const clean_signal& signal = event.signal;
        const double around = quiet_around(signal.values.size() / signal.rate);
        end_run(output);
        keep_quiet(around, output);
        if (resamplers.size() == most_resamplers)
            resamplers.clear();
        auto& resampler = resamplers.try_emplace(signal.rate, signal.rate / rate).first->second;
        run = replay_run{ &resampler, event.source, signal.rate, event.offset, 0, around, 0 };
    }

    /// Levelled, and with the tuning and phase that the run has had.
    replay_samples in_step(const scan_event& event, double magnitude)
    {
        const replay_samples& values = event.signal.values;
        replay_samples result(values.size());
        volk_32f_s32f_multiply_32f(reinterpret_cast<float*>(result.data()),
                                   reinterpret_cast<const float*>(values.data()),
                                   replay_magnitude / magnitude, 2 * values.size());
        if (run->next != 0.0F) {
            const double turn = 2 * M_PI * (event.offset - run->centre) / run->rate;
            const double phase = std::arg(run->next) - std::arg(result[0]);
            for (size_t t = 0; t < result.size(); ++t)
                result[t] *= std::complex<float>(std::polar(1.0, phase + turn * t));
        }
        const std::complex<float> last = result.back();
        run->next =
            last * last * std::conj(result[result.size() - std::min<size_t>(2, result.size())]);
        run->end = event.start + event.duration;
        return result;
    }
};

replayer::replayer(double sample_rate) : d_state(new state{ sample_rate, {}, {}, 0, 0 })
{
    require(sample_rate >= 1e3 && sample_rate <= 1e8, "the replay's rate is ", sample_rate,
            ", but must be from 1 kHz to 100 MHz");
}

replayer::~replayer() = default;

std::vector<std::complex<float>> replayer::play(const scan_event& event)
{
    const clean_signal& signal = event.signal;
    const double step = signal.rate / d_state->rate;
    require(!signal.values.empty(), "the event has no samples; scan with signals kept");
    require(step >= 1 / most_rate_ratio && step <= most_rate_ratio, "the event's rate is ",
            signal.rate, ", which is too far from the replay's ", d_state->rate);
    require(signal.values.size() / std::min(step, 1.0) <= most_replay_samples,
            "the event is too long to replay at this rate; scan with a shorter interval");
    const double magnitude = magnitude_while_on(signal.values);

    replay_samples output;
    if (!d_state->run || !d_state->run->goes_on_in(event))
        d_state->start_run(event, output);
    d_state->run->resampler->push(d_state->in_step(event, magnitude), output);
    if (!event.is_continuous)
        d_state->end_run(output);
    d_state->narrowed += event.bandwidth > d_state->rate;
    return output;
}

std::vector<std::complex<float>> replayer::finish()
{
    replay_samples output;
    d_state->end_run(output);
    return output;
}

uint64_t replayer::narrowed() const { return d_state->narrowed; }

} // namespace gr::sparsefusion
