#include "blocks/stretch_queue.h"

namespace gr::sparsefusion {
namespace {

/// In samples: about the memory that even an empty stretch takes.
constexpr size_t stretch_overhead = 32;

size_t room_for(const stretch& held) { return held.length() + stretch_overhead; }

} // namespace

void stretch_queue::push(stretch next)
{
    {
        const gr::thread::scoped_lock lock(d_mutex);
        d_held += room_for(next);
        d_stretches.push_back(std::move(next));
    }
    d_has_work.notify_one();
}

void stretch_queue::wait_for_room()
{
    gr::thread::scoped_lock lock(d_mutex);
    d_has_room.wait(lock, [&] { return fill() < 1; });
}

void stretch_queue::wait_until_done()
{
    gr::thread::scoped_lock lock(d_mutex);
    d_has_room.wait(lock, [&] { return d_held == 0; });
}

std::optional<stretch> stretch_queue::next()
{
    gr::thread::scoped_lock lock(d_mutex);
    d_held -= std::exchange(d_in_work, 0);
    d_has_room.notify_one();
    d_has_work.wait(lock, [&] { return d_is_paused || !d_stretches.empty(); });
    if (d_is_paused)
        return std::nullopt;
    stretch first = std::move(d_stretches.front());
    d_stretches.pop_front();
    d_in_work = room_for(first);
    return first;
}

void stretch_queue::pause(bool is_paused)
{
    const gr::thread::scoped_lock lock(d_mutex);
    d_is_paused = is_paused;
    d_has_work.notify_one();
}

} // namespace gr::sparsefusion
