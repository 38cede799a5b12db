#include "emitters/fragment.h"

#include "detection/bursts.h"

#include <volk/volk.h>

namespace gr::sparsefusion::events {
namespace {

/// The parts of the band whose gains are compared. Chance gives a deviance of over so many nats
/// once in a thousand, and the floor's error adds so many per observation.
constexpr Eigen::Index compared_parts = 8;
constexpr double chance_deviance = 12, floor_deviance = 0.03;

/// Gaussian noise has 2, and a modulated carrier under 1.7.
constexpr double least_noise_kurtosis = 1.75;

/// A step in the receiver's gain, or an impulse, has the floor's own shape and no steady envelope.
bool is_receivers_own(const block& now, const fragment& found, const row_array& power,
                      const span& values)
{
    if (found.shape.bins.length() < now.bins() || (now.past.channels() > 1 && !found.is_crowded))
        return false;
    // Stopbands hold the converter's noise, which the gain does not move.
    const row_array floor = pooled(now.floor, now.bins() / compared_parts);
    const row_array gains =
        1 +
        pooled(found.shape.in({ 0, now.bins() }, now.bins()), now.bins() / compared_parts) / floor;
    const row_array counts = (floor > floor.mean() / level_tolerance).cast<float>();
    const row_array ratios = gains.max(1 / static_cast<float>(level_tolerance)) /
                             ((gains * counts).sum() / counts.sum());
    const double observations = static_cast<double>(values.length()) / compared_parts;
    const double deviance = observations * (counts * (ratios - 1 - ratios.log())).sum();
    return deviance < chance_deviance + floor_deviance * values.length() &&
           kurtosis(power.segment(values.begin, values.length())) > least_noise_kurtosis;
}

} // namespace

std::vector<fragment> fragments_in(const block& now, const samples& values, int64_t first,
                                   const passband& filter, const row_array& noise,
                                   const row_array& background, const fragment& base)
{
    row_array power(values.size());
    volk_32fc_magnitude_squared_32f(power.data(), values.data(), values.size());
    const int64_t step = filter.decimation;
    const int64_t longest_gap = std::min(now.pause(filter.noise_width()), now.pause.keying_gap());

    std::vector<fragment> result;
    for (const burst& next : find_bursts(power, noise, filter.oversampling(), longest_gap / step)) {
        fragment found = base;
        const span place = next.place.widened(1).within({ 0, power.size() }); // with its ramps
        found.when =
            span{ (first + place.begin) * step, (first + place.end) * step }.within(now.heard);
        found.counted = found.when.within(now.fresh);
        if (found.counted.length() == 0)
            continue;
        found.shape = spectrum_of(&values[place.begin], place.length(), filter);
        found.shape.values -= pooled(background, found.shape.grain);
        found.shape.recentre(now.bins());
        found.power = found.shape.total();
        found.level = next.level;
        if (!(found.power > 0 && found.level > 0) || is_receivers_own(now, found, power, place))
            continue;
        found.place = occupancy(found.shape);
        found.is_unbroken =
            next.pulses == 1 && found.when.holds(now.fresh.widened(-now.past.hop()));
        if (found.is_unbroken) // a baseline is read bin by bin
            found.shape = found.shape.fine();
        result.push_back(std::move(found));
    }
    return result;
}

std::vector<fragment> fragments_in(const block& now, const scene& resolved)
{
    const auto& segments = resolved.segments;
    const auto segment_count = static_cast<int64_t>(segments.size());
    std::vector<span> lives(resolved.emitters.size(), { segment_count, 0 });
    for (int64_t index = 0; index < segment_count; ++index)
        for (const size_t k : segments[index].members)
            lives[k] = lives[k].joined({ index, index + 1 });

    const passband& filter = *resolved.filter;
    const double unit = now.noise_in(filter);
    const row_array floor = filter.gains.square() * values_in(now.floor, filter.bins);
    const auto fragments_of = [&](size_t k) -> std::vector<fragment> {
        if (lives[k].length() == 0)
            return {};
        const span life = lives[k].widened(1).within({ 0, segment_count });
        const int64_t first = segments[life.begin].values.begin;
        samples values(segments[life.end - 1].values.end - first);
        row_array noise(values.size());
        fragment base;
        base.heard = resolved.emitters[k];
        base.is_polished = resolved.is_of_packets;
        base.weights = now.beam_of(base.heard.direction);
        double gain = 0; // of the noise
        for (int64_t index = life.begin; index < life.end; ++index) {
            const auto& part = segments[index];
            interference others(now.past.channels());
            double own = 0;
            for (size_t i = 0; i < part.members.size(); ++i)
                if (part.members[i] == k)
                    own = part.powers[i];
                else
                    others.add(resolved.emitters[part.members[i]], part.powers[i]);
            const auto [weights, residual] = others.beam_for(base.heard, own);
            Eigen::Map<matrix<sample>>(&values[part.values.begin - first], 1,
                                       part.values.length()) =
                resolved.outputs(weights * std::sqrt(unit), part.values);
            noise.segment(part.values.begin - first, part.values.length()) = residual * unit;
            gain += weights.squaredNorm() / static_cast<double>(life.length());
            base.is_crowded |= part.is_crowded;
        }
        return fragments_in(now, values, filter.values_for(now.heard).begin + first, filter, noise,
                            floor * gain, base);
    };
    std::vector<fragment> result;
    for (std::vector<fragment>& found : now.threads.map(lives.size(), fragments_of))
        std::move(found.begin(), found.end(), std::back_inserter(result));
    return result;
}

} // namespace gr::sparsefusion::events
