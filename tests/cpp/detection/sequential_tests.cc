#include "detection/bursts.h"
#include "detection/cusum.h"
#include "detection/receiver_offset.h"
#include "detection/signals.h"

#include <boost/math/special_functions/gamma.hpp>
#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {
namespace {

using namespace events;

row_array power_of(const samples& values)
{
    series result = powers(values);
    return as_array(result);
}

bool is_near(const span& found, const span& planted, int64_t slack)
{
    return found.widened(slack).holds(planted) && planted.widened(slack).holds(found);
}

/// Pulses of 40 values in every 120, in noise of power 1.
std::vector<burst> bursts_among(const std::vector<std::pair<span, float>>& trains,
                                int64_t longest_gap)
{
    samples stream = noise(6000, 1);
    for (const auto& [when, amplitude] : trains)
        add_carrier(stream, when, 10e3, 120, amplitude);
    return find_bursts(power_of(stream), row_array::Ones(stream.size()), 1, longest_gap);
}

BOOST_AUTO_TEST_CASE(cusum_finds_the_stretch_that_a_search_of_all_stretches_does)
{
    for (unsigned seed = 0; seed < 10; ++seed) {
        row_array ratios = power_of(noise(200, 1, seed));
        ratios.segment(70 + seed, 60) *= 4;
        cusum_test::run best;
        for (int64_t begin = 0; begin < ratios.size(); ++begin) {
            double evidence = 0;
            for (int64_t end = begin + 1; end <= ratios.size(); ++end)
                if (evidence += ratios[end - 1] * 0.75 - std::log(4); evidence > best.evidence)
                    best = { { begin, end }, evidence };
        }
        const auto runs = cusum_test{ 3, 1, 15, 25 }.runs_in(ratios.data(), ratios.size());
        BOOST_TEST_REQUIRE(runs.size() == 1U);
        BOOST_TEST(is_near(runs[0].place, best.place, 0));
        BOOST_TEST(runs[0].evidence == best.evidence, boost::test_tools::tolerance(1e-5));
    }
}

BOOST_AUTO_TEST_CASE(cusums_false_alarms_stay_under_walds_bound_and_near_it)
{
    const row_array ratios = power_of(noise(100'000, 1));
    for (const double snr : { 0.5, 8.0 }) {
        const double bound = ratios.size() * std::exp(-4);
        const size_t alarms =
            cusum_test{ snr, 1, 4, 4 }.runs_in(ratios.data(), ratios.size()).size();
        BOOST_TEST(alarms < bound);
        BOOST_TEST(alarms > bound / 100);
    }
}

BOOST_AUTO_TEST_CASE(gamma_quantiles_are_within_a_few_percent)
{
    for (const double observations : { 4, 16, 500 })
        for (const double deviations : { -1.28, -0.674, 3.0, 3.5 }) {
            const double share = std::erfc(-deviations / std::sqrt(2)) / 2;
            BOOST_TEST(gamma_quantile(observations, deviations) ==
                           boost::math::gamma_p_inv(observations, share) / observations,
                       boost::test_tools::tolerance(0.02));
        }
}

BOOST_AUTO_TEST_CASE(pulses_join_up_to_the_longest_gap)
{
    const std::vector<std::pair<span, float>> trains{ { { 500, 1620 }, 6 }, { { 3000, 4120 }, 6 } };
    const auto bursts = bursts_among(trains, 200);
    BOOST_TEST_REQUIRE(bursts.size() == 2U);
    BOOST_TEST(is_near(bursts[0].place, { 500, 1620 }, 2));
    BOOST_TEST(bursts[0].pulses == 10);
    BOOST_TEST(bursts[0].level == 36, boost::test_tools::tolerance(0.1));
    BOOST_TEST(bursts_among(trains, 1500).size() == 1U);
    BOOST_TEST(bursts_among({}, 200).empty());
}

BOOST_AUTO_TEST_CASE(a_burst_in_the_slot_after_a_much_stronger_one_is_its_own)
{
    samples stream = noise(3000, 1);
    add_carrier(stream, { 1000, 1500 }, 10e3, 0, 40);
    add_carrier(stream, { 1500, 2000 }, 10e3, 0, 4);
    const auto bursts = find_bursts(power_of(stream), row_array::Ones(3000), 1, 200);
    BOOST_TEST_REQUIRE(bursts.size() == 2U);
    BOOST_TEST(is_near(bursts[1].place, { 1500, 2000 }, 5));
}

BOOST_AUTO_TEST_CASE(loud_noise_elsewhere_hides_no_burst)
{
    samples stream = noise(3000, 1);
    add_carrier(stream, { 1000, 1500 }, 10e3, 0, 4);
    row_array power = power_of(stream), background = row_array::Ones(3000);
    power.tail(100) *= 1e6;
    background.tail(100) = 1e6;
    const auto bursts = find_bursts(power, background, 1, 200);
    BOOST_TEST_REQUIRE(bursts.size() == 1U);
    BOOST_TEST(is_near(bursts[0].place, { 1000, 1500 }, 5));
}

BOOST_AUTO_TEST_CASE(a_receivers_offset_is_followed_but_a_carrier_keyed_on_at_0_hz_is_kept)
{
    receiver_offset follower;
    unsigned seed = 0;
    const auto after = [&](int blocks, sample mean) {
        sample offset;
        for (int block = 0; block < blocks; ++block) {
            samples means = noise(30, 0.03, ++seed);
            for (sample& each : means)
                each += mean;
            offset = follower.update(means);
        }
        return offset;
    };
    const sample spike(0.2, -0.1), carrier = 1;
    BOOST_TEST(std::abs(after(20, spike) - spike) < 0.005);
    BOOST_TEST(std::abs(after(50, spike + carrier) - spike) < 0.005);
    BOOST_TEST(std::abs(after(60, spike + carrier) - spike - carrier) < 0.005); // it has stayed
    BOOST_TEST(std::abs(after(1, spike) - spike) < 0.02);
}

} // namespace
} // namespace gr::sparsefusion::testing
