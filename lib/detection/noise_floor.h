#pragma once

#include "detection/series.h"

namespace gr::sparsefusion::events {

/// Finds the noise in each slice of a stream from that slice's spectrum, so that it needs no quiet
/// time to learn from and follows a step at once.
///
/// The noise is the quietest part of the middle of the band, since receivers roll off towards the
/// edges. A signal that fills the middle is told from such a receiver's noise by a level floor
/// beside it, or by samples that are not Gaussian.
class noise_floor
{
public:
    /// The noise power per bin. `spectrum` has `bins` values, a multiple of 32, in the FFT's order,
    /// and was measured on `input`, which holds at least 4 * bins samples.
    float measure(const float* spectrum, int bins, const sample* input);

private:
    float d_latest = 0;
};

} // namespace gr::sparsefusion::events
