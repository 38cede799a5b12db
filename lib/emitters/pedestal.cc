#include "emitters/pedestal.h"

#include "detection/noise_floor.h"

namespace gr::sparsefusion::events {
namespace {

/// Enough that a few signals on top of a pedestal leave most of them free.
constexpr Eigen::Index subbands = 32;

/// The share of the band that it fills, and of the block.
constexpr double pedestal_share = 0.9, lasting_share = 0.25;

/// As a power ratio to the noise: less is no hindrance.
constexpr float least_pedestal = 2;

/// As a power ratio to the noise: a level for subbands that have none, since levels must be
/// positive.
constexpr float least_subband = 0.01F;

} // namespace

std::optional<fragment> take_pedestal(const block& now, beam_view& view)
{
    const power_plane& plane = view.plane;
    if (plane.bins.length() < pedestal_share * now.bins())
        return std::nullopt;

    // The frames in which most of the band is up, so that one which starts or stops counts in full.
    const Eigen::Index width = plane.bins.length() / subbands;
    const row_array floor = pooled(view.floor, width);
    span rows{ plane.cells.rows(), 0 };
    int64_t count = 0;
    for (Eigen::Index row = 0; row < plane.cells.rows(); ++row)
        if ((pooled(plane.cells.row(row), width) > least_pedestal * floor).count() >=
            pedestal_share * subbands) {
            rows = rows.joined({ row, row + 1 });
            ++count;
        }
    if (count < lasting_share * plane.cells.rows() || count < pedestal_share * rows.length())
        return std::nullopt;

    const span circle{ 0, now.bins() };
    const row_array excess =
        spectrum{ plane.bins, mean_of_rows(plane.cells, rows.begin, rows.length()) - view.floor }
            .in(circle, now.bins());
    row_array levels(subbands);
    for (Eigen::Index i = 0; i < subbands; ++i) {
        const auto part = excess.segment(i * now.bins() / subbands, now.bins() / subbands);
        levels[i] =
            std::max(quantile({ part.begin(), part.end() }, 0.5), least_subband * view.floor[0]);
    }
    fragment found = view.base;
    found.shape = { circle, floor_curve(receivers_share(levels, [](const span&) { return false; }),
                                        now.bins()) };
    found.shape.add_to(view.floor, plane.bins, 1, now.bins());
    const span frames = rows.shifted(now.frames.begin);
    found.when = span{ rows.begin > 0 ? frames.begin * now.past.hop() : now.heard.begin,
                       frames.end < now.frames.end ? frames.end * now.past.hop() : now.heard.end };
    found.counted = found.when.within(now.fresh);
    found.power = found.level = found.shape.total();
    found.place = occupancy(found.shape);
    found.is_pedestal = true;
    return found.counted.length() > 0 ? std::optional(std::move(found)) : std::nullopt;
}

} // namespace gr::sparsefusion::events
