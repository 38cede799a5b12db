#pragma once

#include "separation/convolutive/filters.h"

// Separating filters for sound. A room's echoes last thousands of samples, but speech and music are
// far from steady in every narrow bin, so each bin is separated by itself.
namespace gr::sparsefusion::convolutive {

constexpr Index most_microphones = 8;

/// Throws std::invalid_argument unless filters for sound may have this length.
void check_room_taps(Index taps, Index channels, Index samples);

/// The length that spans a room's echoes, as far as there are samples for it; 0 for too few.
Index room_taps_for(Index samples, double sample_rate);

/// The most samples that are worth fitting to.
Index most_room_samples(Index taps, Index channels);

struct room_fit {
    /// Strongest first, each as the microphone that hears it best does.
    filter_bank unmixing;
    /// For each source, the filters to the channels, a row each.
    filter_bank mixing;
    /// Each source's spectral centroid, in cycles per sample.
    std::vector<double> frequencies;
};

/// `channels` are real, held as complex.
room_fit fit_room_filters(const matrix_view<sample>& channels, Index sources, Index taps);

} // namespace gr::sparsefusion::convolutive
