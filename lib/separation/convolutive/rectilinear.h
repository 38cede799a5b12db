#pragma once

#include "separation/convolutive/filters.h"

// BPSK, ASK and AM are real signals on a carrier, so their square has a spectral line at twice its
// frequency (Gardner 1993).
namespace gr::sparsefusion::convolutive {

/// The two strongest lines, if any, of a signal times the `guide`, another copy of its source.
struct square_lines {
    square_lines(const column<sample>& signal, const column<sample>& guide);

    column<sample> squares;    ///< that product, at the lag that shows them best
    std::vector<double> lines; ///< in cycles per sample
};

/// The share of a signal's power that its strongest spectral line holds, or 0 if it has none.
double strongest_line_share(const column<sample>& signal);

/// The carrier c(t) whose square follows that line. Its phase is measured frame by frame, so it may
/// drift. Its sign gives Re y c* a positive skew, as on-off keying has.
column<sample> carrier_of(const column<sample>& signal, const column<sample>& squares, double line);

/// y + u y* c², with the phase u that gives the least kurtosis.
///
/// The contrast prefers two distortions of a real signal. A filter that keeps mostly one sideband
/// gives BPSK the envelope of MSK, and one that adds a delayed copy in quadrature gives it that of
/// QPSK. The mirror image restores that sideband or cancels that copy.
column<sample> with_mirror_image(const column<sample>& signal, const column<sample>& carrier);

} // namespace gr::sparsefusion::convolutive
