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

/// A signal surely has no clock if none shows in this many independent values, with no more than
/// these shares of its power in noise (10 dB down) and in a carrier.
constexpr double least_plain_values = 2000, most_plain_noise = 0.1, most_plain_carrier = 0.3;

constexpr double gaussian_kurtosis = 2;

/// One coordinate of the view "family": from 0 at `low` to `length` at `high`, in the logarithm.
/// The ends are the values of the kinds that it parts, and a length of one is enough to part them.
struct family_axis {
    double low, high, length = 1;

    double operator()(double value) const
    {
        return length * ramp(std::log(std::max(value, low) / low), 0, std::log(high / low));
    }
};
constexpr double decisive = 1.5, hint = 0.5; ///< lengths that part two kinds alone, and do not
constexpr family_axis by_pulses{ 4, 24, decisive };  ///< packets or keying
constexpr family_axis by_longest_pulse{ 64, 256 };   ///< independent values: a mark or a packet
constexpr family_axis by_envelope{ 1, 2.5, 3 };      ///< kurtosis: FM, PSK, QAM or OFDM
constexpr family_axis by_tones{ 1, 4 };              ///< kurtosis: FSK or a programme
constexpr family_axis by_width{ 10e3, 60e3 };        ///< Hz: narrow or broadcast FM
constexpr family_axis by_symbols{ 1, 2, 4 };         ///< kurtosis: PSK or QAM
constexpr family_axis by_duration{ 200e-6, 500e-6 }; ///< seconds: ADS-B takes 120 µs at most
constexpr family_axis by_passband{ 300e3, 1.2e6, decisive }; ///< Hz: and is 2 MHz wide

/// A view that could not be measured is missing, so that a faint event is not refused for it. A
/// long and clean FM programme surely has no symbols, and gets a rate of 1.
void append_parameters(const modulation& found, std::vector<double>& features)
{
    const bool is_digital = found.clock != clock_type::none && found.clock != clock_type::keying;
    const bool is_fsk = found.clock == clock_type::symbols && !found.constellation;
    const auto inside = found.inside.value_or(modulation::interior());
    const bool is_plain = found.clock == clock_type::none && found.longest > least_plain_values &&
                          inside.noise < most_plain_noise && inside.carrier < most_plain_carrier;
    const auto append = [&](bool is_known, double value, double tolerance) {
        features.push_back(is_known ? std::log(value) / tolerance : NAN);
    };
    const bool is_fm = is_plain && inside.kurtosis <= most_for_fm;
    append(is_digital || is_fm, found.symbol_rate.value_or(1), rate_tolerance);
    append(is_digital || is_fm, inside.width, is_fm ? programme_tolerance : width_tolerance);
    append(is_digital || is_plain, std::min(inside.kurtosis, gaussian_kurtosis),
           envelope_tolerance);
    append(is_fsk, inside.tones, tones_tolerance);
    for (size_t i = 0; i < constellation_tolerances.size(); ++i)
        features.push_back(
            found.constellation ? (*found.constellation)[i] / constellation_tolerances[i] : NAN);
}

/// The kind of modulation at any rate, for the starter model. A step of one parts two kinds.
void append_family(const modulation& found, std::vector<double>& features)
{
    // What has no inside passes for a bare carrier, whose frequency is Gaussian noise.
    const auto inside = found.inside.value_or(modulation::interior{ 1, 1, 1, 3, 0 });
    const auto moments = found.constellation.value_or(std::array<double, 3>{ 0, 0, 1 });
    const auto clock_is = [&](clock_type clock) { return found.clock == clock ? 1.0 : 0.0; };
    const std::array<double, models::family_view_size> family{
        by_pulses(found.pulses),
        by_longest_pulse(found.longest),
        found.inside ? hint : 0,
        clock_is(clock_type::symbols),
        decisive * clock_is(clock_type::chirp),
        decisive * clock_is(clock_type::prefix),
        found.constellation ? 1.0 : 0,
        by_envelope(inside.kurtosis),
        inside.carrier, // AM
        by_tones(inside.tones),
        by_width(inside.width),
        hint * std::min(moments[0], 1.0), // BPSK, whose envelope is like QAM's
        by_symbols(moments[2]),
        (1 - by_duration(found.duration)) * by_passband(found.passband),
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
