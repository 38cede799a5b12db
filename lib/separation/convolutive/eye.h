#pragma once

#include "separation/convolutive/descent.h"

// Equalizing a keyed real signal: on-off keying, ASK or BPSK. Its envelope says little about its
// echoes, and on-off keying has the kurtosis of noise, but its levels on the carrier's axis are
// few. `line` is twice the carrier's frequency, in cycles per sample.
namespace gr::sparsefusion::convolutive {

/// The share of an output's modulation that two levels on the carrier's axis explain: 2/π if it is
/// real and Gaussian, 0.75 for 4-ASK, and up to 1 for keying.
double eye_opening(const column<sample>& output, double line);

/// Sato's (1975) equalizer, in batch: decides between two levels, and takes the Wiener filter
/// towards those decisions, for as long as the eye opens. Gives nothing unless it shows keying.
std::optional<equalizer> open_eye(delay_stack& stack, double line, const column<sample>& start,
                                  Index reach);

} // namespace gr::sparsefusion::convolutive
