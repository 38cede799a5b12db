#include "events/signals.h"

#include <boost/test/unit_test.hpp>

#include <cstdlib>

namespace {
size_t allocations = 0;
}

// Not inlined, or the compiler pairs `new` with `free` and warns.
[[gnu::noinline]] void* operator new(size_t size)
{
    ++allocations;
    return std::malloc(size);
}
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t&) noexcept
{
    return operator new(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_CASE(the_detector_allocates_nothing_until_an_event_ends)
{
    samples stream = noise(250'000, 0.1);
    add_carrier(stream, { 100'000, 250'000 }, 30e3);
    events::detector listening({ rate });
    std::vector<event> found;
    listening.feed(stream.data(), 4096, found); // VOLK chooses its kernels on first use

    const size_t before = allocations;
    listening.feed(&stream[4096], stream.size() - 4096, found);
    const size_t while_listening = allocations - before;
    listening.finish(found);
    BOOST_TEST(while_listening == 0U);
    BOOST_TEST(allocations > before);
    BOOST_TEST(found.size() == 1U);
}

} // namespace gr::sparsefusion::testing
