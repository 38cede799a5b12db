#include "detection/signals.h"
#include "views/pulses.h"
#include "views/views.h"

#include <boost/test/unit_test.hpp>

#include <numeric>

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_SUITE(parts)

BOOST_AUTO_TEST_CASE(smoothing_matches_a_naive_mean)
{
    for (const size_t count : { 1, 2, 7, 100 })
        for (const double length : { 1.5, 3.0, 4.2, 30.0 }) {
            const events::series values = events::powers(noise(count, 1));
            const events::series result = events::smoothed(values, length);
            for (size_t i = 0; i < count; ++i) {
                double total = 0, weights = 0;
                for (size_t j = 0; j < count; ++j) {
                    const double weight =
                        std::clamp((length + 1) / 2 - std::abs(1.0 * i - j), 0.0, 1.0);
                    total += weight * values[j];
                    weights += weight;
                }
                BOOST_TEST(result[i] == total / weights, boost::test_tools::tolerance(1e-5));
            }
        }
}

BOOST_AUTO_TEST_CASE(pulses_and_packets_are_found_where_they_were_planted)
{
    events::series envelope(4000);
    for (const size_t packet : { 100, 2000 })
        for (size_t pulse = 0; pulse < 12; ++pulse)
            std::fill_n(&envelope[packet + 100 * pulse], 40, 1.0F);
    envelope[120] = 0; // a glitch
    const auto pulses = views::find_pulses(envelope, 2);
    BOOST_TEST_REQUIRE(pulses.size() == 24U);
    for (const views::run& pulse : pulses)
        BOOST_TEST(pulse.length() == 40);
    BOOST_TEST((views::packet_sizes(pulses) == std::vector<size_t>{ 12, 12 }));
}

BOOST_AUTO_TEST_CASE(every_histogram_has_length_one_whatever_the_samples)
{
    constexpr size_t histograms = 10; // the later views are parameters, which may be missing
    const model layout = views::empty_model(rate);
    for (const size_t count : { 1, 2, 33, 5000, 40'000 })
        for (const samples& values :
             { noise(count, 1e-9), noise(count, 1e9), samples(count, 1), samples(count) }) {
            const auto features = views::describe({ values, 62.5e3, 27e3, 0.01 });
            BOOST_TEST_REQUIRE(features.size() == layout.feature_count());
            const double* view = features.data();
            for (size_t q = 0; q < histograms; ++q) {
                const size_t size = layout.view_sizes[q];
                BOOST_TEST(std::inner_product(view, view + size, view, 0.0) == 1,
                           boost::test_tools::tolerance(1e-9));
                view += size;
            }
        }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
