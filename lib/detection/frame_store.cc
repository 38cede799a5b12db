#include "detection/frame_store.h"

namespace gr::sparsefusion::events {

frame_store::frame_store(size_t size, int64_t most_frames)
    : d_size(size), d_places(power_of_two_from(most_frames))
{
}

void frame_store::extend_to(int64_t end)
{
    for (; d_held.end < end; ++d_held.end) {
        if (d_free.empty()) { // doubles the room; the system supplies only what is then written
            const size_t count = std::max<int64_t>(d_held.length(), end - d_held.end);
            sample* slab = d_slabs.emplace_back(count * d_size).data();
            for (size_t i = count; i-- > 0;)
                d_free.push_back(slab + i * d_size);
        }
        d_places[d_held.end & (d_places.size() - 1)] = d_free.back();
        d_free.pop_back();
    }
}

void frame_store::forget_before(int64_t first)
{
    for (int64_t index = first; index-- > d_held.begin;)
        d_free.push_back((*this)[index]);
    d_held.begin = std::max(d_held.begin, first);
}

void frame_store::clear()
{
    forget_before(d_held.end);
    d_held = {};
}

} // namespace gr::sparsefusion::events
