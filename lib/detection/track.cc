#include "detection/track.h"

namespace gr::sparsefusion::events {
namespace {

constexpr int slices_until_steady = 10;

/// A rise by this much on top of a steady signal is another transmitter.
constexpr float rise_over_steady = 5;

/// In bins. A wide signal is known by its density, since the noise or a burst on top of it breaks
/// it into peaks of any power.
constexpr int least_wide = 32;

bool within_factor(float a, float b, float factor) { return a < factor * b && b < factor * a; }

bool is_usual(const track& known, const peak& next)
{
    return known.where.width() >= least_wide ? within_factor(next.density, known.density, 3)
                                             : within_factor(next.power, known.usual, 2.5);
}

bool could_continue(const track& known, const peak& next, int64_t slice, int bins)
{
    if (known.where.gap_to(next.where, bins) > 0 || next.power * keying_range < known.level)
        return false;
    // A packet may open with a bare carrier, but a long narrow signal does not become a wide one.
    if (known.when.length() > 2 * slices_until_steady && next.where.width() >= least_wide &&
        next.where.width() > 3 * known.where.width() && 3 * next.density < known.density)
        return false;
    if (next.is_foot)
        return known.is_steady() && is_usual(known, next);
    if (known.is_steady())
        return known.where.width() >= least_wide ? next.density < rise_over_steady * known.density
                                                 : next.power < rise_over_steady * known.level;
    // A first slice may have caught the merest edge of a pulse.
    return slice == known.when.begin + 1 || next.power < keying_range * known.level;
}

} // namespace

track::track(const peak& first, int64_t slice)
    : where(first.where), when{ slice, slice + 1 }, strongest(first.power), level(first.power),
      usual(first.power), density(first.density)
{
}

bool track::is_steady() const { return steady_run >= slices_until_steady; }

bool track::lies_under(const track& other) const
{
    return is_steady() && 3 * other.where.width() < where.width() && other.density > 3 * density;
}

void track::add(const peak& next, int64_t slice, int bins)
{
    // The edge of a pulse is weak and wide, and says little about the band.
    const bool is_typical =
        (2 * next.power > level || (4 * next.power > level && 4 * next.density > density)) &&
        (!is_steady() || next.where.width() < 2 * where.width());
    if (next.power > 4 * strongest)
        where = next.where;
    else if (is_typical)
        where = where.joined(next.where, bins);

    if (slice >= when.end) {
        const bool was_usual = is_usual(*this, next);
        if (!is_steady())
            steady_run = slice == when.end && was_usual ? steady_run + 1 : 0;
        const float step = !is_steady() ? 1 / 3.0F : was_usual ? 1 / 16.0F : 1 / 128.0F;
        usual += (next.power - usual) * step;
        density += (next.density - density) * step;
        level *= 0.97F;
    }
    level = std::max(level, next.power);
    strongest = std::max(strongest, next.power);
    when.end = slice + 1;
}

void track::absorb(const track& other, int bins)
{
    where = where.joined(other.where, bins);
    if (other.when.begin < when.begin) {
        continues = other.continues;
        was_seen_to_start = other.was_seen_to_start;
    }
    when = when.joined(other.when);
    strongest = std::max(strongest, other.strongest);
    level = std::max(level, other.level);
}

void follow(std::vector<track>& tracks, const peak& next, int64_t slice, int bins)
{
    // A steady track keeps what is usual for it, or a burst on top of it would never end.
    const auto claim = [&](const track& known) {
        return std::pair(known.is_steady() && is_usual(known, next), known.level);
    };
    track* owner = nullptr;
    for (track& known : tracks)
        if (could_continue(known, next, slice, bins) && (!owner || claim(known) > claim(*owner)))
            owner = &known;
    if (!owner) {
        if (!next.is_foot && tracks.size() < most_tracks)
            tracks.emplace_back(next, slice);
        return;
    }

    owner->add(next, slice, bins);
    if (4 * next.power < owner->level)
        return;
    const auto bridged = std::find_if(tracks.begin(), tracks.end(), [&](const track& other) {
        return &other != owner && other.where.gap_to(next.where, bins) < 0 &&
               within_factor(other.level, owner->level, 4) &&
               within_factor(other.density, owner->density, 4);
    });
    if (bridged != tracks.end()) {
        owner->absorb(*bridged, bins);
        tracks.erase(bridged);
    }
}

} // namespace gr::sparsefusion::events
