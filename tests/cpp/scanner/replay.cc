#include "scanner/frames.h"
#include "scanner/resampler.h"

#include <gnuradio/sparsefusion/replayer.h>

#include <boost/test/unit_test.hpp>

#include <algorithm>

namespace gr::sparsefusion::scanning {
namespace {

using samples = resampler::samples;

samples tone(size_t length, double cycles_per_sample, double magnitude = 1, double phase = 0)
{
    samples values(length);
    for (size_t t = 0; t < length; ++t)
        values[t] = std::polar(magnitude, phase + 2 * M_PI * cycles_per_sample * t);
    return values;
}

/// Away from the ends, where a filter settles.
float worst_difference(const samples& a, const samples& b)
{
    float worst = 0;
    for (size_t t = a.size() / 4; t < a.size() * 3 / 4; ++t)
        worst = std::max(worst, std::abs(a[t] - b[t]));
    return worst;
}

scan_event event_of(samples values, double rate)
{
    scan_event event;
    event.duration = values.size() / rate;
    event.signal = { std::move(values), rate, rate / 2, 0 };
    return event;
}

samples without_gaps(samples played)
{
    played.erase(std::remove(played.begin(), played.end(), 0.0F), played.end());
    return played;
}

BOOST_AUTO_TEST_CASE(a_tone_is_resampled_by_any_ratio_however_it_is_cut)
{
    for (const double step : { 0.037, 0.6, 1.0, 1.2, 9.6 }) {
        const double slower = std::max(step, 1.0);
        const samples input = tone(150 * slower, 0.4 / slower);
        resampler filter(step);
        samples whole, pieces;
        filter.push(input, whole);
        filter.flush(whole);
        for (const auto& value : input)
            filter.push({ value }, pieces);
        filter.flush(pieces);
        BOOST_TEST(std::abs(whole.size() - input.size() / step) <= 1);
        BOOST_TEST(worst_difference(whole, tone(whole.size(), 0.4 / slower * step)) < 0.004);
        BOOST_TEST(worst_difference(whole, pieces) < 0.006);
    }
}

BOOST_AUTO_TEST_CASE(what_the_lower_rate_cannot_hold_does_not_alias)
{
    resampler filter(4);
    samples output;
    filter.push(tone(800, 0.6 / 4), output);
    BOOST_TEST(worst_difference(output, samples(output.size())) < 0.002);
}

BOOST_AUTO_TEST_CASE(events_are_levelled_and_parted_by_the_gap_that_the_longer_needs)
{
    replayer player(2.4e6);
    const scan_event reply = event_of(tone(288, 0.1, 1e-4), 2.4e6);
    const samples first = player.play(reply);
    BOOST_TEST(worst_difference(without_gaps(first), tone(288, 0.1, 0.6)) < 1e-5);
    BOOST_TEST(player.play(reply).size() < 288 + 400);

    const samples packet = player.play(event_of(tone(4800, 0.1, 50), 2.4e6));
    const size_t gap = (packet.size() - 4800) / 2;
    BOOST_TEST(gap / 2.4e6 > 0.02);
    BOOST_TEST(without_gaps(samples(packet.begin(), packet.begin() + gap - 400)).empty());
    BOOST_TEST(player.finish().empty());
}

BOOST_AUTO_TEST_CASE(the_pieces_of_a_signal_that_goes_on_join_without_a_seam)
{
    replayer player(48e3);
    samples played;
    for (int piece = 0; piece < 3; ++piece) { // each with its own gain, phase and centre
        scan_event event =
            event_of(tone(400, (1000 - 100.0 * piece) / 32e3, 1 + piece, piece), 32e3);
        event.is_continuous = true;
        event.offset = 100.0 * piece;
        event.start = piece * event.duration;
        const samples next = player.play(event);
        played.insert(played.end(), next.begin(), next.end());
    }
    played = without_gaps(played);
    BOOST_TEST(worst_difference(played, tone(played.size(), 1000 / 48e3, 0.6)) < 0.004);
    BOOST_TEST(player.finish().size() > 4800);
}

BOOST_AUTO_TEST_CASE(every_format_is_read_back_within_its_step)
{
    for (const auto& [name, step] :
         { std::pair("cf32", 0.0), { "cs16", 4e-5 }, { "cs8", 0.008 }, { "cu8", 0.012 } })
        for (const size_t channels : { 1, 5 }) {
            const samples frames = tone(37 * channels, 0.123, 0.9);
            samples stored(frames.size());
            encode_samples(frames.data(), frames.size(), sample_format_named(name), stored.data());
            frame_reader reader(channels);
            const auto* rows = reader.read(stored.data(), sample_format_named(name), 37);
            for (size_t i = 0; i < frames.size(); ++i)
                BOOST_TEST(std::abs(rows[i % channels][i / channels] - frames[i]) <= step);
        }
}

BOOST_AUTO_TEST_CASE(a_line_holds_any_label_and_no_number_that_json_lacks)
{
    scan_event event;
    event.verdict.label = "=1,\"a\"\xff";
    event.level = NAN;
    event.time = 1714564799.9999997;
    const std::string json = json_line(fields_of(event)), csv = csv_line(fields_of(event));
    BOOST_TEST(json.find(R"("label": "=1,\"a\"\ufffd", "score": 0.0, "level": null)") != json.npos);
    BOOST_TEST(json.find(R"("time": "2024-05-01T12:00:00.000000Z")") != json.npos);
    BOOST_TEST(csv.find(R"(,"'=1,""a"")") != csv.npos);
}

} // namespace
} // namespace gr::sparsefusion::scanning
