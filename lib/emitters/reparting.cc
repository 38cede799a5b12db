#include "emitters/reparting.h"

#include "detection/bursts.h"

namespace gr::sparsefusion::events {
namespace {

/// Independent samples. Shorter runs are a keyed signal's pulses, and longer collisions have given
/// the blocks enough.
constexpr double shortest_reparted = 100, longest_reparted = 4000;

/// Independent samples: the ramps of a run, and the least silence that ends one.
constexpr double ramp_length = 4;

/// Independent samples on either side of a track in which the ends of its slots are sought.
constexpr double surroundings = 400;

/// The least share of a slot for which each sender is on.
constexpr double filling_share = 0.8;

/// As a share of a slot: by how much a weaker sender may outlast the strongest, which sets its
/// edges.
constexpr double overhang = 1.0 / 16;

span with_skirts(const span& core) { return core.widened(core.length() / 2); }

/// A run of power between two silences.
struct slot {
    span when;
    span room; ///< with those silences
};

std::vector<slot> slots_in(const block& then, const scene& heard)
{
    const row_array power = heard.rows.array().abs2().colwise().mean();
    const double oversampling = heard.filter->oversampling();
    const int64_t ramp = std::lround(ramp_length * oversampling);
    std::vector<span> runs;
    for (const burst& next : find_bursts(power, row_array::Ones(power.size()), oversampling, 0))
        if (!runs.empty() && runs.back().gap_to(next.place) < ramp)
            runs.back() = runs.back().joined(next.place);
        else
            runs.push_back(next.place);

    const int64_t first = heard.filter->values_for(then.heard).begin;
    const auto as_samples = [&](const span& values) {
        return span{ (first + values.begin) * heard.filter->decimation,
                     (first + values.end) * heard.filter->decimation };
    };
    std::vector<slot> slots;
    for (size_t i = 0; i < runs.size(); ++i) {
        const span room{ i > 0 ? runs[i - 1].end : 0,
                         i + 1 < runs.size() ? runs[i + 1].begin : power.size() };
        if (room.holds(runs[i].widened(ramp)) &&
            runs[i].length() > shortest_reparted * oversampling)
            slots.push_back({ as_samples(runs[i]), as_samples(room) });
    }
    return slots;
}

/// The tracks that have anything in a slot. Nothing if one of them is closed, or was resolved to
/// its own edges already, or has another band, so that this one's samples do not tell all of it. A
/// scrap's band means nothing.
std::vector<uint64_t> tracks_in(const block& now, const std::vector<const track*>& candidates,
                                const span& band, const span& when)
{
    std::vector<uint64_t> found;
    for (const track* each : candidates)
        for (const fragment& piece : each->fragments) {
            const span core = each->place.core.beside(band, now.bins());
            if (piece.when.gap_to(when) >= 0 || core.gap_to(with_skirts(band)) >= 0)
                continue;
            const bool is_scrap = 2 * each->when.length() < when.length();
            if (piece.is_polished || each->is_region() ||
                !(is_scrap || (each->fate == track::open && are_alike_bands(core, band))))
                return {};
            found.push_back(each->id);
        }
    return found;
}

/// Whether a fragment is a modulated packet in a band, which fills a slot. A keyed sender's pulse
/// is a piece of a longer transmission, which the blocks follow well, and a neighbour's skirt lies
/// off the band.
bool fills(const block& now, const fragment& found, const span& band, const span& when)
{
    return found.energy() > filling_share * found.level * when.length() &&
           now.observations(found.place.width, found.when) > shortest_reparted &&
           are_alike_bands(found.place.core.beside(band, now.bins()), band);
}

/// Returns the fragments that take the place of what was removed from the tracks.
std::vector<novelty> part_slots_of(const block& now, const track& ended, tracker& tracks,
                                   resolver& columns)
{
    const span own = ended.when, core = ended.place.core, band = with_skirts(core);
    const int64_t hop = now.past.hop();
    block then = now;
    then.heard = own.widened(now.samples_for(ended.place.width, surroundings))
                     .within({ now.past.frames().begin * hop, now.fresh.end });
    scene around;
    around.load_rows(then, band);

    const std::vector<const track*> candidates = tracks.during(now, then.heard);
    std::vector<novelty> result;
    for (const slot& next : slots_in(then, around)) {
        const span when = next.when, room = next.room;
        const std::vector<uint64_t> replaced = tracks_in(now, candidates, core, when);
        if (when.gap_to(own) >= 0 || replaced.empty())
            continue;
        then.heard = then.fresh = when.widened(std::lround(overhang * when.length())).within(room);
        const std::optional<scene> resolved = columns.part(then, band, when);
        std::vector<fragment> parts = resolved ? fragments_in(then, *resolved) : decltype(parts)();
        const auto is_packet = [&](const fragment& each) { return fills(now, each, core, when); };
        if (parts.size() < 2 || !std::all_of(parts.begin(), parts.end(), is_packet))
            continue;
        for (track& each : tracks.open())
            if (std::find(replaced.begin(), replaced.end(), each.id) != replaced.end())
                each.remove(room, now.bins());
        for (fragment& found : parts) {
            found.is_polished = true;
            found.is_unbroken = false;
            result.push_back({ std::move(found), {} });
        }
    }
    return result;
}

} // namespace

void part_again(const block& now, tracker& tracks, bool all, resolver& columns)
{
    std::vector<track>& open = tracks.open();
    const auto is_polished = [](const fragment& each) { return each.is_polished; };
    for (size_t i = 0; i < open.size() && now.past.channels() > 1; ++i)
        if (const track& each = open[i];
            (all || tracks.has_ended(now, each)) && !each.continues && !each.is_region() &&
            !std::all_of(each.fragments.begin(), each.fragments.end(), is_polished) &&
            !each.loudest().is_keyed() &&
            now.observations(each.place.width, each.when) < longest_reparted)
            tracks.join(now, part_slots_of(now, each, tracks, columns));
    tracks.drop_empty();
}

} // namespace gr::sparsefusion::events
