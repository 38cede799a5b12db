#include "separation/tracking/memory.h"

#include <algorithm>

namespace gr::sparsefusion {
namespace {

/// The leak between sources that weights bear if they hold still (-27 dB), and if they follow a
/// slope, which takes out nearly all of it (-17 dB).
constexpr double still_leak = 0.002, sloping_leak = 0.02;

/// Ghosts of this share cost 0.1 dB, and leave a source's columns in neighbouring segments alike
/// enough to be recognized.
constexpr double most_ghosts = 0.02;

/// Segments are doubled below this mean excess: it then grows fourfold, and few exceed 1.
constexpr double room_to_double = 0.1;

} // namespace

double excess_motion(double leak, double ghosts, bool whole_window)
{
    return std::max(leak / (whole_window ? still_leak : sloping_leak), ghosts / most_ghosts);
}

void memory_chooser::keep(std::ptrdiff_t parts, double excess)
{
    d_shares[parts] += 1.0 / parts;
    d_mean_excess += excess / parts;
}

void memory_chooser::choose()
{
    const std::ptrdiff_t before = d_segments;
    double covered = 0;
    for (auto next = d_shares.begin(); covered < 0.5 && next != d_shares.end(); ++next) {
        d_segments = next->first;
        covered += next->second;
    }
    if (d_shares.size() == 1 && d_segments == before && d_mean_excess < room_to_double)
        d_segments = std::max<std::ptrdiff_t>(d_segments / 2, 1);
    // Half a window that holds still is the sign of one sudden change.
    if (d_segments == 2 && before == 1)
        d_segments = 1;
    d_shares.clear();
    d_mean_excess = 0;
}

} // namespace gr::sparsefusion
