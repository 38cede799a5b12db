#pragma once

#include "separation/convolutive/filters.h"

// The filter that follows an equalizer, and gives its source the least distortion. Spectra here
// have their bins evenly around the circle, from frequency 0 on.
namespace gr::sparsefusion::convolutive {

/// The filter with these gains and this delay, under a Tukey window.
multichannel_filter shaping_filter(const column<wide_sample>& gains, Index delay, Index reach);

/// The minimal distortion principle (Matsuoka 2002), widened from each antenna to any beam.
///
/// The `paths` A, a column for each bin, lead from an output to the channels, so a beam w hears its
/// source, and no other, through the gains B = wᴴ A. It can null an echo for each antenna to spare,
/// and has none of the equalizer's own errors. This gives the B that comes nearest, in least
/// squares, to the best guess at the source: the output's phase, and the magnitude ‖A‖ averaged
/// with its mirror image, since a transmitter's spectrum is symmetric.
///
/// The output's spectrum is `powers`, about `centre` in cycles per sample, and the gains keep its
/// power. The strongest path has the `delay`.
column<wide_sample> least_distorting_gains(matrix<wide_sample> paths, const column<double>& powers,
                                           double centre, Index delay);

} // namespace gr::sparsefusion::convolutive
