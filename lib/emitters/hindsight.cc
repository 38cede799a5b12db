#include "emitters/hindsight.h"

#include "emitters/cutout.h"

#include <map>
#include <set>

namespace gr::sparsefusion::events {
namespace {

/// sin² of an angle, some 3° of bearing. A block that leaves less has done well enough.
constexpr double notable_error = 0.01;

/// In blocks: a shorter track has too little more to offer than one.
constexpr int64_t least_hindsight = 4;

/// sin² of the angle between two columns, under which they are pieces of one emitter.
constexpr double one_emitter = 0.002;

bool shares_band(const block& now, const track& other, const span& band)
{
    return other.place.core.beside(band, now.bins()).gap_to(band) < 0;
}

/// Whether a track is one signal, mostly without gaps. Keyed senders part well by theirs.
bool is_unkeyed(const track& heard)
{
    int64_t length = 0;
    for (const fragment& each : heard.fragments)
        length += each.is_keyed() ? 0 : each.counted.length();
    return 2 * length > heard.when.length() && !heard.is_region() && !heard.is_pedestal();
}

/// The independent values on which the chance correlation of two signals depends.
double observations_of(const block& now, const track& a, const track& b, const span& when)
{
    return now.observations(std::max(a.place.width, b.place.width), when);
}

/// Whether a block parts these two poorly, and they were on together for long enough to do better.
bool are_ill_parted(const block& now, const track& a, const track& b)
{
    const auto [weaker, stronger] = std::minmax(a.level, b.level);
    return a.when.within(b.when).length() > least_hindsight * now.heard.length() &&
           shares_band(now, b, a.place.core) &&
           stronger / weaker > notable_error * observations_of(now, a, b, now.heard) &&
           misalignment(a.heard.direction, b.heard.direction) > one_emitter && is_unkeyed(b);
}

/// The emitter of a stretch that a track's beam heard the most of.
struct sender {
    size_t index = 0;
    double energy = 0; ///< in that track's time
};

sender sender_of(const block& then, const scene& resolved, const track& heard,
                 const tracker& others)
{
    const passband& filter = *resolved.filter;
    const span when = heard.when.within(then.heard);
    const span values = filter.values_for(when).shifted(-filter.values_for(then.heard).begin);
    const spatial_matrix weights =
        zero_forcing(resolved.emitters, resolved.segments.front().members);
    const matrix<sample> sent = resolved.outputs(weights, values);
    const matrix<sample> beam =
        beamed(then, heard, others, resolved, then.heard).middleCols(values.begin, values.length());

    const Eigen::ArrayXf energies = sent.rowwise().squaredNorm();
    Eigen::Index most = 0;
    ((sent * beam.adjoint()).array().abs2() / (energies + 1e-30F)).col(0).maxCoeff(&most);
    const double power = energies[most] / std::max<double>(values.length(), 1) -
                         weights.col(most).squaredNorm(); // less the noise
    return { size_t(most), std::max(power, 0.0) * then.noise_in(filter) * when.length() };
}

void review(const block& now, const track& due, tracker& tracks, resolver& columns)
{
    const std::vector<const track*> others = tracks.during(now, due.when);
    span band = due.place.occupied;
    double fewest = INFINITY; // independent values
    for (const track* other : others)
        if (are_ill_parted(now, due, *other)) {
            fewest =
                std::min(fewest, observations_of(now, due, *other, due.when.within(other->when)));
            band = band.joined(other->place.occupied.beside(band, now.bins()));
        }
    if (std::isinf(fewest))
        return;
    block then = now;
    then.heard = due.when.within({ 0, now.heard.end });
    const std::optional<scene> resolved = columns.part_all(then, band, fewest);
    if (!resolved)
        return;

    std::map<const track*, sender> senders;
    std::set<size_t> tracked;
    for (const track* other : others)
        if (shares_band(now, *other, band) && other->when.gap_to(then.heard) < 0) {
            if (other->is_region())
                return;
            senders[other] = sender_of(then, *resolved, *other, tracks);
            tracked.insert(senders[other].index);
        }
    // An emitter that is no track's is a ghost of one that moves, and no one column would do.
    if (tracked.size() < resolved->emitters.size())
        return;
    for (track& each : tracks.open())
        if (const double energy = each.energy_in(then.heard);
            energy > 0 && senders.count(&each) && is_unkeyed(each) &&
            band.holds(each.place.core.beside(band, now.bins()).widened(-1))) {
            const sender& its = senders[&each];
            each.correct(then.heard, resolved->emitters[its.index],
                         std::min(its.energy / energy, 1.0), now.bins());
            each.reviewed_at = now.fresh.end;
        }
}

} // namespace

void part_in_hindsight(const block& now, tracker& tracks, bool all, resolver& columns)
{
    if (now.past.channels() == 1)
        return;
    for (const track& each : tracks.open())
        if (each.when.length() > least_hindsight * now.heard.length() &&
            tracks.is_due(now, each, all) && each.reviewed_at < now.fresh.end && is_unkeyed(each))
            review(now, each, tracks, columns);
}

} // namespace gr::sparsefusion::events
