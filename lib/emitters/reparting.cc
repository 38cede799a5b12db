#include "emitters/reparting.h"

namespace gr::sparsefusion::events {
namespace {

/// Two came and went together if they share this much of their time. Then neither was alone for
/// long enough to show its column.
constexpr double together = 0.85;

/// Independent samples. Longer collisions have given the blocks enough of them.
constexpr double longest_reparted = 4000;

/// Gives each track the nearest column that is left, the best matches first. Only the first
/// `partners` take theirs.
void hand_out(std::vector<response> columns, const std::vector<track*>& group, size_t partners)
{
    std::vector<track*> left = group;
    while (!left.empty()) {
        size_t owner = 0, column = 0;
        const auto apart = [&](size_t t, size_t c) {
            return misalignment(left[t]->heard.direction, columns[c].direction);
        };
        for (size_t t = 0; t < left.size(); ++t)
            for (size_t c = 0; c < columns.size(); ++c)
                if (apart(t, c) < apart(owner, column))
                    std::tie(owner, column) = std::pair(t, c);
        track& heard = *left[owner];
        if (static_cast<size_t>(std::find(group.begin(), group.end(), &heard) - group.begin()) <
            partners) {
            heard.is_parted_again = true;
            heard.heard = columns[column];
            for (fragment& each : heard.fragments)
                each.heard = heard.heard;
        }
        left.erase(left.begin() + static_cast<ptrdiff_t>(owner));
        columns.erase(columns.begin() + static_cast<ptrdiff_t>(column));
    }
}

void part_group(const block& now, track& ended, const std::vector<track*>& others,
                resolver& columns)
{
    std::vector<track*> group{ &ended }, bystanders;
    span when = ended.when;
    const span band = ended.place.occupied;
    for (track* other : others) {
        const int64_t common = other->when.within(ended.when).length();
        if (other == &ended || common <= now.bins() ||
            other->place.occupied.beside(band, now.bins()).gap_to(band) >= 0)
            continue;
        const bool is_partner = common > together * other->when.joined(ended.when).length();
        (is_partner ? group : bystanders).push_back(other);
        if (is_partner)
            when = when.within(other->when);
    }
    const size_t partners = group.size();
    if (partners < 2)
        return;
    group.insert(group.end(), bystanders.begin(), bystanders.end());
    std::vector<response> found = columns.part(now, band.widened(band.length() / 4), when);
    if (found.size() == group.size())
        hand_out(std::move(found), group, partners);
}

} // namespace

void part_again(const block& now, const std::vector<track*>& complete, std::vector<track>& open,
                resolver& columns)
{
    std::vector<track*> all = complete;
    for (track& each : open)
        all.push_back(&each);
    for (track* ended : complete)
        if (now.past.channels() > 1 && !ended->is_parted_again &&
            !ended->fragments.front().is_polished &&
            ended->when.length() * ended->place.width / now.bins() < longest_reparted)
            part_group(now, *ended, all, columns);
}

} // namespace gr::sparsefusion::events
