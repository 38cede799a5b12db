#pragma once

#include "separation/convolutive/envelope_contrast.h"
#include "separation/convolutive/source_image.h"

namespace gr::sparsefusion::convolutive {

/// A filter in a delay stack's coordinates, at unit length, with its output.
struct equalizer {
    column<sample> coordinates, output;

    equalizer(delay_stack& stack, const multichannel_filter& filter);
    /// The Wiener filter for a wanted output.
    static equalizer towards(delay_stack& stack, const column<sample>& wanted, Index reach);

    multichannel_filter filter(const delay_stack& stack) const;
    /// Gives it more taps, all zero.
    void lengthen(Index size);
};

/// Lowers J(y) − log(the share of y that `known` leave unexplained). The second term is what the
/// determinant in the joint likelihood asks of one more source: it keeps y off those found before.
///
/// Conjugate gradients (Polak and Ribière) with an exact line search (Zarzoso and Comon 2010). The
/// usual fixed-point step assumes white sources, and oscillates on oversampled ones.
/// Returns the cost reached.
double descend(delay_stack& stack, const envelope_contrast& contrast,
               const std::vector<source_image>& known, int most_steps, equalizer& moving);

/// The share of an equalizer's output that `known` leave unexplained.
double novelty_of(const delay_stack& stack, const std::vector<source_image>& known,
                  const equalizer& candidate);

/// What a change in J is measured against. Near a constant envelope, J is the output's error
/// itself, so small changes count for more.
double scale_of_contrast(double contrast);

} // namespace gr::sparsefusion::convolutive
