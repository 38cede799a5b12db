#pragma once

#include "separation/estimation/components.h"

#include <optional>

namespace gr::sparsefusion {

/// The receiver's offsets in a window of IQ whose channel moves. A carrier on tune is then a mean
/// that turns, and the offsets are the point c that the blocks' means turn about: their generalized
/// least squares fit, each block weighted by the inverse of its covariance about c.
column<std::complex<double>> offsets_under_fading(const matrix_view<std::complex<float>>& window);

/// Follows the channels' mean, which is the receiver's DC offsets plus the carrier of any source
/// that is exactly on tune. W is double or its complex.
///
/// A carrier shows itself by its modulation, and the rest of the mean is then known to be the
/// receiver's. From there on the carrier stays a source, even while it is bare.
template <class W>
class offset_tracker
{
public:
    explicit offset_tracker(Eigen::Index channels) : d_mean(column<W>::Zero(channels)) {}

    /// What to remove from outputs whose sources do not own their mean.
    const column<W>& mean() const { return d_mean; }

    /// The receiver's own offsets, if a known carrier adds to them in this `mean`.
    std::optional<column<W>> offsets_under_carrier(const column<W>& mean) const
    {
        if (d_carrier.size() == 0)
            return std::nullopt;
        const column<W> carrier = mean - d_offsets;
        const double before = d_carrier.squaredNorm(), now = carrier.squaredNorm();
        if (now < faded_carrier * before ||
            std::norm(carrier.dot(d_carrier)) < same_direction * before * now)
            return std::nullopt;
        return d_offsets;
    }

    /// Takes a solution about offsets_under_carrier.
    void follow_carrier(const column<W>& mean)
    {
        d_carrier = mean - d_offsets;
        d_mean = d_offsets;
        d_averaged = 0;
    }

    /// Takes a solution about `mean`.
    void follow(const components<W>& found, const column<W>& mean)
    {
        // One window's mean holds a little of every slow source, so it is averaged unless it jumps.
        const bool jumped = found.axes.whitening.lazyProduct(mean - d_mean).squaredNorm() > jump;
        d_averaged = jumped ? 1 : std::min(d_averaged + 1, most_averaged);
        d_mean += (mean - d_mean) / double(d_averaged);
        for (Eigen::Index i = 0; i < found.size(); ++i) {
            const W carrier = found.unmixing.row(i).lazyProduct(mean).value();
            if (found.kinds[i].is_source && found.kinds[i].has_carrier &&
                std::norm(carrier) > strong_carrier) {
                d_carrier = found.mixing.col(i) * carrier;
                d_offsets = mean - d_carrier;
                // A column found from the modulation alone is too rough for so strong a carrier.
                if (found.sources() < mean.size() &&
                    lies_among_sources(found, mean, std::norm(carrier))) {
                    d_carrier = mean;
                    d_offsets.setZero();
                }
            }
        }
    }

private:
    /// Whether no more of `mean` lies outside the sources' span than an error of -30 dB explains.
    static bool lies_among_sources(const components<W>& found, const column<W>& mean,
                                   double carrier_power)
    {
        double outside = found.rest().lazyProduct(mean).squaredNorm();
        for (Eigen::Index i = found.sources(); i < found.size(); ++i)
            outside += found.unmixing.row(i).lazyProduct(mean).squaredNorm();
        return outside < 0.05 + 1e-3 * carrier_power;
    }

    static constexpr int most_averaged = 16;
    static constexpr double jump = 0.1;           ///< as a share of the power along the change
    static constexpr double strong_carrier = 2;   ///< against its modulation, as AM's is at least
    static constexpr double faded_carrier = 0.1;  ///< 10 dB below the last: it has stopped
    static constexpr double same_direction = 0.7; ///< a squared cosine, loose enough for fading

    column<W> d_mean, d_offsets, d_carrier;
    int d_averaged = 0;
};

} // namespace gr::sparsefusion
