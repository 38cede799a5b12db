#include "support/fourier.h"
#include "random.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_CASE(fourier_transforms_match_their_definition_both_ways)
{
    std::mt19937 random(1);
    for (const int size : { 8, 64, 256 })
        for (const auto way : { fourier_transform::forward, fourier_transform::backward }) {
            const column<std::complex<float>> in = gaussian<std::complex<float>>(random, size, 1);
            column<std::complex<float>> out(size), expected = 0 * in;
            const double turn = (way == fourier_transform::forward ? -2 : 2) * M_PI / size;
            for (int f = 0; f < size; ++f)
                for (int t = 0; t < size; ++t)
                    expected[f] += in[t] * std::complex<float>(std::polar(1.0, turn * f * t));
            fourier_transform(size, way)(in.data(), out.data());
            BOOST_TEST(out.isApprox(expected));
        }
}

} // namespace gr::sparsefusion::testing
