#include "separation/tracking/confusion_test.h"

namespace gr::sparsefusion {
namespace {

/// Evidence is in nats. Each 512 samples give at most 4, so that no one block decides,
/// less a drift that keeps like sources where they are. Ports are exchanged at 7, which chance
/// passes once in a thousand runs, and from 1 on they learn nothing of their sources.
constexpr double evidence_samples = 512, most_block_evidence = 4, confusion_drift = 0.3,
                 confusion_threshold = 7, doubtful = 1;

using iq_port = port_state<std::complex<double>>;

bool is_on_air(const source_track* track) { return track && track->silent_for == 0; }

/// The evidence that a newcomer is the source that an older port has lost.
double evidence_of_return(const source_track* newcomer, const iq_port& older,
                          const source_track* held)
{
    const auto unlikeness = [&](const source_track* track) {
        return is_on_air(track) ? older.source.unlikeness({ track->signal, track->power })
                                : INFINITY;
    };
    return unlikeness(held) < like_features
               ? -most_block_evidence
               : most_block_evidence * (1 - unlikeness(newcomer) / like_features);
}

/// The evidence that two ports have each other's sources.
double evidence_of_trade(const iq_port& a, const source_track* on_a, const iq_port& b,
                         const source_track* on_b)
{
    if (a.source.is_young() != b.source.is_young() && is_on_air(a.source.is_young() ? on_a : on_b))
        if (const double back = a.source.is_young() ? evidence_of_return(on_a, b, on_b)
                                                    : evidence_of_return(on_b, a, on_a);
            back > 0)
            return back;
    const auto has_left = [](const source_track* track, const iq_port& from, const iq_port& to) {
        return is_on_air(track) ? to.source.evidence({ track->signal, track->power }, from.source)
                                : 0;
    };
    const double first = has_left(on_a, a, b), second = has_left(on_b, b, a);
    // Both must show it (an intersection-union test), since one may hold a third source.
    return is_on_air(on_a) && is_on_air(on_b) ? 2 * std::min(first, second) : first + second;
}

} // namespace

confused_ports confusion_test::add(const std::vector<iq_port>& ports, const held_tracks& held,
                                   Eigen::Index length)
{
    confused_ports found;
    double strongest = confusion_threshold;
    for (int a = 0; a < d_ports; ++a)
        for (int b = 0; b < a; ++b) {
            pair_sum& pair = d_pairs[place_of(a, b)];
            if (ports[a].source.empty() || ports[b].source.empty() ||
                !(is_on_air(held[a]) || is_on_air(held[b]))) {
                pair = {};
                continue;
            }
            const double gain = std::clamp(evidence_of_trade(ports[a], held[a], ports[b], held[b]),
                                           -most_block_evidence, most_block_evidence);
            pair.evidence += (gain - confusion_drift) * std::min(length / evidence_samples, 1.0);
            pair.samples += length;
            if (pair.evidence <= 0)
                pair = {};
            if (pair.evidence > strongest) {
                strongest = pair.evidence;
                found = { a, b, pair.samples };
            }
        }
    for (int other = 0; other < d_ports && found.samples > 0; ++other)
        d_pairs[place_of(other, found.first)] = d_pairs[place_of(other, found.second)] = {};
    return found;
}

bool confusion_test::is_in_doubt(int port) const
{
    for (int other = 0; other < d_ports; ++other)
        if (d_pairs[place_of(port, other)].evidence > doubtful)
            return true;
    return false;
}

} // namespace gr::sparsefusion
