#include "views/views.h"

#include "support/require.h"
#include "views/histogram.h"
#include "views/pulses.h"

#include <volk/volk.h>

#include <array>
#include <cmath>

namespace gr::sparsefusion::events {
namespace {

constexpr const char* recipe_name = "radio events";
constexpr int recipe_version = 1;

constexpr int spectrum_size = 1024;

// In Hz and in seconds, so that they hold at any sample rate.
constexpr axis frequency_axis{ 3e3, 5e6, 48 };
constexpr axis rhythm_axis{ 300, 1e6, 48 };
constexpr axis width_axis{ 200e-6, 0.1, 64 };
constexpr axis period_axis{ 100e-6, 0.03, 80 };
constexpr axis dwell_axis{ 10e-6, 0.01, 48 };
constexpr axis packet_axis{ 20, 1000, 48 };
// For shares, from 0 to 1.
constexpr axis evenness_axis{ 100, 1, 20 };
constexpr axis line_axis{ 0.1, 1, 8 };

struct view_layout {
    const char* name;
    size_t size;
    double weight;
};

constexpr std::array<view_layout, 10> layout{ {
    { "spectrum", histogram::size(frequency_axis), 1 },
    { "envelope spectrum", histogram::size(rhythm_axis), 1 },
    { "pulse widths", histogram::size(width_axis), 1.5 },
    { "gap widths", histogram::size(width_axis), 1.5 },
    { "pulse periods", histogram::size(period_axis), 1.5 },
    { "pulses per packet", histogram::size(packet_axis), 0.5 },
    { "instantaneous frequency", histogram::size(frequency_axis), 0.7 },
    { "tone lengths", histogram::size(dwell_axis), 1 },
    { "envelope evenness", histogram::size(evenness_axis), 0.8 },
    { "carrier lines", 3 * histogram::size(line_axis), 0.6 },
} };

/// A baseband at unit mean power, and what several views take from it.
struct prepared {
    samples values;
    double rate;
    double passband;
    double noise;
    double resolution; ///< the samples per independent value
    series power;
    series envelope; ///< the magnitude, a little smoothed
    std::vector<run> pulses;
    /// The share of the time on air that is in pulses too long to be keying. It decides between the
    /// views of keying and those of modulation, which would each see only chance in the other.
    double unkeyed = 1;
    /// It is on throughout and beyond the samples, so its length says nothing.
    bool never_stops = false;

    explicit prepared(const baseband& signal);
};

prepared::prepared(const baseband& signal)
    : values(signal.values.begin(),
             signal.values.begin() + std::min(signal.values.size(), viewer::most_samples)),
      rate(signal.rate), passband(signal.passband), resolution(rate / passband)
{
    const double mean = std::max(sum(powers(values)) / values.size(), 1e-30);
    auto* parts = reinterpret_cast<float*>(values.data());
    volk_32f_s32f_multiply_32f(parts, parts, 1 / std::sqrt(mean), 2 * values.size());
    noise = std::min(signal.noise / mean, 0.9);
    power = powers(values);
    envelope.resize(values.size());
    volk_32f_sqrt_32f(envelope.data(), power.data(), power.size());
    envelope = smoothed(envelope, 2 * resolution);
    pulses = find_pulses(envelope, resolution);

    double on_time = 0, long_time = 0;
    for (const run& pulse : pulses) {
        on_time += pulse.length();
        long_time += pulse.length() * std::clamp(pulse.length() / resolution / 128 - 0.5, 0.0, 1.0);
    }
    if (on_time > 0)
        unkeyed = std::clamp(2 * long_time / on_time - 0.5, 0.0, 1.0);
    never_stops = on_time > 0.95 * values.size() &&
                  (signal.is_continuous || values.size() == viewer::most_samples);
}

/// The spectrum on either side of the centre, folded, less the noise.
void view_spectrum(const prepared& signal, const series& spectrum, std::vector<double>& features)
{
    const double step = signal.rate / spectrum_size;
    const double noise = signal.noise * sum(spectrum) * step / signal.passband;
    histogram view(frequency_axis);
    for (int bin = 0; bin < spectrum_size / 2 && bin * step < signal.passband / 2; ++bin)
        view.add(bin * step, (spectrum[bin] + spectrum[-bin & (spectrum_size - 1)] - 2 * noise) *
                                 (bin > 0 ? 1 : 0.5));
    view.append_to(features);
}

/// The rhythm of the keying. The envelope's mean has a bin of its own and a fixed weight, beside
/// which the noise on a constant envelope is small.
void view_rhythm(const prepared& signal, const series& spectrum, std::vector<double>& features)
{
    histogram view(rhythm_axis);
    view.add_nothing(0.25 * (spectrum[0] + 2 * spectrum[1]));
    for (int bin = 2; bin < spectrum_size / 2; ++bin)
        view.add(bin * signal.rate / spectrum_size, 2 * spectrum[bin]);
    view.append_to(features);
}

/// Each run counts by the square root of its length: glitches matter little, and one long pause
/// does not outweigh a packet.
void view_timing(const prepared& signal, std::vector<double>& features)
{
    histogram widths(width_axis), gaps(width_axis), periods(period_axis), packets(packet_axis);
    const auto count = [&](histogram& view, double length) {
        view.add(length / signal.rate, std::sqrt(length));
    };
    const std::vector<run>& pulses = signal.pulses;
    for (size_t i = 0; i < pulses.size(); ++i) {
        count(widths, signal.never_stops ? width_axis.most * signal.rate : pulses[i].length());
        if (i > 0) {
            count(gaps, pulses[i].begin - pulses[i - 1].end);
            count(periods, pulses[i].begin - pulses[i - 1].begin);
        }
    }
    for (const size_t size : packet_sizes(pulses))
        packets.add(size, size * size);

    // A packet's length alone must not make a stranger: messages differ, and recordings cut them.
    widths.fade(1 - 0.45 * signal.unkeyed);
    widths.append_to(features);
    for (histogram* view : { &gaps, &periods, &packets }) {
        view->fade(1 - signal.unkeyed);
        view->append_to(features);
    }
}

/// In Hz, at each sample; 0 between pulses.
series instantaneous_frequency(const prepared& signal)
{
    const size_t count = signal.values.size();
    samples turns(count);
    volk_32fc_x2_multiply_conjugate_32fc(turns.data() + 1, signal.values.data() + 1,
                                         signal.values.data(), count - 1);
    series real(count), imaginary(count), frequency(count);
    volk_32fc_deinterleave_32f_x2(real.data(), imaginary.data(), turns.data(), count);
    real = smoothed(real, 1.5 * signal.resolution);
    imaginary = smoothed(imaginary, 1.5 * signal.resolution);
    for (const run& pulse : signal.pulses)
        for (auto i = static_cast<size_t>(std::ceil(pulse.begin)); i < pulse.end; ++i)
            frequency[i] = std::atan2(imaginary[i], real[i]) * signal.rate / (2 * M_PI);
    return frequency;
}

/// Deviations under this, in Hz, are noise, and would tell only how much of it there is.
float jitter(const prepared& signal) { return 0.06 * signal.passband; }

/// How far from the centre the carrier goes.
void view_tones(const prepared& signal, const series& frequency, std::vector<double>& features)
{
    histogram view(frequency_axis);
    for (size_t i = 0; i < frequency.size(); i += (frequency.size() / 2048) | 1)
        if (frequency[i] != 0)
            view.add(std::hypot(frequency[i], jitter(signal)), signal.power[i]);
    view.append_to(features);
}

/// For how long the carrier stays on one side of the centre, if it is mostly off the centre.
void view_dwells(const prepared& signal, const series& frequency, std::vector<double>& features)
{
    size_t on = 0, off_centre = 0;
    for (const float value : frequency) {
        on += value != 0;
        off_centre += std::abs(value) > jitter(signal);
    }
    const float deviation = std::sqrt(dot(frequency, frequency) / (on + 1));
    const std::vector<run> upper =
        runs_above(frequency, 0, std::max(deviation / 2, jitter(signal)));

    histogram view(dwell_axis);
    auto pulse = signal.pulses.begin();
    const auto count_if_in_one_pulse = [&](const run& dwell) {
        while (pulse != signal.pulses.end() && pulse->end < dwell.end + signal.resolution)
            ++pulse;
        if (pulse != signal.pulses.end() && pulse->begin + signal.resolution < dwell.begin)
            view.add(dwell.length() / signal.rate, dwell.length());
    };
    for (size_t i = 0; i < upper.size(); ++i) {
        if (i > 0)
            count_if_in_one_pulse({ upper[i - 1].end, upper[i].begin });
        count_if_in_one_pulse(upper[i]);
    }
    view.fade(signal.unkeyed * std::clamp(3.0 * off_centre / (on + 1) - 1, 0.0, 1.0));
    view.append_to(features);
}

/// The inverse of the kurtosis, with the noise's part taken out: 1 for FM, 0.84 for QPSK, 0.68 for
/// 16-QAM and 0.5 for OFDM. It is taken against the local power, so that fading and pauses do not
/// count.
void view_evenness(const prepared& signal, std::vector<double>& features)
{
    const series local = smoothed(signal.power, 256 * signal.resolution);
    const double count = signal.power.size(), noise = signal.noise;
    const double fourth = dot(signal.power, signal.power) / count - 4 * noise + 2 * noise * noise;
    const double second = dot(signal.power, local) / count - 2 * noise + noise * noise;
    histogram view(evenness_axis);
    view.add(second / fourth);
    view.fade(signal.unkeyed);
    view.append_to(features);
}

/// The share of the power that the strongest line holds above its surroundings.
double line_share(const series& spectrum)
{
    const auto top = std::max_element(spectrum.begin(), spectrum.end()) - spectrum.begin();
    const auto around = [&](int reach) {
        double total = 0;
        for (auto bin = top - reach; bin <= top + reach; ++bin)
            total += spectrum[bin & (spectrum_size - 1)];
        return total;
    };
    constexpr int reach = 6;
    const double line = around(reach), surroundings = around(3 * reach + 1) - line;
    return (line - surroundings / 2) / sum(spectrum);
}

} // namespace

viewer::viewer() : d_periodogram(spectrum_size) {}

/// Frames start before the samples and end after them, so that all samples count alike.
series viewer::spectrum(const samples& values)
{
    constexpr size_t hop = spectrum_size / 2;
    const size_t frames = (values.size() + hop - 1) / hop + 1;
    samples padded((frames + 1) * hop);
    std::copy(values.begin(), values.end(), padded.begin() + hop);
    series result(spectrum_size);
    d_periodogram.measure(padded.data(), frames, result.data());
    return result;
}

std::vector<double> viewer::describe(const baseband& signal)
{
    require(!signal.values.empty(), "the event has no samples");
    prepared ready(signal);
    const series plain = spectrum(ready.values);

    std::vector<double> features;
    view_spectrum(ready, plain, features);
    view_rhythm(ready, spectrum({ ready.envelope.begin(), ready.envelope.end() }), features);
    view_timing(ready, features);
    const series frequency = instantaneous_frequency(ready);
    view_tones(ready, frequency, features);
    view_dwells(ready, frequency, features);
    view_evenness(ready, features);

    // A carrier is a line of x. Squaring makes one of BPSK, and squaring again of QPSK and QAM.
    for (int squarings = 0; squarings < 3; ++squarings) {
        if (squarings > 0 && ready.unkeyed > 0)
            volk_32fc_x2_multiply_32fc(ready.values.data(), ready.values.data(),
                                       ready.values.data(), ready.values.size());
        histogram line(line_axis);
        if (ready.unkeyed > 0)
            line.add(line_share(squarings > 0 ? spectrum(ready.values) : plain));
        line.fade(ready.unkeyed);
        line.append_to(features, std::sqrt(1 / 3.0));
    }
    return features;
}

model empty_model(double sample_rate)
{
    model result;
    result.sample_rate = sample_rate;
    result.recipe = { recipe_name, recipe_version, {} };
    for (const view_layout& view : layout) {
        result.view_sizes.push_back(view.size);
        result.notes["view_names"].emplace_back(view.name);
        result.options.preferred_weights.push_back(view.weight);
    }
    // The views share one scale, so nothing is left to a few near copies to choose but the
    // threshold, within bounds: one sender heard twice seldom leaves a residual above the lower,
    // and two senders seldom one under the upper. A second atom would be another sender's.
    result.options.widths.assign(layout.size(), 2);
    result.options.least_threshold = 0.13;
    result.options.most_threshold = 0.17;
    result.options.preferred_sparsity = 1;
    result.options.view_limits.assign(layout.size(), 1);
    result.options.ridge = 0.05;
    result.options.kernel = kernel_type::gaussian;
    result.options.standardize = false;
    result.options.strangers = true;
    return result;
}

void require_signal_views(const model& taught)
{
    require(taught.recipe.name == recipe_name, "the model was learnt from ",
            taught.recipe.name.empty() ? "feature vectors" : "'" + taught.recipe.name + "'",
            ", not from radio signals");
    require(taught.recipe.version == recipe_version, "the model's views have version ",
            taught.recipe.version, ", but this release knows version ", recipe_version);
    require(taught.view_sizes == empty_model(0).view_sizes && !taught.is_complex,
            "the model's views are not those of radio signals, though it says so");
}

} // namespace gr::sparsefusion::events

std::vector<double> gr::sparsefusion::views::describe(const events::baseband& signal)
{
    thread_local events::viewer own;
    return own.describe(signal);
}
