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

BOOST_AUTO_TEST_CASE(long_transforms_put_each_tone_in_its_bin_both_ways)
{
    for (const int size : { 8192, 10'000, 32'768 }) {
        column<std::complex<float>> bins = column<std::complex<float>>::Zero(size);
        column<std::complex<float>> tones = bins, out(size);
        for (const int bin : { 1, size / 3, size - 5 }) {
            bins[bin] = std::polar(1.0F, static_cast<float>(bin));
            for (int t = 0; t < size; ++t)
                tones[t] += std::complex<float>(std::polar(1.0, bin + 2 * M_PI * bin * t / size));
        }
        fourier_transform(size, fourier_transform::forward)(tones.data(), out.data());
        BOOST_TEST(out.isApprox(size * bins));
        fourier_transform(size, fourier_transform::backward)(bins.data(), out.data());
        BOOST_TEST(out.isApprox(tones));
    }
}

} // namespace gr::sparsefusion::testing
