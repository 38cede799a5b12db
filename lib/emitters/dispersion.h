#pragma once

#include "detection/series.h"

#include <gnuradio/sparsefusion/matrix.h>

// A transmitter is one column only while its channel is still and has no echoes. Otherwise the
// channels hear its signal y through gains that change smoothly over time or over frequency, and it
// fills further dimensions with ghosts of itself.
//
// `oversampling` is the values per independent one, and channels have noise of power 1.
namespace gr::sparsefusion::events {

/// Independent values, under which the tests say nothing.
constexpr double least_for_dispersion = 128;

/// Whether the signals' subspace turns steadily from one short tile of values to the next, or its
/// strongest axis does, as when close carriers beat. Senders that come and go make it jump, and
/// noise makes it jitter.
bool shows_motion(const matrix_view<sample>& channels, double oversampling);

/// Whether what one column leaves of the channels holds a filtered copy of the signal.
///
/// Those rows r are whitened, and each tile i of their spectra is regressed on y's:
/// dᵢ = Σ r y* / √Σ|y|². The statistic is Re Σ dᵢᴴ dᵢ₊₁ per value. It is 0 on average for
/// independent signals, and near 1 for each dimension that is a ghost.
bool shows_echoes(const matrix_view<sample>& channels, const matrix_view<sample>& signal,
                  double oversampling);

/// By the same statistic, whether a row is a copy of the signal, filtered or through a slow gain.
bool is_copy(const matrix_view<sample>& row, const matrix_view<sample>& signal,
             double oversampling);

} // namespace gr::sparsefusion::events
