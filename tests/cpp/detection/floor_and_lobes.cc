#include "detection/gaussianity.h"
#include "detection/noise_floor.h"
#include "detection/signals.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {
namespace {

using namespace events;

constexpr int64_t block_samples = 66 * 128;
constexpr span block_frames{ 1, 65 }, all_bins{ 0, 256 };

power_plane plane_of(const spectrogram& past)
{
    return { all_bins, beam_powers(past, { 1 }, block_frames, all_bins) };
}

/// The floor, as a ratio to that of noise of power 1, after one more block.
row_array floor_after(noise_floor& floor, const samples& stream)
{
    const spectrogram past = spectrogram_of(stream);
    BOOST_TEST_REQUIRE(floor.update(past, block_frames, plane_of(past)));
    return floor.curve() * 256;
}

std::vector<span> lobes_in(const samples& stream)
{
    return find_lobes(plane_of(spectrogram_of(stream)), row_array::Constant(256, 1.0F / 256), 1,
                      true);
}

/// Levels of 1 in 64 subbands, with 10 in these.
row_array with_humps(const std::vector<span>& humps)
{
    row_array levels = row_array::Ones(64);
    for (const span& hump : humps)
        levels.segment(hump.begin, hump.length()) = 10;
    return levels;
}

BOOST_AUTO_TEST_CASE(a_hump_is_the_receivers_only_if_symmetric_and_wide_or_at_both_edges)
{
    const auto share = [](const std::vector<span>& humps, bool is_noise = true) {
        return receivers_share(with_humps(humps), [&](const span&) { return is_noise; }).maxCoeff();
    };
    BOOST_TEST(share({ { 10, 54 } }) == 10);
    BOOST_TEST(share({ { 0, 6 }, { 58, 64 } }) == 10);
    BOOST_TEST(share({ { 20, 44 } }) < 3);
    BOOST_TEST(share({ { 20, 64 } }) < 3);
    BOOST_TEST(share({ { 58, 64 } }) < 3);
    BOOST_TEST(share({ { 0, 6 }, { 58, 64 } }, false) < 3);
}

BOOST_AUTO_TEST_CASE(the_floor_ignores_signals_and_follows_a_change_of_gain_at_once)
{
    noise_floor floor;
    samples busy = noise(block_samples, 1);
    add_carrier(busy, { 0, block_samples }, 40e3, 0, 10);
    for (int64_t t = 3000; t < 3500; ++t) // a wide packet
        busy[t] *= 10;
    for (const auto& [stream, power] : { std::pair(busy, 1.0F),
                                         { noise(block_samples, 3, 2), 9 },
                                         { noise(block_samples, 0.5, 3), 0.25 } }) {
        const row_array curve = floor_after(floor, stream) / power;
        BOOST_TEST(quantile({ curve.begin(), curve.end() }, 0.5) == 1.1,
                   boost::test_tools::tolerance(0.2));
        BOOST_TEST(curve.minCoeff() > 0.7);
        BOOST_TEST(curve.maxCoeff() < 2);
    }
}

BOOST_AUTO_TEST_CASE(only_what_is_steady_gaussian_and_independent_can_be_noise)
{
    const auto row = [](const samples& values) {
        return matrix<sample>(Eigen::Map<const matrix<sample>>(values.data(), 1, values.size()));
    };
    const matrix<sample> hiss = row(noise(4000, 1)), other = row(noise(4000, 1, 2));
    samples keyed = noise(4000, 1);
    add_carrier(keyed, { 0, 4000 }, 10e3, 600, 6);
    matrix<sample> apart(2, 4000), common(5, 4000);
    apart << hiss, other;
    for (int antenna = 0; antenna < 5; ++antenna) // each hears it at another level
        common.row(antenna) = (2.0F + antenna) * hiss + row(noise(4000, 1, 3 + antenna));

    BOOST_TEST(std::isinf(gaussian_power(hiss, 1)));
    BOOST_TEST(std::isinf(gaussian_power(apart, 1)));
    for (const matrix<sample>& rows :
         { matrix<sample>(hiss.array() + sample(3)), row(keyed), common })
        BOOST_TEST(std::abs(10 * std::log10(gaussian_power(rows, 1))) < 1);
}

BOOST_AUTO_TEST_CASE(noise_has_no_lobes_and_a_faint_carrier_or_a_brief_packet_has_one)
{
    for (unsigned seed = 1; seed < 4; ++seed)
        BOOST_TEST(lobes_in(noise(block_samples, 1, seed)).empty());

    samples faint = noise(block_samples, 1), brief = faint;
    add_carrier(faint, { 0, block_samples }, 40 * rate / 256, 0, 0.2);
    add_carrier(brief, { 4000, 4020 }, 40 * rate / 256, 0, 5);
    for (const samples& stream : { faint, brief }) {
        const auto lobes = lobes_in(stream);
        BOOST_TEST_REQUIRE(lobes.size() == 1U);
        BOOST_TEST(lobes[0].holds({ 168, 169 }));
    }
}

BOOST_AUTO_TEST_CASE(a_deep_valley_parts_lobes_and_the_bands_edge_does_not)
{
    const auto lobes_with = [](float valley) {
        plane_array cells = plane_array::Ones(64, 256);
        cells.middleCols(100, 40) = 100;
        cells.middleCols(118, 4) = valley;
        cells.leftCols(10) = 100;
        cells.rightCols(10) = 100;
        return find_lobes({ all_bins, cells }, row_array::Ones(256), 1, true);
    };
    BOOST_TEST(lobes_with(10).size() == 3U);
    BOOST_TEST_REQUIRE(lobes_with(40).size() == 2U);
    BOOST_TEST(lobes_with(40).back().holds({ 246, 266 }));
}

} // namespace
} // namespace gr::sparsefusion::testing
