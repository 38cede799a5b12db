#include "emitters/listener.h"

#include "detection/cusum.h"

namespace gr::sparsefusion::events {
namespace {

/// Power ratios to its last block, between which a steady signal's median frame must lie.
constexpr float least_steady = 0.5, most_steady = 2.5;

/// A cell counts for at most this power ratio to what was expected, so that a burst on top of a
/// signal does not pass for a change in it. Gaussian cells pass it once in 400.
constexpr float cell_limit = 6;

/// Frames that are pooled for that median, so that a carrier's few cells do not skew it.
constexpr Eigen::Index pooled_frames = 4;

/// A power ratio (30 dB). The tests are tuned to no higher SNR, since they are certain by then.
constexpr double highest_snr = 1e3;

/// As shares of the floor: what is added to both sides of Wiener's ratio so that empty bins have
/// one, and the least that a spectrum keeps at its ends.
constexpr float wiener_loading = 0.01F, least_kept = 0.1F;

/// In nats: what keeps a known signal on, and what shows a break in it.
constexpr double staying_evidence = 4, break_evidence = 8;

/// Frames at either end of a block that the next or last one looks at too.
constexpr int64_t edge_frames = 3;

/// A steady signal's spectrum varies from block to block by up to this power ratio.
constexpr float steady_variation = 2;

/// In Hz: how far a carrier's sidebands of speech reach.
constexpr double sideband_reach = 10e3;

/// In standard deviations of a Gaussian signal's power: what can be told from no rise at all.
constexpr double visible_deviations = 4;

struct steady_track {
    track& owner;
    span band; ///< its baseline's bins, and those of what turned out to be its own
};

/// Whether a track is on throughout the block, at about its last level.
bool goes_on(const block& now, const beam_view& view, const track& steady,
             const row_array& expected)
{
    const power_plane& plane = view.plane;
    row_array ratios = row_array::Zero(plane.cells.rows());
    double total = 0, squares = 0;
    for_each_overlap(
        plane.bins, steady.baseline.bins, now.bins(), [&](int64_t at, int64_t own, int64_t count) {
            const row_array scale = expected.segment(at, count).inverse();
            const row_array share = steady.baseline.values.segment(own, count).max(0) * scale;
            for (Eigen::Index row = 0; row < ratios.size(); ++row)
                ratios[row] +=
                    (share * (plane.cells.row(row).segment(at, count) * scale).min(cell_limit))
                        .sum();
            total += share.sum();
            squares += share.square().sum();
        });
    if (!(squares > 0))
        return false;
    // The ratios would be `total` with the signal, and `total − squares` without it.
    const double without = std::max(total - squares, total / highest_snr),
                 snr = total / without - 1;
    ratios /= static_cast<float>(without);
    const row_array stretches = pooled(ratios, pooled_frames);
    const double usual = quantile({ stretches.begin(), stretches.end() }, 0.5) - 1;
    if (usual < least_steady * snr || usual > most_steady * snr)
        return false;
    const double observations = std::max(total * total / squares / 2, 1.0);
    const auto runs =
        cusum_test{ snr * least_steady, observations, staying_evidence, break_evidence }.runs_in(
            ratios.data(), ratios.size());
    return runs.size() == 1 && runs[0].place.holds(span{ 0, ratios.size() }.widened(-edge_frames));
}

class listening
{
public:
    listening(const block& now, const beam_view& view)
        : d_now(now), d_view(view), d_bins(view.plane.bins),
          d_steady_power(row_array::Zero(d_bins.length())),
          d_is_foreign(row_array::Zero(d_bins.length()))
    {
    }

    void find_steady(std::vector<track>& open)
    {
        std::vector<track*> candidates;
        row_array expected = d_view.floor;
        for (track& each : open)
            if (each.baseline.bins.length() > 0 && touches(each.place.core, d_bins, -1) &&
                each.heard.is_like(d_view.base.heard)) {
                candidates.push_back(&each);
                each.baseline.add_to(expected, d_bins, 1, d_now.bins());
            }
        expected = expected.max(d_view.floor);
        for (track* each : candidates)
            if (goes_on(d_now, d_view, *each, expected)) {
                d_steady.push_back({ *each, each->baseline.bins });
                each->baseline.add_to(d_steady_power, d_bins, 1, d_now.bins());
            } else if (d_bins.length() == d_now.bins()) {
                d_lapsed.push_back(each->place.core);
            }
        d_steady_power = d_steady_power.max(0);
    }

    std::vector<novelty> find_novelties(shedding& shed)
    {
        const row_array background =
            d_view.floor + d_view.leakage + steady_variation * d_steady_power;
        std::vector<novelty> result;
        const bool is_whole_band = d_now.past.channels() == 1;
        std::vector<span> lobes = find_lobes(d_view.plane, background, 1, is_whole_band,
                                             is_whole_band ? d_now.threads : team());
        // The end of a weak signal may be too short to be found again without knowing where it is.
        for (const span& band : d_lapsed)
            if (std::none_of(lobes.begin(), lobes.end(),
                             [&](const span& lobe) { return touches(band, lobe, -1); }))
                lobes.push_back(band);
        for (const span& lobe : lobes) {
            if (shed.passes_over(
                    (slice(d_view.plane.mean, lobe) / slice(background, lobe)).maxCoeff()))
                continue;
            for (fragment& found : fragments_of(lobe, background))
                if (auto lies_on = steady_under(found, lobe)) {
                    spectrum{ lobe, row_array::Ones(lobe.length()) }.add_to(d_is_foreign, d_bins, 1,
                                                                            d_now.bins());
                    result.push_back({ std::move(found), std::move(*lies_on) });
                }
        }
        return result;
    }

    /// Each takes its share of the power, as by Wiener's filter. Under a novelty it is unchanged.
    void extend_steady(findings& result) const
    {
        for (const steady_track& steady : d_steady) {
            const span band = d_bins.length() < d_now.bins()
                                  ? steady.band.beside(d_bins, d_now.bins()).within(d_bins)
                                  : steady.band;
            if (band.length() == 0)
                continue;
            const row_array floor = slice(d_view.floor, band);
            const row_array before = steady.owner.baseline.in(band, d_now.bins()).max(0);
            const row_array share = ((before + wiener_loading * floor) /
                                     (slice(d_steady_power, band) + wiener_loading * floor))
                                        .min(1);
            fragment next = d_view.base;
            next.when = next.counted = d_now.fresh;
            next.shape = { band,
                           (slice(d_is_foreign, band) > 0)
                               .select(before, share * (slice(d_view.plane.mean, band) - floor)) };
            next.shape.trim(least_kept * floor.minCoeff());
            next.power = next.level = next.shape.total();
            next.place = occupancy(next.shape);
            next.is_unbroken = true;
            if (next.power > 0)
                result.sequels.emplace_back(&steady.owner, std::move(next));
        }
    }

private:
    bool touches(const span& a, const span& b, int64_t slack) const
    {
        return a.beside(b, d_now.bins()).gap_to(b) <= slack;
    }

    /// The values for `band` out of those for the plane's bins; 0 beyond them.
    template <class Row>
    row_array slice(const Row& values, const span& band) const
    {
        row_array result = row_array::Zero(band.length());
        for_each_overlap(band, d_bins, d_now.bins(),
                         [&](int64_t there, int64_t here, int64_t count) {
                             result.segment(there, count) = values.segment(here, count);
                         });
        return result;
    }

    /// Bins in which the background outweighs the lobe are turned down, as by Wiener's filter.
    std::vector<fragment> fragments_of(const span& lobe, const row_array& background) const
    {
        passband filter(d_now.past, lobe, usual_slope);
        const row_array floor = slice(d_view.floor, filter.bins).max(d_view.floor.minCoeff());
        const row_array known = floor + slice(d_steady_power, filter.bins);
        const row_array most = slice(background, filter.bins).max(floor);
        const row_array excess = (slice(d_view.plane.mean, filter.bins) - known).max(0);
        filter.gains *= ((excess + floor) / (excess + most)).sqrt();

        const samples values = tune(d_now.past, filter, d_view.base.weights, d_now.heard);
        const row_array noise =
            row_array::Constant(values.size(), (filter.gains.square() * most).sum());
        return fragments_in(d_now, values, filter.values_for(d_now.heard).begin, filter, noise,
                            filter.gains.square() * known, d_view.base);
    }

    /// The steady tracks under a fragment. Nothing if it is a part of one, which then grows.
    std::optional<std::vector<uint64_t>> steady_under(const fragment& found, const span& lobe)
    {
        std::vector<uint64_t> ids;
        for (steady_track& steady : d_steady) {
            if (!touches(lobe, steady.band, usual_slope) && !touches(lobe, steady.owner.reach, 0))
                continue;
            span both = steady.band.joined(lobe.beside(steady.band, d_now.bins()));
            both.end = std::min(both.end, both.begin + d_now.bins());
            const std::optional<bool> is_another = adds_power(found, steady.owner, both);
            if (is_another == false) {
                steady.band = both;
                return std::nullopt;
            }
            if (is_another)
                ids.push_back(steady.owner.id);
        }
        return ids;
    }

    /// A transmitter that moves its power in frequency adds none, and a second one adds all of its
    /// own. Amplitude modulation adds sidebands, but close to its carrier and weaker than it.
    /// Nothing if the fragment is too weak to show in the steady signal's own variation.
    std::optional<bool> adds_power(const fragment& found, const track& steady,
                                   const span& both) const
    {
        const auto reach = static_cast<int64_t>(sideband_reach / d_now.pause.bin_width);
        if (steady.place.width <= carrier_width && found.power < steady.level / 2 &&
            steady.place.core.widened(reach).holds(
                found.place.core.beside(steady.place.core, d_now.bins())))
            return false;
        const span rows = d_now.rows_for(found.when);
        const row_array usual = slice(d_view.floor, both) + slice(d_steady_power, both);
        const double added = found.power * found.when.length() / d_now.past.hop();
        const double deviation = usual.sum() * std::sqrt(2 * rows.length() / steady.place.width);
        if (added < visible_deviations * deviation)
            return std::nullopt;
        double rise = -usual.sum() * rows.length();
        for (int64_t row = rows.begin; row < rows.end; ++row)
            rise += slice(d_view.plane.cells.row(row), both).sum();
        return rise > added / 2;
    }

    const block& d_now;
    const beam_view& d_view;
    span d_bins;
    std::vector<steady_track> d_steady;
    std::vector<span> d_lapsed; ///< the bands of those that did not go on
    row_array d_steady_power;   ///< of the steady ones, in each bin
    row_array d_is_foreign;     ///< above 0 in the lobes of novelties
};

} // namespace

void findings::append(findings more)
{
    std::move(more.sequels.begin(), more.sequels.end(), std::back_inserter(sequels));
    std::move(more.novelties.begin(), more.novelties.end(), std::back_inserter(novelties));
}

findings listen(const block& now, const beam_view& view, std::vector<track>& open, shedding& shed)
{
    listening ear(now, view);
    ear.find_steady(open);
    findings result{ {}, ear.find_novelties(shed) };
    ear.extend_steady(result);
    return result;
}

} // namespace gr::sparsefusion::events
