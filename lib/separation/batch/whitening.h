#pragma once

#include "linalg/decompositions.h"

// Whitening that no channel's units affect. W is double or std::complex<double>.
namespace gr::sparsefusion::batch {

template <class W>
struct whitening {
    /// `forward` takes centred channels to a unitary mixture of the sources, plus noise.
    /// `backward` takes that mixture back to the channels.
    matrix<W> forward, backward;
    /// Each channel's noise variance.
    column<double> noise;
};

/// The principal axes of channels that have each been brought to unit variance.
template <class W>
class channel_axes
{
public:
    /// `rounding` is the variance that the samples' precision alone could give each channel.
    channel_axes(const matrix<W>& covariance, const column<double>& rounding);

    /// The number of axes that hold more than rounding.
    Eigen::Index rank() const { return d_rank; }

    /// Whether an axis is too weak for sums of floats to have measured it.
    bool has_faint_axis() const;

    /// An invertible matrix that brings even faint axes near unit variance.
    matrix<W> rough_whitener() const;

    /// For 0 ≤ sources ≤ rank(). What lies beyond the sources is taken as each channel's own noise.
    /// `units` take each channel back to the scale at which it was recorded.
    whitening<W> whiten(Eigen::Index sources, const column<double>& units) const;

private:
    column<double> first_noise_shares(Eigen::Index sources, const column<double>& units) const;
    column<double> noise_shares(Eigen::Index sources, const column<double>& units) const;

    column<double> d_spreads, d_scales; ///< standard deviations and their inverses; 0 if constant
    matrix<W> d_correlation;
    eigensystem<W> d_axes;
    Eigen::Index d_rank = 0;
};

} // namespace gr::sparsefusion::batch
