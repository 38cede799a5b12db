#include "detection/signals.h"

#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include <limits>

namespace gr::sparsefusion::testing {
namespace {

/// Pulses at 30 kHz, from sample 10,000 to 29,800.
samples one_burst(size_t length = 60'000)
{
    samples stream = noise(length, 0.1);
    add_carrier(stream, { 10'000, 29'800 }, 30e3, 300);
    return stream;
}

void check_is_the_burst(const std::vector<event>& found)
{
    BOOST_TEST_REQUIRE(found.size() == 1U);
    BOOST_TEST(std::abs(found[0].first - 10'000.0) < 50);
    BOOST_TEST(std::abs(found[0].length - 19'600.0) < 100);
    BOOST_TEST(std::abs(found[0].offset - 30e3) < 500);
}

} // namespace

BOOST_AUTO_TEST_SUITE(detector)

BOOST_DATA_TEST_CASE(finds_a_burst_at_any_gain, boost::unit_test::data::make({ 1e-7F, 1.F, 3e4F }),
                     gain)
{
    samples stream = one_burst();
    for (sample& value : stream)
        value *= gain;
    const auto found = detect(stream);
    check_is_the_burst(found);
    BOOST_TEST(found[0].power == gain * gain / 3.0, boost::test_tools::tolerance(0.15));
}

BOOST_DATA_TEST_CASE(reports_the_last_event,
                     boost::unit_test::data::make({ 29'800, 30'719, 30'720, 30'721 }), length)
{
    check_is_the_burst(detect(one_burst(length)));
}

BOOST_AUTO_TEST_CASE(gives_the_same_events_however_the_stream_is_cut)
{
    samples stream = one_burst();
    add_carrier(stream, { 20'000, 58'000 }, -70e3, 780);
    const auto whole = detect(stream);
    BOOST_TEST_REQUIRE(whole.size() == 2U);

    std::mt19937 random(2);
    for (const size_t longest : { 3, 700, 5000 }) {
        events::detector cut({ rate });
        std::vector<event> found;
        for (size_t done = 0, count = 0; done < stream.size(); done += count) {
            count = std::min(random() % longest, stream.size() - done);
            cut.feed(&stream[done], count, found);
        }
        cut.finish(found);
        BOOST_TEST_REQUIRE(found.size() == whole.size());
        for (size_t i = 0; i < found.size(); ++i) {
            BOOST_TEST(found[i].first == whole[i].first);
            BOOST_TEST((found[i].signal.values == whole[i].signal.values));
        }
    }
}

BOOST_AUTO_TEST_CASE(outlives_values_that_no_receiver_delivers)
{
    using limits = std::numeric_limits<float>;
    for (const float bad :
         { limits::quiet_NaN(), limits::infinity(), limits::max(), limits::denorm_min() }) {
        samples stream = one_burst();
        std::fill_n(&stream[2000], 3000, sample(bad, -bad));
        stream[15'050] = bad;
        const auto found = detect(stream);
        check_is_the_burst(found);
        BOOST_TEST(std::isfinite(events::sum(events::powers(found[0].signal.values))));
    }
}

BOOST_AUTO_TEST_CASE(removes_the_receivers_offset_beside_a_burst)
{
    samples stream = noise(60'000, 0.05);
    add_carrier(stream, { 0, 60'000 }, 0, 0, 2);
    BOOST_TEST(detect(stream).empty());
    add_carrier(stream, { 20'000, 40'000 }, 2e3, 300);
    const auto found = detect(stream);
    BOOST_TEST_REQUIRE(found.size() == 1U);
    BOOST_TEST(events::quantile(events::powers(found[0].signal.values), 0.3) < 0.01);
}

BOOST_AUTO_TEST_CASE(keeps_a_carrier_that_is_keyed_on_tune)
{
    samples stream = noise(60'000, 0.05);
    add_carrier(stream, { 10'000, 50'000 }, 0);
    const auto found = detect(stream);
    BOOST_TEST_REQUIRE(found.size() == 1U);
    BOOST_TEST(std::abs(found[0].length - 40'000.0) < 100);
}

BOOST_AUTO_TEST_CASE(keeps_a_burst_at_the_bands_edge_whole)
{
    samples stream = noise(40'000, 0.1);
    add_carrier(stream, { 10'000, 30'000 }, 124.8e3, 300);
    const auto found = detect(stream);
    BOOST_TEST_REQUIRE(found.size() == 1U);
    BOOST_TEST(found[0].bandwidth < 12e3);
}

BOOST_AUTO_TEST_CASE(tiles_an_endless_signal_with_intervals)
{
    samples stream = noise(200'000, 0.1);
    add_carrier(stream, { 0, 200'000 }, -40e3, 60);
    const auto found = detect(stream, { rate, 0.02, 0.1 });
    BOOST_TEST_REQUIRE(found.size() == 8U);
    for (size_t i = 1; i < found.size(); ++i) {
        BOOST_TEST(found[i].first == found[i - 1].first + found[i - 1].length);
        BOOST_TEST(std::abs(found[i - 1].length - 25'000.0) < 1024);
        BOOST_TEST(found[i].signal.is_continuous);
    }
}

BOOST_AUTO_TEST_CASE(counts_samples_on_after_a_finish)
{
    const samples stream = one_burst(33'333);
    events::detector twice({ rate }, 1000);
    std::vector<event> found;
    for (int pass = 0; pass < 2; ++pass) {
        twice.feed(stream.data(), stream.size(), found);
        twice.finish(found);
    }
    BOOST_TEST_REQUIRE(found.size() == 2U);
    BOOST_TEST(std::abs(found[0].first - 11'000.0) < 50);
    BOOST_TEST(found[1].first == found[0].first + stream.size());
}

BOOST_AUTO_TEST_CASE(gives_sound_events_for_any_patchwork_at_any_rate)
{
    std::mt19937 random(3);
    for (const double sample_rate : { 1.0, 8e3, 250e3, 1e6, 1.0, 250e3, 250e3, 250e3 }) {
        samples stream = noise(80'000, random() % 2 ? 0.03 : 0, random());
        for (int patch = 0; patch < 24; ++patch) {
            const int64_t begin = random() % 70'000, end = begin + 1 + random() % 10'000;
            if (patch % 4 == 0)
                std::fill(&stream[begin], &stream[end], sample());
            else
                add_carrier(stream, { begin, end }, random() % 250'000, random() % 900,
                            std::pow(10.F, random() % 7 - 3.F));
        }
        const auto found = detect(stream, { sample_rate, 0.02, 0.1 });
        BOOST_TEST(!found.empty());
        for (const event& each : found) {
            BOOST_TEST(each.first + each.length <= stream.size());
            BOOST_TEST(std::abs(each.offset) <= sample_rate / 2);
            BOOST_TEST((each.power > 0 && each.bandwidth > 0 && !each.signal.values.empty()));
            BOOST_TEST(each.signal.passband <= each.signal.rate);
        }
    }
}

BOOST_AUTO_TEST_CASE(refuses_settings_out_of_range)
{
    for (const events::detector_settings& settings : std::vector<events::detector_settings>{
             { 0 }, { -1 }, { NAN }, { INFINITY }, { rate, 0 }, { rate, 2, 1 }, { rate, 1, 100 } })
        BOOST_CHECK_THROW(events::detector{ settings }, std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
