#pragma once

#include "detection/series.h"
#include "detection/span.h"
#include "support/buffer.h"

namespace gr::sparsefusion::events {

/// Memory for a run of numbered frames. A frame that is forgotten is the next to be used, so a band
/// in which nothing lasts stays in the cache, and takes only the memory that it needs.
///
/// One thread may read the frames that exist while another adds more.
class frame_store
{
public:
    /// There are never more than `most_frames`, each of `size` values.
    frame_store(size_t size, int64_t most_frames);

    sample* operator[](int64_t index) const { return d_places[index & (d_places.size() - 1)]; }

    /// Makes room for the frames up to `end`.
    void extend_to(int64_t end);

    void forget_before(int64_t first);

    /// Forgets all, and counts from 0 again.
    void clear();

private:
    size_t d_size;
    span d_held;
    std::vector<sample*> d_places, d_free;
    std::vector<buffer<sample>> d_slabs;
};

} // namespace gr::sparsefusion::events
