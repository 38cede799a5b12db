#include "events/signals.h"
#include "heap.h"

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_CASE(the_detector_allocates_nothing_until_an_event_ends, *if_heap_is_counted())
{
    samples stream = noise(250'000, 0.1);
    add_carrier(stream, { 100'000, 250'000 }, 30e3);
    events::detector listening({ rate });
    std::vector<event> found;
    listening.feed(stream.data(), 4096, found); // VOLK chooses its kernels on first use

    const size_t before = heap_requests();
    listening.feed(&stream[4096], stream.size() - 4096, found);
    const size_t while_listening = heap_requests() - before;
    listening.finish(found);
    BOOST_TEST(while_listening == 0U);
    BOOST_TEST(heap_requests() > before);
    BOOST_TEST(found.size() == 1U);
}

} // namespace gr::sparsefusion::testing
