#include "views/views.h"

#include "support/require.h"
#include "views/modulation.h"
#include "views/shapes.h"

#include <cmath>

namespace gr::sparsefusion::views {
namespace {

// The views of a digital signal's parameters are in units of these tolerances: a difference of one
// makes a stranger. All but the last are in natural logarithms.
constexpr double rate_tolerance = 0.07;     // a cheap clock is off by 3%
constexpr double width_tolerance = 0.3;     // uneven bits narrow FSK by up to 20%
constexpr double programme_tolerance = 1;   // FM's width follows its loudness
constexpr double envelope_tolerance = 0.13; // FM and shaped PSK are 0.17 apart
constexpr double tones_tolerance = 0.35;    // two tones and four are 0.49 apart
constexpr std::array<double, 3> constellation_tolerances{ 0.5, 0.45, 0.2 };

/// A view that could not be measured is missing, so that a faint event is not refused for it. A
/// long and clean FM programme surely has no symbols, and gets a rate of 1.
void append_parameters(const modulation& found, std::vector<double>& features)
{
    const bool is_digital = found.clock != clock_type::none && found.clock != clock_type::keying;
    const bool is_fsk = found.clock == clock_type::symbols && !found.constellation;
    const auto inside = found.inside.value_or(modulation::interior());
    constexpr double most_noise = 0.1, least_values = 2000, most_carrier = 0.3, gaussian = 2;
    const bool is_plain = found.clock == clock_type::none && found.longest > least_values &&
                          inside.noise < most_noise && inside.carrier < most_carrier;
    const auto append = [&](bool is_known, double value, double tolerance) {
        features.push_back(is_known ? std::log(value) / tolerance : NAN);
    };
    const bool is_fm = is_plain && inside.kurtosis <= most_for_fm;
    append(is_digital || is_fm, found.symbol_rate.value_or(1), rate_tolerance);
    append(is_digital || is_fm, inside.width, is_fm ? programme_tolerance : width_tolerance);
    append(is_digital || is_plain, std::min(inside.kurtosis, gaussian), envelope_tolerance);
    append(is_fsk, inside.tones, tones_tolerance);
    for (size_t i = 0; i < constellation_tolerances.size(); ++i)
        features.push_back(
            found.constellation ? (*found.constellation)[i] / constellation_tolerances[i] : NAN);
}

/// The kind of modulation at any rate, for the starter model. A step of one parts two kinds.
void append_family(const modulation& found, std::vector<double>& features)
{
    const auto inside = found.inside.value_or(modulation::interior{ 1, 1, 1, 3, 0 });
    const auto moments = found.constellation.value_or(std::array<double, 3>{ 0, 0, 1 });
    const auto between = [](double value, double low, double high) {
        return std::clamp(std::log(value / low) / std::log(high / low), 0.0, 1.0);
    };
    const auto clock_is = [&](clock_type clock) { return found.clock == clock ? 1.0 : 0.0; };
    const double is_brief = 1 - between(found.duration, 200e-6, 500e-6);
    const std::array<double, models::family_view_size> family{
        1.5 * between(std::max<size_t>(found.pulses, 1), 4, 24), // keying
        between(std::max(found.longest, 1.0), 64, 256),
        found.inside ? 0.5 : 0,
        clock_is(clock_type::symbols),
        1.5 * clock_is(clock_type::chirp),
        1.5 * clock_is(clock_type::prefix),
        found.constellation ? 1.0 : 0,
        3 * between(std::max(inside.kurtosis, 1.0), 1, 2.5), // FM, PSK, QAM or OFDM
        inside.carrier,                                      // AM
        between(inside.tones, 1, 4),                         // FSK or a programme
        between(inside.width, 10e3, 60e3),                   // narrow or broadcast FM
        0.5 * std::min(moments[0], 1.0),                     // BPSK, whose envelope is like QAM's
        4 * between(std::max(moments[2], 1.0), 1, 2),        // PSK or QAM
        1.5 * is_brief * between(found.passband, 300e3, 1.2e6), // ADS-B
    };
    features.insert(features.end(), family.begin(), family.end());
}

} // namespace

description examine(const baseband& signal)
{
    require(!signal.values.empty(), "the event has no samples");
    const prepared ready(signal);
    const modulation found = measure_modulation(ready);
    description result{ {}, found.symbol_rate };
    result.features.reserve(models::radio_feature_count);
    append_shapes(ready, result.features);
    append_parameters(found, result.features);
    append_family(found, result.features);
    return result;
}

std::vector<double> describe(const baseband& signal) { return examine(signal).features; }

} // namespace gr::sparsefusion::views
