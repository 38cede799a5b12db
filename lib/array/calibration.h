#pragma once

#include "array/manifold.h"

namespace gr::sparsefusion::antennas {

/// The manifold at these positions that best explains the sightings.
///
/// Dividing a sighting by the ideal steering vector leaves the antennas' gains g(azimuth), times an
/// unknown scalar. Their principal direction is the cables' part. What is left is smoothed over
/// azimuth by Gaussian-process regression (Rasmussen and Williams 2006, chapters 2 and 5), and kept
/// as the patterns if it predicts sightings that were left out.
manifold calibrate(const std::vector<antenna_array::point>& positions,
                   const std::vector<sighting>& sightings);

} // namespace gr::sparsefusion::antennas
