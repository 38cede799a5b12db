#pragma once

#include "separation/estimation/components.h"

#include <optional>

namespace gr::sparsefusion {

/// Whether the mean of a window of IQ holds a carrier on tune that fades. A receiver's offsets hold
/// still or step, while such a mean wanders smoothly, which the serial correlation of the blocks'
/// means shows (von Neumann 1941). `found` is its solution.
bool mean_fades(const matrix_view<std::complex<float>>& window,
                const components<std::complex<double>>& found);

/// The receiver's offsets in a window of IQ whose channel moves, and whose mean holds a little of
/// every strong source. They are the generalized least squares fit c to the blocks' means, each
/// weighted by the inverse of the block's covariance about c.
column<std::complex<double>> offsets_under_fading(const matrix_view<std::complex<float>>& window);

/// Follows the channels' mean, which is the receiver's DC offsets plus the carrier of any source
/// that is exactly on tune. W is double or its complex.
///
/// A carrier shows itself by its modulation, and the rest of the mean is then known to be the
/// receiver's. From there on the carrier stays a source, even while it is bare. It also shows
/// itself by fading, and the offsets are then what they were before it came.
template <class W>
class offset_tracker
{
public:
    explicit offset_tracker(Eigen::Index channels)
        : d_mean(column<W>::Zero(channels)), d_offsets(d_mean)
    {
    }

    /// What to remove from outputs whose sources do not own their mean.
    const column<W>& mean() const { return d_mean; }

    /// The receiver's own offsets, if a known carrier adds to them in this `mean`.
    std::optional<column<W>> offsets_under_carrier(const column<W>& mean) const;

    /// Takes mean_fades's answer for a window.
    void note_fading(bool fades);

    /// Takes a solution about offsets_under_carrier.
    void follow_carrier(const column<W>& mean);

    /// Takes a solution about `mean`.
    void follow(const components<W>& found, const column<W>& mean);

private:
    column<W> d_mean, d_offsets, d_carrier;
    int d_averaged = 0;
    int d_fading_for = 0; ///< windows
};

} // namespace gr::sparsefusion
