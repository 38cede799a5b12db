#pragma once

#include "separation/estimation/components.h"
#include "separation/statistics/matrices.h"

// The signs that a channel moved within a stretch, x(t) = A(t) s(t). To first order
// A(t) s = A s + A′ t s, so each source gains a ghost: its own waveform, times a gain that changes
// slowly, from another direction. Over the whole stretch the two are uncorrelated, but in each
// short block they are coherent, which independent sources are not. T is float or its complex.
namespace gr::sparsefusion {

/// Finds the ghosts on weak principal axes, by regression on the strong ones block by block.
template <class T>
class ghost_finder
{
public:
    /// `whitened` must outlive this. Unless the channel is known to be `moving`, only faint
    /// ghosts are sought, since a source that takes over from another looks like a strong one.
    ghost_finder(const whitened_channels<T>& whitened, Eigen::Index blocks, bool moving);

    /// The share of an axis's power that is ghosts, or 0 unless that is significant.
    double share(Eigen::Index axis) const;

    /// The axis without them.
    matrix<T> remainder(Eigen::Index axis) const;

private:
    /// How many axes are strong enough to have a ghost on this one.
    Eigen::Index parents(Eigen::Index axis) const;

    const whitened_channels<T>& d_whitened;
    bool d_moving;
    matrix_set<T> d_factors; ///< Cholesky's, of each block's covariance
};

/// The lag, in samples, at which a signal that still predicts itself counts as a spectral line.
constexpr Eigen::Index line_lag = 32;

/// A squared correlation at line_lag above this is a line worth removing.
constexpr double audible_line = 0.1;

/// Each row's correlation with itself at that lag. Rows have unit power.
template <class T>
column<wide<T>> line_correlations(const matrix_view<T>& rows);

/// Row i of the result is xᵢ(t + line_lag) − predictors[i] · xᵢ(t), which lacks the line.
template <class T>
matrix<T> without_lines(const matrix_view<T>& rows, const column<wide<T>>& predictors);

/// The largest power, against a source's own, with which another leaks into it as the channel
/// moves; or 0 unless that is significant. `separating` · `outputs` are the sources, and `kinds`
/// describes them. Lines are left out, since independent carriers are coherent for a block too.
template <class T>
double moving_leak(const matrix_view<T>& outputs, const matrix<wide<T>>& separating,
                   const std::vector<component_traits>& kinds);

} // namespace gr::sparsefusion
