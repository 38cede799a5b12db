#pragma once

#include "detection/lobes.h"
#include "emitters/track.h"

namespace gr::sparsefusion::events {

/// One beam's view of one band, in one block. With one antenna it is the whole band.
struct beam_view {
    power_plane plane;

    row_array floor;   ///< the noise in each of the plane's bins
    row_array leakage; ///< the most that other beams' emitters can add to that
    fragment base;     ///< with the beam's weights and response
};

/// A fragment that no steady track explains.
struct novelty {
    fragment found;
    std::vector<uint64_t> lies_on; ///< the steady tracks under it
};

/// The power ratio to the background under which lobes are passed over, and how many were.
struct shedding {
    double least_snr = 0;
    uint64_t count = 0;

    bool passes_over(float snr)
    {
        count += snr < least_snr;
        return snr < least_snr;
    }
};

/// What was heard in some views. No track has been changed by it yet.
struct findings {
    std::vector<std::pair<track*, fragment>> sequels; ///< of the steady tracks that go on
    std::vector<novelty> novelties;

    void append(findings more);
};

/// Explains a view by the steady tracks that go on, and finds what is left. So a burst on top of a
/// steady signal is heard apart from it.
findings listen(const block& now, const beam_view& view, std::vector<track>& open, shedding& shed);

} // namespace gr::sparsefusion::events
