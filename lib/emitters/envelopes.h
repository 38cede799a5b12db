#pragma once

#include "detection/series.h"
#include "emitters/response.h"

namespace gr::sparsefusion::events {

/// Improves the B of rows = B s + noise where sources have steady envelopes, as FM, FSK and MSK do.
///
/// Joint diagonalization leaves its outputs uncorrelated, but two short packets are correlated by
/// chance and by their preambles, which leaves some −15 dB of each in the other. The least-squares
/// constant modulus algorithm (Agee 1989) has no such limit. It repeats
///
///     s = y / |y|,    y = s rowsᴴ (rows rowsᴴ)⁻¹ rows
///
/// and then B = rows sᴴ (s sᴴ)⁻¹.
///
/// Returns whether every envelope was steady. A source whose envelope is not keeps s = y.
bool fit_to_envelopes(const matrix<sample>& rows, spatial_matrix& mixing);

} // namespace gr::sparsefusion::events
