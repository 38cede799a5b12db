#include "views/shapes.h"

#include "views/histogram.h"

#include <Eigen/Core>
#include <volk/volk.h>

#include <cmath>
#include <map>

namespace gr::sparsefusion::views {
namespace {

using events::dot;
using events::smoothed;
using events::sum;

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

/// Where the lower half of a spectrum's bins lie on the two axes of frequency.
struct bin_places {
    std::vector<double> frequency, rhythm;
};

/// A band's events come at a few rates, and the logarithms would cost more than a short event does.
const bin_places& places_at(double rate)
{
    constexpr size_t most_rates = 32;
    thread_local std::map<double, bin_places> known;
    if (known.size() > most_rates)
        known.clear();
    bin_places& places = known[rate];
    for (int bin = places.rhythm.size(); bin < spectrum_size / 2; ++bin) {
        places.frequency.push_back(frequency_axis.position(bin * rate / spectrum_size));
        places.rhythm.push_back(rhythm_axis.position(bin * rate / spectrum_size));
    }
    return places;
}

/// The spectrum on either side of the centre, folded, less the noise.
void view_spectrum(const prepared& signal, std::vector<double>& features)
{
    const series& spectrum = signal.spectrum;
    const auto& places = places_at(signal.rate).frequency;
    const double step = signal.rate / spectrum_size;
    const double noise = signal.noise * sum(spectrum) * step / signal.passband;
    histogram view(frequency_axis);
    const size_t end = std::min(spectrum_size / 2.0, std::ceil(signal.passband / 2 / step));
    view.add(0, spectrum[0] - noise);
    view.add_along(places, 1, end, [&](size_t bin) {
        return spectrum[bin] + spectrum[spectrum_size - bin] - 2 * noise;
    });
    view.append_to(features);
}

/// The rhythm of the keying. The envelope's mean has a bin of its own and a fixed weight, beside
/// which the noise on a constant envelope is small.
void view_rhythm(const prepared& signal, std::vector<double>& features)
{
    constexpr double mean_weight = 0.25; // of its power; the whole would drown the rhythm
    const series spectrum = welch_spectrum({ signal.envelope.begin(), signal.envelope.end() });
    const auto& places = places_at(signal.rate).rhythm;
    histogram view(rhythm_axis);
    view.add_nothing(mean_weight * (spectrum[0] + 2 * spectrum[1]));
    view.add_along(places, 2, spectrum_size / 2, [&](size_t bin) { return 2.0 * spectrum[bin]; });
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
    constexpr double length_discount = 0.45; // of the weight, which all packets then share
    widths.fade(1 - length_discount * signal.unkeyed);
    widths.append_to(features);
    for (histogram* view : { &gaps, &periods, &packets }) {
        view->fade(1 - signal.unkeyed);
        view->append_to(features);
    }
}

/// atan2 to within 5e-5, without branches. Halving the angle twice brings its tangent within ±1,
/// where the polynomial of Abramowitz and Stegun (1964, 4.4.49) holds.
Eigen::ArrayXf angles(const series& real, const series& imaginary)
{
    const auto y = Eigen::ArrayXf::Map(imaginary.data(), imaginary.size());
    Eigen::ArrayXf x = Eigen::ArrayXf::Map(real.data(), real.size());
    for (int halving = 0; halving < 2; ++halving)
        x += (x.square() + y.square() + 1e-30F).sqrt();
    const Eigen::ArrayXf t = y / x.max(y.abs()).max(1e-30F);
    x = t.square();
    return 4 * t *
           (0.999866F + x * (-0.3302995F + x * (0.180141F + x * (-0.085133F + x * 0.0208351F))));
}

/// In Hz, at each sample; 0 between pulses.
series instantaneous_frequency(const prepared& signal)
{
    constexpr double smoothing = 1.5; // independent values: against clicks, but within a symbol
    const size_t count = signal.values.size();
    samples turns(count);
    volk_32fc_x2_multiply_conjugate_32fc(turns.data() + 1, signal.values.data() + 1,
                                         signal.values.data(), count - 1);
    series real(count), imaginary(count), frequency(count);
    volk_32fc_deinterleave_32f_x2(real.data(), imaginary.data(), turns.data(), count);
    const Eigen::ArrayXf steps = angles(smoothed(real, smoothing * signal.resolution),
                                        smoothed(imaginary, smoothing * signal.resolution));
    const float hertz_per_radian = signal.rate / (2 * M_PI);
    for (const run& pulse : signal.pulses)
        for (auto i = static_cast<size_t>(std::ceil(pulse.begin)); i < pulse.end; ++i)
            frequency[i] = steps[i] * hertz_per_radian;
    return frequency;
}

/// Of the passband. Smaller deviations are noise, and would tell only how much of it there is.
constexpr double jitter_share = 0.06;

float jitter(const prepared& signal) { return jitter_share * signal.passband; }

/// How far from the centre the carrier goes.
void view_tones(const prepared& signal, const series& frequency, std::vector<double>& features)
{
    constexpr size_t enough = 2048; // values, for 48 bins
    histogram view(frequency_axis);
    for (size_t i = 0; i < frequency.size(); i += (frequency.size() / enough) | 1)
        if (frequency[i] != 0)
            view.add(std::sqrt(std::norm(frequency[i]) + std::norm(jitter(signal))),
                     signal.power[i]);
    view.append_to(features);
}

/// For how long the carrier stays on one side of the centre, if it is mostly off the centre.
void view_dwells(const prepared& signal, const series& frequency, std::vector<double>& features)
{
    histogram view(dwell_axis);
    if (signal.unkeyed == 0)
        return view.append_to(features);
    size_t on = 0, off_centre = 0;
    for (const float value : frequency) {
        on += value != 0;
        off_centre += std::abs(value) > jitter(signal);
    }
    const float deviation = std::sqrt(dot(frequency, frequency) / (on + 1));
    const std::vector<run> upper =
        runs_above(frequency, 0, std::max(deviation / 2, jitter(signal)));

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
    constexpr double seldom = 1 / 3.0, mostly = 2 / 3.0; // shares of the time on air
    view.fade(signal.unkeyed * ramp(off_centre / (on + 1.0), seldom, mostly));
    view.append_to(features);
}

void view_evenness(const prepared& signal, std::vector<double>& features)
{
    histogram view(evenness_axis);
    if (signal.unkeyed > 0)
        view.add(1 / kurtosis(signal.power, signal.noise, signal.resolution));
    view.fade(signal.unkeyed);
    view.append_to(features);
}

/// A carrier is a line of x. Squaring makes one of BPSK, and squaring again of QPSK and QAM.
void view_lines(const prepared& signal, std::vector<double>& features)
{
    constexpr size_t enough = 8 * spectrum_size; // the share is then good to a fifth of a bin
    const size_t count = signal.unkeyed > 0 ? std::min(signal.values.size(), enough) : 0;
    samples raised(signal.values.begin(), signal.values.begin() + count);
    for (int squarings = 0; squarings < 3; ++squarings) {
        if (squarings > 0)
            volk_32fc_x2_multiply_32fc(raised.data(), raised.data(), raised.data(), count);
        histogram line(line_axis);
        if (count > 0)
            line.add(line_share(squarings > 0 ? welch_spectrum(raised) : signal.spectrum));
        line.fade(signal.unkeyed);
        line.append_to(features, std::sqrt(1 / 3.0));
    }
}

} // namespace

void append_shapes(const prepared& signal, std::vector<double>& features)
{
    view_spectrum(signal, features);
    view_rhythm(signal, features);
    view_timing(signal, features);
    const series frequency = instantaneous_frequency(signal);
    view_tones(signal, frequency, features);
    view_dwells(signal, frequency, features);
    view_evenness(signal, features);
    view_lines(signal, features);
}

} // namespace gr::sparsefusion::views
