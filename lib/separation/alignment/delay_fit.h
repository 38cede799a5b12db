#pragma once

#include "separation/alignment/cross_spectra.h"

namespace gr::sparsefusion {

/// Delays, and how well one mixing matrix explains all bands once they are removed.
///
/// Channels in step have jointly diagonalizable cross spectra, so the measure is Pham's (2001),
/// which is a likelihood. The log det of the covariance would be cheaper, but delays can lower it
/// by folding two sources at different frequencies onto one direction.
struct delay_fit {
    column<double> delays; ///< in samples; the first is 0
    double cost = 0;       ///< minus the log likelihood per sample, up to a constant
    double misfit = 0;     ///< the part of the cost that lies off the diagonals
};

struct delay_descent {
    delay_fit start; ///< with no delays removed
    delay_fit end;   ///< at the nearest minimum
};

/// Those of `count` equal bands that hold more than noise. Noise is white, so it is not diagonal
/// where the sources are, and would swamp the little that a skew leaves with no spare channel.
struct occupied_bands {
    int count;
    std::vector<int> indices;

    occupied_bands(const cross_spectra& spectra, int bands);
};

/// A stretch over which one mixing matrix holds.
struct still_piece {
    cross_spectra spectra;
    occupied_bands bands;
};

/// Gauss-Newton descent to the delays that `pieces` of one length share, each with a mixing matrix
/// of its own. It reaches minima a sample or two away.
delay_descent descend_to_delays(const std::vector<still_piece>& pieces);

} // namespace gr::sparsefusion
