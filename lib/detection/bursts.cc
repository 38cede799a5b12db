#include "detection/bursts.h"

#include "detection/cusum.h"

#include <array>

namespace gr::sparsefusion::events {
namespace {

/// In nats beyond the logarithm of the number of values: one lobe in 50 gains a false pulse.
constexpr double pulse_margin = 4;

/// In nats: twelve independent values of noise, after a strong pulse.
constexpr double pause_evidence = 16;

/// The SNRs that the test is tuned to, as power ratios. Each loses under 1 dB up to the next.
constexpr std::array pulse_snrs{ 8.0, 2.0, 0.5 };

/// What is this power ratio under the peak (35 dB) is the filter's ringing, or a keyed
/// transmitter's leakage.
constexpr float keying_range = 3e3;

/// A pulse's edge is where its amplitude passes half of its level.
constexpr float edge_power = 0.25;

/// Independent values that it takes to tell a weaker neighbour from a pulse's ramp.
constexpr double shortest_step = 32;

/// The runs at the SNR that is likeliest.
std::vector<cusum_test::run> likeliest_runs(const row_array& ratios, double oversampling)
{
    std::vector<cusum_test::run> best;
    double most = 0;
    const double pulse_evidence = std::log(ratios.size()) + pulse_margin;
    for (const double snr : pulse_snrs) {
        auto runs = cusum_test{ snr, 1 / oversampling, pulse_evidence, pause_evidence }.runs_in(
            ratios.data(), ratios.size());
        double evidence = 0;
        for (const auto& run : runs)
            evidence += run.evidence - pulse_evidence;
        if (evidence < most)
            break;
        most = evidence;
        best = std::move(runs);
    }
    return best;
}

struct pulse_finder {
    const row_array& power;
    const row_array& noise;
    double oversampling;
    std::vector<burst> pulses;

    double level_in(const span& place) const
    {
        return (power - noise).segment(place.begin, place.length()).mean();
    }

    /// Trims a run to its edges. What is trimmed off may be a weaker signal that touches it.
    void add(const span& run)
    {
        const double edge = edge_power * level_in(run);
        span place = run;
        while (place.length() > 1 && power[place.begin] - noise[place.begin] < edge)
            ++place.begin;
        while (place.length() > 1 && power[place.end - 1] - noise[place.end - 1] < edge)
            --place.end;
        add_if_long({ run.begin, place.begin });
        pulses.push_back({ place, level_in(place) });
        add_if_long({ place.end, run.end });
    }

    void add_if_long(const span& rest)
    {
        if (rest.length() > shortest_step * oversampling && level_in(rest) > noise[rest.begin])
            add(rest);
    }
};

} // namespace

std::vector<burst> find_bursts(const row_array& power, const row_array& noise, double oversampling,
                               int64_t longest_gap)
{
    row_array ratios = power / noise;
    ratios *= 1 / (1 + ratios.maxCoeff() / keying_range);
    pulse_finder found{ power, noise, oversampling, {} };
    for (const auto& run : likeliest_runs(ratios, oversampling))
        found.add(run.place);

    std::vector<burst> bursts;
    std::vector<double> energies; // of each burst's pulses
    for (const burst& pulse : found.pulses) {
        // Two trains may interleave, so the last two bursts are tried.
        size_t home = bursts.size();
        for (size_t i = bursts.size() - std::min<size_t>(bursts.size(), 2); i < bursts.size(); ++i)
            if (pulse.place.begin - bursts[i].place.end <= longest_gap &&
                are_alike_levels(pulse.level, bursts[i].level))
                home = i;
        const double energy = pulse.level * pulse.place.length();
        if (home == bursts.size()) {
            bursts.push_back(pulse);
            energies.push_back(energy);
            continue;
        }
        burst& joined = bursts[home];
        joined.level += (pulse.level - joined.level) * energy / (energies[home] += energy);
        joined.place.end = pulse.place.end;
        ++joined.pulses;
    }
    return bursts;
}

double kurtosis(const row_array& power) { return (power / power.mean()).square().mean(); }

} // namespace gr::sparsefusion::events
