#include "emitters/spells.h"

#include <utility>

namespace gr::sparsefusion::events {
namespace {

std::vector<span> spells_in(const segment_subspaces& subspaces, int64_t start, int64_t memory)
{
    const auto count = static_cast<int64_t>(subspaces.size());
    std::vector<span> spells{ { 0, count } };
    for (int64_t index = start + 1, heard_at = start; index < count; ++index)
        if (subspaces[index] && index - std::exchange(heard_at, index) > memory) {
            spells.back().end = index;
            spells.push_back({ index, count });
        }
    return spells;
}

/// Some of its segments, with no emitters.
scene excerpt(const scene& whole, const span& segments)
{
    const span values =
        whole.segments[segments.begin].values.joined(whole.segments[segments.end - 1].values);
    scene part;
    part.is_of_packets = whole.is_of_packets;
    part.filter = whole.filter;
    part.rows = whole.rows.middleCols(values.begin, values.length());
    for (int64_t index = segments.begin; index < segments.end; ++index)
        part.segments.emplace_back().values = whole.segments[index].values.shifted(-values.begin);
    return part;
}

} // namespace

void resolve_spells(const team& threads, scene& whole, segment_subspaces subspaces, int64_t start,
                    int64_t memory,
                    const std::function<void(scene&, const segment_subspaces&)>& resolve)
{
    const std::vector<span> spells = spells_in(subspaces, start, memory);
    std::vector<scene> parts = threads.map(spells.size(), [&](size_t i) {
        scene part = excerpt(whole, spells[i]);
        if (i == 0)
            part.emitters.swap(whole.emitters);
        const auto own = std::make_move_iterator(subspaces.begin() + spells[i].begin);
        resolve(part, { own, own + spells[i].length() });
        part.rows = {};
        return part;
    });
    auto place = whole.segments.begin();
    for (scene& part : parts) {
        for (scene::segment& each : part.segments) {
            for (size_t& k : each.members)
                k += whole.emitters.size();
            each.values = place->values;
            *place++ = std::move(each);
        }
        std::move(part.emitters.begin(), part.emitters.end(), std::back_inserter(whole.emitters));
    }
}

} // namespace gr::sparsefusion::events
