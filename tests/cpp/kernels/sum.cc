#include "kernels/sum.h"

#include <boost/test/unit_test.hpp>

#include <array>
#include <numeric>

BOOST_AUTO_TEST_CASE(a_sum_may_start_at_any_address)
{
    std::array<float, 48> values{};
    std::iota(values.begin(), values.end(), 1.0F);
    for (size_t start = 0; start < 8; ++start) {
        for (size_t count = 0; count < 40; ++count) {
            const float* first = &values[start];
            BOOST_TEST(gr::sparsefusion::kernels::sum(first, count) ==
                       std::accumulate(first, first + count, 0.0F));
        }
    }
}
