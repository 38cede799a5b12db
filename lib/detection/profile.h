#pragma once

#include "detection/history.h"
#include "detection/track.h"

namespace gr::sparsefusion::events {

/// What the spectra say about a track. Frequencies and widths are in bins.
struct profile {
    double centre = 0;       ///< from -bins/2 to bins/2
    double bandwidth = 0;    ///< holds about nine tenths of the power
    band where;              ///< the same, in whole bins
    double power = 0;        ///< above the noise, while it is on
    double floor = 0;        ///< the noise power per bin
    double density = 0;      ///< the highest power per bin
    bool is_carrier = false; ///< as narrow as a spectrum can show, and never keyed
};

profile measure(const history& past, const track& found);

/// The bin in which a track has the most power.
int summit(const history& past, const track& found);

/// The track without a much fainter start or end, which is noise or another transmitter.
track trimmed(const history& past, track found);

/// How a track compares with the time just before and after it.
enum class edges {
    unseen, ///< there is no such time: the stream started, ended or changed its noise with it
    absent, ///< its band was about as loud then
    sharp   ///< it was seen to start or to stop
};

edges find_edges(const history& past, const track& found);

} // namespace gr::sparsefusion::events
