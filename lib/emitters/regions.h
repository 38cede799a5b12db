#pragma once

#include "emitters/tracker.h"

// Transmitters that fade or echo are no single columns, so the blocks make many false emitters of
// them. Those are gathered into a region, which is a track that stands for a stretch of a band.
// When it is complete, the separator is run on that stretch.
namespace gr::sparsefusion::events {

/// Tests a track for dispersion when it or one beside it is due, and again once it is twice as
/// long. One that is alone has made no ghosts. Those that show it become regions.
void find_regions(const block& now, tracker& tracks, bool all);

/// The `complete` tracks, with each region replaced by the transmissions in it, which are kept in
/// `sources`. A region in which the separator counts none stays as it is.
std::vector<track*> with_regions_parted(const block& now, const std::vector<track*>& complete,
                                        const tracker& others, std::deque<track>& sources);

} // namespace gr::sparsefusion::events
