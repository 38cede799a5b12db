#include "emitters/finder.h"
#include "detection/signals.h"

#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include <limits>

namespace gr::sparsefusion::testing {
namespace {

using events::transmission;

events::finder_settings settings_for(int channels = 1, double sample_rate = rate,
                                     double interval = 1)
{
    events::finder_settings settings;
    settings.sample_rate = sample_rate;
    settings.channels = channels;
    settings.interval = interval;
    settings.most_viewed = SIZE_MAX;
    return settings;
}

/// Feeds the streams in pieces of up to `longest` samples.
std::vector<transmission> find(const std::vector<samples>& streams,
                               const events::finder_settings& settings, size_t longest = 0)
{
    events::finder finder(settings);
    std::vector<transmission> found;
    std::mt19937 random(2);
    for (size_t done = 0, count = 0; done < streams[0].size(); done += count) {
        count = std::min(longest ? random() % longest : SIZE_MAX, streams[0].size() - done);
        std::vector<const sample*> channels;
        channels.reserve(streams.size());
        for (const samples& stream : streams)
            channels.push_back(&stream[done]);
        finder.feed(channels.data(), count, found);
    }
    finder.finish(found);
    return found;
}

std::vector<transmission> find(const samples& stream) { return find({ stream }, settings_for()); }

/// Pulses at 30 kHz, from sample 5,000 to 14,800.
samples one_burst(size_t length = 24'000)
{
    samples stream = noise(length, 0.1);
    add_carrier(stream, { 5000, 15'000 }, 30e3, 300);
    return stream;
}

void check_is_the_burst(const std::vector<transmission>& found)
{
    BOOST_TEST_REQUIRE(found.size() == 1U);
    BOOST_TEST(std::abs(found[0].first - 5000.0) < 50);
    BOOST_TEST(std::abs(found[0].length - 10'000.0) < 100);
    BOOST_TEST(std::abs(found[0].offset - 30e3) < 500);
}

} // namespace

BOOST_AUTO_TEST_SUITE(finder)

BOOST_DATA_TEST_CASE(finds_a_burst_at_any_gain, boost::unit_test::data::make({ 1e-7F, 3e4F }), gain)
{
    samples stream = one_burst();
    for (sample& value : stream)
        value *= gain;
    const auto found = find(stream);
    check_is_the_burst(found);
    BOOST_TEST(found[0].power == gain * gain / 3.0, boost::test_tools::tolerance(0.15));
}

BOOST_DATA_TEST_CASE(reports_the_last_event,
                     boost::unit_test::data::make({ 15'000, 15'615, 15'616, 15'617 }), length)
{
    check_is_the_burst(find(one_burst(length)));
}

BOOST_AUTO_TEST_CASE(gives_the_same_events_however_the_stream_is_cut)
{
    samples stream = one_burst();
    add_carrier(stream, { 10'000, 22'000 }, -70e3, 780);
    const auto whole = find(stream);
    BOOST_TEST_REQUIRE(whole.size() == 2U);
    for (const size_t longest : { 3, 5000 }) {
        const auto found = find({ stream }, settings_for(), longest);
        BOOST_TEST_REQUIRE(found.size() == whole.size());
        for (size_t i = 0; i < found.size(); ++i) {
            BOOST_TEST(found[i].first == whole[i].first);
            BOOST_TEST((found[i].viewed.values == whole[i].viewed.values));
        }
    }
}

BOOST_AUTO_TEST_CASE(outlives_values_that_no_receiver_delivers)
{
    using limits = std::numeric_limits<float>;
    for (const float bad :
         { limits::quiet_NaN(), limits::infinity(), limits::max(), limits::denorm_min() }) {
        samples stream = one_burst();
        std::fill_n(&stream[1000], 2000, sample(bad, -bad));
        stream[10'150] = bad;
        const auto found = find(stream);
        check_is_the_burst(found);
        BOOST_TEST(std::isfinite(events::sum(events::powers(found[0].viewed.values))));
    }
}

BOOST_AUTO_TEST_CASE(removes_the_receivers_offset_beside_a_burst)
{
    samples stream = noise(30'000, 0.05);
    add_carrier(stream, { 0, 30'000 }, 0, 0, 2);
    BOOST_TEST(find(stream).empty());
    add_carrier(stream, { 10'000, 20'000 }, 2e3, 300);
    const auto found = find(stream);
    BOOST_TEST_REQUIRE(found.size() == 1U);
    BOOST_TEST(events::quantile(events::powers(found[0].viewed.values), 0.3) < 0.01);
}

BOOST_AUTO_TEST_CASE(keeps_a_carrier_that_is_keyed_on_tune)
{
    samples stream = noise(40'000, 0.05);
    add_carrier(stream, { 10'000, 30'000 }, 0);
    const auto found = find(stream);
    BOOST_TEST_REQUIRE(found.size() == 1U);
    BOOST_TEST(std::abs(found[0].length - 20'000.0) < 100);
}

BOOST_AUTO_TEST_CASE(keeps_a_burst_at_the_bands_edge_whole)
{
    samples stream = noise(24'000, 0.1);
    add_carrier(stream, { 10'000, 20'000 }, 124.8e3, 300);
    const auto found = find(stream);
    BOOST_TEST_REQUIRE(found.size() == 1U);
    BOOST_TEST(found[0].bandwidth < 15e3);
}

BOOST_AUTO_TEST_CASE(tiles_an_endless_signal_with_intervals)
{
    samples stream = noise(60'000, 0.1);
    add_carrier(stream, { 0, 60'000 }, -40e3, 384);
    const auto found = find({ stream }, settings_for(1, rate, 0.06));
    BOOST_TEST_REQUIRE(found.size() == 4U);
    for (size_t i = 1; i < found.size(); ++i) {
        BOOST_TEST(found[i].first == found[i - 1].first + found[i - 1].length);
        BOOST_TEST(std::abs(found[i - 1].length - 15'000.0) < 256);
        BOOST_TEST(found[i].viewed.is_continuous);
    }
}

BOOST_AUTO_TEST_CASE(tiles_a_fading_signal_with_intervals_of_one_emitter)
{
    std::mt19937 random(4);
    std::vector<samples> streams{ noise(80'000, 0.03, 1), noise(80'000, 0.03, 2),
                                  noise(80'000, 0.03, 3) };
    double phase = 0, step = 0;
    for (size_t t = 5000; t < 75'000; ++t) {
        if (t % 16 == 0)
            step = random() % 2 ? 0.9 : 1.1;
        phase += step;
        for (size_t i = 0; i < streams.size(); ++i) // two paths, whose Doppler shifts are ±4 Hz
            streams[i][t] += sample(std::polar(0.1, phase + 1e-4 * t + 2.0 * i) +
                                    std::polar(0.1, phase - 1e-4 * t));
    }
    const auto found = find(streams, settings_for(3, rate, 0.16));
    BOOST_TEST_REQUIRE(found.size() == 2U);
    BOOST_TEST(found[0].source == found[1].source);
    BOOST_TEST(std::abs(found[0].first - 5000.0) < 100);
    BOOST_TEST(found[1].first == found[0].first + found[0].length);
    BOOST_TEST(std::abs(found[1].first + found[1].length - 75'000.0) < 100);
}

BOOST_AUTO_TEST_CASE(counts_samples_on_after_a_finish)
{
    const samples stream = one_burst(17'777);
    const sample* channel = stream.data();
    events::finder twice(settings_for(), 1000);
    std::vector<transmission> found;
    for (int pass = 0; pass < 2; ++pass) {
        twice.feed(&channel, stream.size(), found);
        twice.finish(found);
    }
    BOOST_TEST_REQUIRE(found.size() == 2U);
    BOOST_TEST(std::abs(found[0].first - 6000.0) < 50);
    BOOST_TEST(found[1].first == found[0].first + stream.size());
}

BOOST_AUTO_TEST_CASE(gives_sound_events_for_any_patchwork_at_any_rate)
{
    std::mt19937 random(3);
    for (const double sample_rate : { 1.0, 8e3, 250e3, 1e6, 48e3, 250e3 }) {
        const int channels = 1 + static_cast<int>(random() % 3);
        const float deviation = random() % 2 ? 0.03F : 0;
        std::vector<samples> streams(channels);
        for (samples& stream : streams)
            stream = noise(24'000, deviation, random());
        for (int patch = 0; patch < 12; ++patch) {
            const int64_t begin = random() % 19'000, end = begin + 1 + random() % 4000;
            const double hertz = random() % 250'000, level = std::pow(10.0, random() % 7 - 3.0);
            const int64_t period = random() % 900;
            for (samples& stream : streams)
                if (patch % 4 == 0)
                    std::fill(&stream[begin], &stream[end], sample());
                else
                    add_carrier(stream, { begin, end }, hertz, period,
                                sample(std::polar(level, 1.0 * random())));
        }
        const auto found = find(streams, settings_for(channels, sample_rate, 0.05));
        BOOST_TEST(!found.empty());
        for (const transmission& each : found) {
            BOOST_TEST(each.first + each.length <= 24'000U);
            BOOST_TEST(std::abs(each.offset) <= sample_rate / 2);
            BOOST_TEST((each.power > 0 && each.bandwidth > 0 && each.snr > 0 &&
                        !each.viewed.values.empty()));
            BOOST_TEST(std::isfinite(each.power + each.snr + each.response_variance +
                                     events::sum(events::powers(each.viewed.values))));
            BOOST_TEST(each.viewed.passband <= each.viewed.rate);
        }
    }
}

BOOST_AUTO_TEST_CASE(refuses_settings_out_of_range)
{
    std::vector<events::finder_settings> bad{ settings_for(0),
                                              settings_for(65),
                                              settings_for(1, 0),
                                              settings_for(1, NAN),
                                              settings_for(1, INFINITY),
                                              settings_for(1, rate, 100),
                                              settings_for(),
                                              settings_for() };
    bad[6].pause = 0;
    bad[7].pause = 2;
    for (const events::finder_settings& settings : bad)
        BOOST_CHECK_THROW(events::finder{ settings }, std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
