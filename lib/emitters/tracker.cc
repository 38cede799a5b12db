#include "emitters/tracker.h"

#include "detection/bursts.h"
#include "emitters/association.h"

#include <utility>

namespace gr::sparsefusion::events {
namespace {

/// Five times the 12.5 kHz channels in 10 MHz. The limit bounds the work of comparing them.
constexpr size_t most_tracks = 4096;

/// In Hz: the widest shift of the FSK that is in use, and so the farthest that a tone is sought.
constexpr double widest_shift = 300e3;

/// A column with no more variance than this is tested as strictly as the model allows.
constexpr double well_known_variance = 1e-3;

/// sin² of the angle by which a column turns from one block to the next, in fading of some 4 Hz.
/// What is faster makes a region.
constexpr double widest_step = 0.2;

/// As a share of a block: by how much a fading signal's fragment may fall short of either end.
constexpr double fading_edge = 0.125;

/// A unit column with this much variance points nowhere: it is what others' columns left over.
constexpr double no_direction = 1;

/// Independent values. Within so few, one packet seldom starts by chance where another stops.
constexpr double seam_values = 4;

/// A column may be lost in a crowd of packets, and found anew. Its packet then seems to stop just
/// where another starts from about its direction, and neither's level or column is to be trusted.
bool meet_at_seam(const block& now, const track& open, const fragment& found)
{
    return found.is_polished && !open.fragments.empty() &&
           std::abs(found.when.begin - open.when.end) <
               now.samples_for(found.place.width, seam_values) &&
           open.reach.gap_to(found.place.core.beside(open.reach, now.bins())) < 0 &&
           open.heard.is_near(found.heard);
}

/// How well a fragment fits a track, as the share of their bands that they have in common. 0 unless
/// it comes within the pause, at the track's frequency and level and from its direction.
double likeness(const block& now, const track& open, const novelty& next, int64_t pause)
{
    const fragment& found = next.found;
    if (meet_at_seam(now, open, found))
        return 1;
    const int64_t gap = open.when.gap_to(found.when);
    if (open.is_region()) {
        constexpr double last_resort = 1e-6; // under any other track's fit
        return last_resort * (gap < std::min(pause, now.longest_dropout()) &&
                              open.could_hold(found.place.core, now.bins()));
    }
    if (open.fragments.empty() || gap > pause)
        return 0;
    const span core = found.place.core.beside(open.reach, now.bins());
    const fragment& last =
        open.fragments.back(); // a sweep leaves the track's band, but not this one's
    const bool runs_on = last.when.gap_to(found.when) < -now.past.hop() &&
                         last.place.occupied.gap_to(
                             found.place.occupied.beside(last.place.occupied, now.bins())) < 0;
    const int64_t common = std::max<int64_t>(core.within(open.reach).length(),
                                             runs_on && last.counted.end <= now.fresh.begin);
    // The latest level may be a skirt's, so the loudest counts too.
    if (common == 0 ||
        !(are_alike_levels(found.level, open.level) ||
          are_alike_levels(found.level, open.loudest().level)) ||
        found.is_pedestal != open.is_pedestal() || (gap > 0 && gap > now.pause(open.place.width)) ||
        std::find(next.lies_on.begin(), next.lies_on.end(), open.id) != next.lies_on.end() ||
        !open.heard.is_like(found.heard) || (gap > 0 && !open.heard.is_near(found.heard)))
        return 0;
    return static_cast<double>(common) / static_cast<double>(core.joined(open.reach).length());
}

/// The track that ended the last block, and stops just where a new one like it, from near its
/// direction, starts to fill this one. Blocks overlap, so two senders would have been heard
/// together. They are one, whose column has moved further than a still one's could. In a crowd a
/// column may jump for other reasons, so they must have the band to themselves.
track* moved_from(const block& now, std::vector<track>& open, const track& next)
{
    const span most = now.fresh.widened(-std::lround(fading_edge * now.fresh.length()));
    if (!next.when.holds(most))
        return nullptr;
    const int64_t last_end = most.end - now.fresh.length();
    const span last_quarter{ last_end - now.fresh.length() / 4, last_end };
    track* found = nullptr;
    for (track& old : open) {
        const span core = old.place.core.beside(next.place.core, now.bins());
        if (&old == &next || old.fragments.empty() || core.gap_to(next.place.core) >= 0 ||
            old.when.gap_to(next.when) > now.pause.keying_gap())
            continue;
        const bool is_near = misalignment(old.heard.direction, next.heard.direction) < widest_step;
        if (!is_near && level_tolerance * old.level > next.level)
            return nullptr;
        if (is_near && old.when.holds(last_quarter) && old.when.end < most.begin &&
            are_alike_levels(old.level, next.level) && are_alike_bands(core, next.place.core))
            found = &old;
    }
    return found;
}

/// Samples by which a closed track may reach past its block's fresh ones, and a hop to spare.
int64_t closing_slack(const block& now) { return (block::margin_hops + 1) * now.past.hop(); }

/// A track that a weaker one may belong to.
struct relative {
    track* strong;
    bool is_due;
    bool is_open;
    size_t index; ///< among the stronger tracks
    bool is_neighbour = false;
};

/// Waveforms are compared only with the nearest on either side, and with the strongest of all.
void mark_neighbours(const block& now, const track& weak, std::vector<relative>& relatives)
{
    relative *below = nullptr, *above = nullptr, *strongest = nullptr;
    const auto offset = [&](const relative* other) {
        return other->strong->place.core.beside(weak.place.core, now.bins()).middle() -
               weak.place.centre;
    };
    for (relative& other : relatives) {
        relative*& nearest = offset(&other) < 0 ? below : above;
        const double reach = widest_shift / now.pause.bin_width + 2 * other.strong->place.width;
        if (std::abs(offset(&other)) < (nearest ? std::abs(offset(nearest)) : reach))
            nearest = &other;
        if (!strongest || other.strong->level > strongest->strong->level)
            strongest = &other;
    }
    for (relative* other : { below, above })
        if (other)
            other->is_neighbour = true;
    if (strongest && strongest->strong->level > clearly_stronger * weak.level)
        strongest->is_neighbour = true;
}

} // namespace

bool tracker::hand_over(const track& interval, uint64_t source)
{
    const auto rest = std::find_if(d_open.begin(), d_open.end(),
                                   [&](const track& open) { return open.id == interval.id; });
    if (rest == d_open.end())
        return false;
    if (interval.separated)
        rest->handed_over.emplace_back(interval.separated, source);
    rest->source = interval.separated ? std::nullopt : std::optional(source);
    return true;
}

void tracker::clear()
{
    d_open.clear();
    d_closed.clear();
}

known_emitters tracker::known_in(const block& now, const span& bins) const
{
    known_emitters known;
    for (const track& each : d_open) {
        if (each.energies.bins.beside(bins, now.bins()).gap_to(bins) >= 0)
            continue;
        if (each.when.end > now.heard.begin)
            known.active.emplace_back(each.heard).age();
        else if (each.heard.variance() < well_known_variance)
            known.silent.emplace_back(each.heard).age();
    }
    return known;
}

void tracker::drop_empty()
{
    const auto is_empty = [](const track& each) { return each.fragments.empty(); };
    d_open.erase(std::remove_if(d_open.begin(), d_open.end(), is_empty), d_open.end());
}

void tracker::join(const block& now, std::vector<novelty> found)
{
    std::stable_sort(found.begin(), found.end(), [](const novelty& a, const novelty& b) {
        return a.found.when.begin < b.found.when.begin;
    });
    for (novelty& next : found) {
        const int64_t pause = now.pause(next.found.place.width);
        track* home = nullptr;
        double best = 0;
        for (track& open : d_open)
            if (const double fit = likeness(now, open, next, pause); fit > best) {
                best = fit;
                home = &open;
            }
        if (!home) {
            home = &d_open.emplace_back();
            home->id = d_started++;
            home->lies_on = std::move(next.lies_on);
        }
        home->add(std::move(next.found), now.bins());
    }
}

size_t tracker::associate(const block& now, std::vector<novelty> found)
{
    const size_t first_new = d_open.size();
    join(now, std::move(found));
    for (size_t i = first_new; i < d_open.size() && now.past.channels() > 1; ++i)
        if (track* old = moved_from(now, d_open, d_open[i]))
            for (fragment& next : std::exchange(d_open[i].fragments, {}))
                old->add(std::move(next), now.bins());
    drop_empty();
    for (track& open : d_open)
        open.baseline = std::exchange(open.next_baseline, {});

    const size_t excess = d_open.size() - std::min(d_open.size(), most_tracks);
    if (excess > 0) {
        std::stable_sort(d_open.begin(), d_open.end(),
                         [](const track& a, const track& b) { return a.level > b.level; });
        d_open.resize(most_tracks);
    }
    return excess;
}

bool tracker::has_ended(const block& now, const track& open) const
{
    return now.fresh.end - open.when.end > now.pause(open.place.width);
}

bool tracker::is_due(const block& now, const track& open, bool all) const
{
    return all || has_ended(now, open) || open.when.length() >= longest_track(d_interval);
}

std::vector<const track*> tracker::during(const block& now, const span& when,
                                          std::optional<uint64_t> left_out) const
{
    std::vector<const track*> result;
    const auto note = [&](const track& other) {
        if (other.id != left_out && other.when.gap_to(when) < now.past.hop())
            result.push_back(&other);
    };
    for (const track& other : d_open)
        note(other);
    for (auto old = d_closed.rbegin();
         old != d_closed.rend() && old->closed_at + closing_slack(now) > when.begin; ++old)
        note(old->ended);
    return result;
}

/// Strongest first, each track is explained by a stronger one if it can be. Pairs wait until one of
/// them is due, when the most is known.
bool tracker::merge_relatives(const block& now, bool all)
{
    std::stable_sort(d_open.begin(), d_open.end(),
                     [](const track& a, const track& b) { return a.energy > b.energy; });
    std::vector<relative> stronger, relatives;
    std::vector<span> times; // of `stronger`
    const auto reach_of = [&](const track& strong) {
        return strong.when.widened(strong.is_region() ? now.longest_dropout() : now.bins());
    };
    const auto enrol = [&](track& strong, bool is_open) {
        stronger.push_back(
            { &strong, is_open && is_due(now, strong, all), is_open, stronger.size() });
        times.push_back(reach_of(strong));
    };
    const int64_t lately = now.heard.begin - now.heard.length() - now.pause(1);
    for (auto old = d_closed.rbegin(); old != d_closed.rend() && old->closed_at > lately; ++old)
        enrol(old->ended, false);

    bool is_any_due = false, has_grown = false;
    for (track& weak : d_open) {
        const bool weak_is_due = is_due(now, weak, all);
        const span weak_time = weak.is_region() ? reach_of(weak) : weak.when;
        relatives.clear();
        is_any_due |= weak_is_due;
        for (size_t i = 0; is_any_due && i < stronger.size(); ++i)
            if (times[i].gap_to(weak_time) < 0 && stronger[i].strong->energy >= weak.energy &&
                may_be_related(now, *stronger[i].strong, weak, stronger[i].is_open))
                relatives.push_back(stronger[i]);
        mark_neighbours(now, weak, relatives);

        relation found = relation::none;
        for (const relative& other : relatives) {
            if (!weak_is_due && !other.is_due)
                continue;
            found = relation_of(now, *other.strong, weak, other.is_neighbour);
            if (found == relation::part && other.is_open) {
                other.strong->absorb(weak, now.bins());
                has_grown |= other.strong->is_region();
                times[other.index] = reach_of(*other.strong);
            }
            if (found != relation::none)
                break;
        }
        if (found == relation::none) {
            enrol(weak, true);
        } else if (!weak.fragments.empty()) { // unreported, but it may explain weaker ones
            weak.fate = track::withheld;
            d_closed.push_back({ std::exchange(weak, {}), now.fresh.end });
            enrol(d_closed.back().ended, false);
        }
    }
    drop_empty();
    return has_grown;
}

std::vector<track*> tracker::close(const block& now, bool all)
{
    int64_t needed = now.heard.begin - now.heard.length() - now.pause(1);
    for (const track& open : d_open)
        needed = std::min(needed, open.when.begin);
    while (!d_closed.empty() && d_closed.front().closed_at + closing_slack(now) < needed)
        d_closed.pop_front();
    for (auto old = d_closed.rbegin(); old != d_closed.rend() && old->closed_at == now.fresh.begin;
         ++old)
        old->ended.forget_spectra();

    while (merge_relatives(now, all))
        ;
    std::vector<track*> complete;
    const auto retire = [&](track ended) {
        ended.fate = track::reported;
        d_closed.push_back({ std::move(ended), now.fresh.end });
        if (const track& last = d_closed.back().ended;
            last.energy > 0 && (last.is_region() || last.heard.variance() < no_direction))
            complete.push_back(&d_closed.back().ended);
    };
    for (track& open : d_open) {
        while (open.when.length() >= longest_track(d_interval)) {
            const int64_t hop = now.past.hop();
            retire(open.cut((open.when.begin + d_interval + hop / 2) / hop * hop, now.bins()));
        }
        if (all || has_ended(now, open))
            retire(std::exchange(open, {}));
    }
    drop_empty();
    std::stable_sort(complete.begin(), complete.end(),
                     [](const track* a, const track* b) { return a->when.end < b->when.end; });
    return complete;
}

} // namespace gr::sparsefusion::events
