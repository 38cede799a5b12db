#pragma once

#include "detection/history.h"
#include "support/fourier.h"

#include <map>

namespace gr::sparsefusion::events {

/// A part of the band, in bins of the history's spectra.
struct channel {
    double centre = 0;
    double half_width = 0; ///< of the flat passband
};

/// Cuts channels out of a history: tunes, filters and decimates by overlap-save.
class tuner
{
public:
    explicit tuner(int bins);

    /// The nearest centre that can be tuned to.
    static double tunable(double centre);

    /// The power of two that leaves two samples per cycle of the passband's whole width.
    int decimation(const channel& wanted) const;

    /// The width in bins of white noise that has the power which the filter lets through.
    double noise_width(const channel& wanted) const;

    /// The channel that has this noise width.
    static channel with_noise_width(double centre, double width);

    /// At most `most` samples, the first of them at the stream's sample `when.begin`. `offset` is
    /// subtracted from the stream first.
    samples extract(const history& past, const span& when, const channel& wanted, size_t most,
                    sample offset = 0) const;

private:
    series passband(const channel& wanted, int size) const;

    int d_size;
    fourier_transform d_forward;
    std::map<int, fourier_transform> d_inverses; ///< by decimation
};

} // namespace gr::sparsefusion::events
