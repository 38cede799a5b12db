#pragma once

#include "detection/track.h"
#include "detection/tuner.h"

namespace gr::sparsefusion::events {

/// A track's place in the stream, to the sample, and its baseband.
struct cutout {
    span when;
    samples values;
};

/// Keeps at most `most` values. If the track `goes_on`, its end is the next interval's start.
cutout cut_out(const history& past, tuner& tune, const track& ended, bool goes_on,
               const channel& tuned, size_t most);

/// Whether most of `copy`, less the noise power that each of its values holds, is `original`.
bool is_copy_of(const samples& copy, double noise, const samples& original);

} // namespace gr::sparsefusion::events
