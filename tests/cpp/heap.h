#pragma once

#include <boost/test/unit_test.hpp>

#include <cstddef>

namespace gr::sparsefusion::testing {

/// How often this thread has asked the heap for memory, through new, malloc or any of its kin.
size_t heap_requests();

/// For the tests that count them. A sanitizer brings its own heap.
#ifdef SPARSEFUSION_SANITIZED
using if_heap_is_counted = boost::unit_test::disabled;
#else
using if_heap_is_counted = boost::unit_test::enabled;
#endif

} // namespace gr::sparsefusion::testing
