#include "emitters/main_lobes.h"

#include "detection/lobes.h"

namespace gr::sparsefusion::events {
namespace {

/// A power ratio. A signal that is itself weak keeps what is within this of its peak.
constexpr float weak_signal_range = 30;

/// As shares of the energy: the most that a minor lobe holds, and that all of them do. Beyond that
/// the spectrum is one ragged lobe.
constexpr double minor_lobe = 0.08, all_minor_lobes = 0.2;

/// Such noise fills this share of the band, and lasts longer than a wide packet with its line does.
constexpr double filled_share = 0.6;
constexpr int64_t brief_frames = 16;

/// A burst shorter than a frame shows nothing finer than `grain` values, so narrower valleys are
/// chance.
std::vector<span> lobes_of(const row_array& values, int64_t grain)
{
    grain = std::clamp<int64_t>(grain, 1, values.size());
    const row_array coarse = pooled(values, grain);
    std::vector<span> lobes;
    cut_at_valleys({ 0, coarse.size() }, coarse, 0, lobes);
    for (span& lobe : lobes)
        lobe = { lobe.begin * grain, lobe.end < coarse.size() ? lobe.end * grain : values.size() };
    return lobes;
}

} // namespace

occupancy main_lobes(const block& now, const track& ended)
{
    spectrum clear = ended.energies;
    const double on_time = ended.energy / ended.power(now.pause.keying_gap());
    row_array least =
        (pooled(values_in(now.floor, clear.bins), clear.grain) * static_cast<float>(on_time))
            .min(clear.values.maxCoeff() / weak_signal_range);
    // Noise from the same direction may lie under it, where that was too uneven to be taken apart.
    if (clear.bins.length() > filled_share * now.bins() &&
        ended.when.length() > brief_frames * now.past.hop()) {
        const float pedestal = quantile({ clear.values.begin(), clear.values.end() }, 0.5);
        if (clear.values.maxCoeff() > weak_signal_range * pedestal) {
            clear.values -= pedestal;
            least = least.max(pedestal);
        }
    }
    clear.values *= (clear.values > least).cast<float>();

    const double total = clear.values.sum();
    const auto energy_in = [&](const span& bins) {
        return clear.values.segment(bins.begin, bins.length()).sum();
    };
    span major{ clear.values.size(), 0 };
    for (const span& lobe :
         lobes_of(clear.values, 1 + (now.bins() - 1) / (ended.when.length() * clear.grain)))
        if (energy_in(lobe) > minor_lobe * total)
            major = major.joined(lobe);
    if (major.length() == 0 || energy_in(major) < (1 - all_minor_lobes) * total)
        return occupancy(clear);
    return occupancy(
        { span{ major.begin * clear.grain, major.end * clear.grain }.shifted(clear.bins.begin),
          clear.values.segment(major.begin, major.length()), clear.grain });
}

} // namespace gr::sparsefusion::events
