#pragma once

#include <cstddef>
#include <map>

namespace gr::sparsefusion {

/// How a solution's signs of motion (estimation/motion.h) compare with what is tolerable. Above 1,
/// its stretch must be halved. Only the weights of a `whole_window` have no slope.
double excess_motion(double leak, double ghosts, bool whole_window);

/// Chooses into how many segments a window is cut, so that the channel moves little within each.
class memory_chooser
{
public:
    /// To begin the next window with: a power of two.
    std::ptrdiff_t segments() const { return d_segments; }

    /// Notes a segment that was kept, which is one of `parts` of the window.
    void keep(std::ptrdiff_t parts, double excess);

    /// Ends a window. The next begins with segments as long as most of this one's, or longer if
    /// these showed little motion, which grows with the square of their length.
    void choose();

private:
    std::ptrdiff_t d_segments = 1;
    std::map<std::ptrdiff_t, double> d_shares; ///< of the window, by `parts`
    double d_mean_excess = 0;
};

} // namespace gr::sparsefusion
