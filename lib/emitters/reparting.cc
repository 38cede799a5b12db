#include "emitters/reparting.h"

namespace gr::sparsefusion::events {
namespace {

/// A column with more variance than this leaves crosstalk of about −30 dB.
constexpr double rough_variance = 1e-3;

bool is_rough(const track& heard)
{
    return std::any_of(heard.fragments.begin(), heard.fragments.end(), [](const fragment& each) {
        return !each.is_polished && each.heard.variance() > rough_variance;
    });
}

/// Gives each track the nearest column that is left, the best matches first.
void hand_out(std::vector<response> columns, std::vector<track*> tracks, const span& when)
{
    while (!tracks.empty()) {
        size_t owner = 0, column = 0;
        const auto apart = [&](size_t t, size_t c) {
            return misalignment(tracks[t]->heard.direction, columns[c].direction);
        };
        for (size_t t = 0; t < tracks.size(); ++t)
            for (size_t c = 0; c < columns.size(); ++c)
                if (apart(t, c) < apart(owner, column))
                    std::tie(owner, column) = std::pair(t, c);
        track& heard = *tracks[owner];
        heard.is_parted_again = true;
        const response& better = columns[column];
        for (fragment& each : heard.fragments)
            if (each.when.gap_to(when) < 0 && each.heard.variance() > better.variance() / 4)
                each.heard = better;
        if (heard.heard.variance() > better.variance() / 4)
            heard.heard = better;
        tracks.erase(tracks.begin() + static_cast<ptrdiff_t>(owner));
        columns.erase(columns.begin() + static_cast<ptrdiff_t>(column));
    }
}

void part_group(const block& now, track& ended, const std::vector<track*>& others,
                resolver& columns)
{

    std::vector<track*> group{ &ended };
    span when = ended.when, bins = ended.place.occupied;
    for (track* other : others) {
        const span band = other->place.occupied.beside(bins, now.bins());
        const int64_t common = other->when.within(ended.when).length();
        if (other == &ended || common <= now.bins() || band.gap_to(ended.place.occupied) >= 0)
            continue;
        if (2 * common < std::max(ended.when.length(), other->when.length()) && is_rough(*other))
            return; // it came at another time, which regression has made use of
        group.push_back(other);
        if (is_rough(*other))
            when = when.within(other->when);
    }
    if (group.size() < 2 ||
        std::none_of(group.begin() + 1, group.end(),
                     [](track* other) { return is_rough(*other); }) ||
        static_cast<int>(group.size()) > now.past.channels() || when.length() <= now.bins())
        return;
    std::vector<response> found = columns.part(now, bins.widened(1), when);
    if (found.size() == group.size())
        hand_out(std::move(found), std::move(group), when);
}

} // namespace

void part_again(const block& now, const std::vector<track*>& complete, std::vector<track>& open,
                resolver& columns)
{
    std::vector<track*> all = complete;
    for (track& each : open)
        all.push_back(&each);
    for (track* ended : complete)
        if (!ended->is_parted_again && is_rough(*ended))
            part_group(now, *ended, all, columns);
}

} // namespace gr::sparsefusion::events
