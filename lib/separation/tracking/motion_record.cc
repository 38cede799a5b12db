#include "separation/tracking/motion_record.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace gr::sparsefusion {
namespace {

/// The samples in a part. In so many, the slowest fading that matters turns a column just visibly.
constexpr Eigen::Index part_length = 2048;

/// Turns beyond a column's usual error: 4° in a window, and 2° in a part.
constexpr double window_turn = 0.005;
constexpr double part_turn = 0.001;

std::optional<double> turn_between(const std::vector<source_track>& before,
                                   const std::vector<source_track>& after)
{
    double turn = 0, power = 0;
    for (const source_track& first : before)
        for (const source_track& last : after)
            if (first.number == last.number && first.silent_for + last.silent_for == 0) {
                // A column's squared length is the number of channels.
                const auto cosine = first.mixing.dot(last.mixing) / double(last.mixing.size());
                turn += last.power * (1 - std::norm(cosine));
                power += last.power;
            }
    return power > 0 ? std::optional(turn / power) : std::nullopt;
}

/// Whether a track has begun or ended, fallen silent or woken, or changed its power by 10 dB.
bool shows_edge(const std::vector<source_track>& before, const std::vector<source_track>& after)
{
    constexpr double step = 10;
    return !std::equal(before.begin(), before.end(), after.begin(), after.end(),
                       [](const source_track& first, const source_track& last) {
                           return first.number == last.number &&
                                  (first.silent_for == 0) == (last.silent_for == 0) &&
                                  first.power < step * last.power &&
                                  last.power < step * first.power;
                       });
}

} // namespace

void motion_record::add(const std::vector<source_track>& tracks, Eigen::Index length)
{
    if (length == 0) {
        d_first = d_part_start = tracks;
        return;
    }
    d_part_length += length;
    // An edge moves the other sources' minimum-variance weights, so no part may hold one.
    if (shows_edge(d_part_start, tracks)) {
        d_has_edges = true;
        d_earlier_turn = std::max(d_earlier_turn, std::exchange(d_turn, 0));
        d_first.clear();
    } else {
        d_turn = turn_between(d_first, tracks).value_or(0);
        if (d_part_length < part_length)
            return;
        if (const auto turn = turn_between(d_part_start, tracks))
            d_votes += *turn > part_turn ? 1 : -1;
        if (d_first.empty()) // the tracks have had a part in which to settle
            d_first = tracks;
    }
    d_part_start = tracks;
    d_part_length = 0;
}

bool motion_record::has_turned() const
{
    return std::max(d_turn, d_earlier_turn) > window_turn || (d_has_edges && turns_steadily());
}

bool motion_record::turns_steadily() const { return d_votes > 1; }

} // namespace gr::sparsefusion
