#include "detection/signals.h"
#include "detection/spectrum.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {
namespace {

using namespace events;

constexpr double bin_width = rate / 256;

BOOST_AUTO_TEST_CASE(a_frames_powers_sum_to_a_samples_and_lie_in_order_of_frequency)
{
    samples stream(2048);
    add_carrier(stream, { 0, 2048 }, 40 * bin_width, 0, 3);
    const plane_array cells = beam_powers(spectrogram_of(stream), { 1 }, { 4, 5 }, { 0, 256 });
    Eigen::Index peak = 0;
    cells.row(0).maxCoeff(&peak);
    BOOST_TEST(peak == 128 + 40);
    BOOST_TEST(cells.sum() == 9, boost::test_tools::tolerance(1e-3F));
}

BOOST_AUTO_TEST_CASE(the_tuner_is_a_mixer_and_a_filter_even_across_the_bands_edge)
{
    for (const int64_t centre : { 168, 169, 30, 254 }) {
        const double wanted = (centre - 128 + 2.3) * bin_width;
        samples stream(2048);
        add_carrier(stream, { 0, 2048 }, wanted);
        add_carrier(stream, { 0, 2048 }, wanted + 31.4 * bin_width, 0, 10);
        const spectrogram past = spectrogram_of(stream);
        const passband filter(past, span{ centre, centre + 1 }.widened(10), 4);
        const samples values = tune(past, filter, { 1 }, { 512, 1536 });
        BOOST_TEST_REQUIRE(values.size() * filter.decimation == 1024U);
        for (size_t i = 0; i < values.size(); ++i) {
            const double turns = 2.3 / 256 * (512 + i * filter.decimation);
            BOOST_TEST(std::abs(values[i] - sample(std::polar(1.0, 2 * M_PI * turns))) < 0.02);
        }
    }
}

BOOST_AUTO_TEST_CASE(values_that_no_receiver_delivers_become_zeros)
{
    samples stream = noise(1024, 1);
    stream[300] = NAN;
    stream[700] = 1e30F;
    BOOST_TEST(beam_powers(spectrogram_of(stream), { 1 }, { 0, 8 }, { 0, 256 }).maxCoeff() < 0.1);
}

BOOST_AUTO_TEST_CASE(frames_and_samples_are_unchanged_until_they_are_forgotten)
{
    const samples stream = noise(128 * 8 * 20, 1);
    spectrogram past(1, 256, 40, 8);
    std::vector<samples> seen; // each frame, when it was new
    for (int64_t block = 0; block < 20; ++block) {
        const span frames = past.frames(), kept = past.kept_samples();
        samples before(kept.length()), after(kept.length());
        past.read(0, kept, before.data());
        const sample* next = &stream[block * 1024];
        past.append(&next, 1024);
        past.transform(false);
        past.read(0, kept, after.data());
        BOOST_TEST((before == after && past.frames().end == frames.end));
        for (int64_t frame = frames.begin; frame < frames.end; ++frame)
            BOOST_TEST(std::equal(seen[frame].begin(), seen[frame].end(), past.frame(frame, 0)));

        past.publish(block / 7 * 56);
        BOOST_TEST(past.frames().begin == std::max(block / 7 * 56, block * 8 + 8 - 40));
        for (int64_t frame = frames.end; frame < past.frames().end; ++frame)
            seen.emplace_back(past.frame(frame, 0), past.frame(frame, 0) + 256);
    }
}

BOOST_AUTO_TEST_CASE(a_flat_bands_place_and_width_are_measured)
{
    spectrum flat{ { 20, 220 }, row_array::Zero(200) };
    flat.values.segment(50, 100) = 2;
    const occupancy place(flat);
    BOOST_TEST(place.centre == 119.5, boost::test_tools::tolerance(1e-6));
    BOOST_TEST(place.width == (80 + 90 + 95 + 97.5) / 4, boost::test_tools::tolerance(1e-6));
    BOOST_TEST((place.occupied.begin == 70 && place.occupied.end == 170));
    BOOST_TEST(place.share_in({ 0, 95 }, 256) == 0.25, boost::test_tools::tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(a_spectrum_sums_to_the_power_of_a_short_or_long_burst)
{
    const spectrogram past = spectrogram_of(samples(256));
    const passband whole(past, { 0, 256 }, 1);
    for (const int64_t count : { 20, 256, 1000 }) {
        const samples values = noise(count, 2);
        BOOST_TEST(spectrum_of(values.data(), count, whole).total() == sum(powers(values)) / count,
                   boost::test_tools::tolerance(1e-3));
    }
}

BOOST_AUTO_TEST_CASE(a_short_packets_coarse_spectrum_measures_as_it_does_bin_by_bin)
{
    const passband whole(spectrogram_of(samples(256)), { 0, 256 }, 1);
    for (const int64_t count : { 10, 40, 100 })
        for (const int bin : { -126, 0, 40 }) { // the first lies across the band's edge
            samples values(count);
            add_carrier(values, { 0, count }, bin * bin_width);
            spectrum coarse = spectrum_of(values.data(), count, whole);
            BOOST_TEST(coarse.grain > 1);
            coarse.recentre(256);
            const occupancy place(coarse), expected(coarse.fine());
            BOOST_TEST(std::abs(std::remainder(place.centre - 128 - bin, 256)) < 2);
            BOOST_TEST(std::abs(place.centre - expected.centre) < 0.01);
            BOOST_TEST(std::abs(place.width - expected.width) < 0.01);
            spectrum twice = coarse;
            twice.add(coarse, 1, 256);
            BOOST_TEST(twice.total() == 2 * coarse.total(), boost::test_tools::tolerance(1e-5));
        }
}

BOOST_AUTO_TEST_CASE(ranks_are_those_of_the_sorted_values_even_among_ties)
{
    series values = powers(noise(100, 2));
    std::transform(values.begin(), values.begin() + 50, values.begin(),
                   [](float value) { return std::round(value); });
    series sorted = values;
    std::sort(sorted.begin(), sorted.end());
    for (size_t rank = 0; rank < values.size(); ++rank)
        BOOST_TEST(ranked(values.data(), values.size(), rank) == sorted[rank]);
}

} // namespace
} // namespace gr::sparsefusion::testing
