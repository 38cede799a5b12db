#include "array/manifold.h"

#include <boost/test/unit_test.hpp>

#include <random>

namespace gr::sparsefusion::antennas {
namespace {

constexpr double one_metre = 299'792'458; // the frequency whose wavelength that is

const antenna_array ring = antenna_array::circle(5, 0.357);
const antenna_array row = antenna_array::line(6, 0.5);
const antenna_array scattered({ { 0, 0, 0 },
                                { 0.9, 0.1, 0 },
                                { 0.2, 0.7, 0 },
                                { 1.3, 0.6, 0 },
                                { 0.4, -0.3, 0 },
                                { -0.5, 0.2, 0 } });
const antenna_array
    solid({ { 0, 0, 0 }, { 0.4, 0, 0.1 }, { 0, 0.4, 0 }, { 0.1, 0.1, 0.4 }, { -0.3, 0.2, 0.2 } });

double apart(double a, double b) { return std::abs(std::remainder(a - b, 360)); }

/// At an arbitrary scale and phase, with white errors of this variance relative to its power.
response_vector disturbed(response_vector column, double variance, std::mt19937& random)
{
    std::normal_distribution<double> error(0, 1);
    for (auto& value : column)
        value = std::polar(7.0, 2.0) *
                (value +
                 std::sqrt(variance / 2) * std::complex<double>{ error(random), error(random) });
    return column;
}

/// Cables of unlike lengths, and antennas that each favour a direction if `lobes` is above 0.
response_vector real_ring(double azimuth, double lobes)
{
    response_vector column = ring.response(one_metre, azimuth);
    for (size_t m = 0; m < column.size(); ++m)
        column[m] *= std::polar(1 + 0.1 * m, 1.3 * m * m) *
                     (1.0 + lobes * std::polar(1.0, 2 * azimuth * degree + m * m));
    return column;
}

std::vector<sighting> walk_round(int bearings, double lobes, std::mt19937& random)
{
    std::vector<sighting> seen;
    for (double azimuth = 3; azimuth < 360; azimuth += 360.0 / bearings)
        seen.push_back({ azimuth, one_metre, disturbed(real_ring(azimuth, lobes), 1e-4, random) });
    return seen;
}

double worst_error(const antenna_array& array, double lobes)
{
    double worst = 0;
    for (int azimuth = 0; azimuth < 360; azimuth += 17)
        worst = std::max(
            worst, apart(array.locate(real_ring(azimuth, lobes), one_metre).azimuth, azimuth));
    return worst;
}

BOOST_AUTO_TEST_CASE(the_frame_is_sigmfs)
{
    // A wave from the right reaches the antenna at -y first.
    const auto heard = antenna_array({ { 0, 0, 0 }, { 0, -0.25, 0 } }).response(one_metre, 90);
    BOOST_TEST(std::abs(heard[1] / heard[0] - std::complex<double>(0, 1)) < 1e-9);
    BOOST_TEST(antenna_array::circle(4, 2).positions()[1][1] == -2);
    BOOST_TEST(row.positions().front()[1] > row.positions().back()[1]);
}

BOOST_AUTO_TEST_CASE(a_planted_direction_is_found_with_any_geometry)
{
    for (const antenna_array& array : { ring, scattered, solid })
        for (int azimuth = 0; azimuth < 360; azimuth += 47)
            for (const double elevation : { 0, 12, 55 }) {
                const bearing found =
                    array.locate(array.response(one_metre, azimuth, elevation), one_metre);
                BOOST_TEST(apart(found.azimuth, azimuth) < 0.05);
                BOOST_TEST(std::abs(found.elevation.value_or(-90) - elevation) < 1);
            }
    BOOST_TEST(solid.locate(solid.response(one_metre, 10, -30), one_metre).elevation.value_or(0) <
               -29);
}

BOOST_AUTO_TEST_CASE(a_line_reports_the_half_in_front_even_if_it_was_measured_roughly)
{
    auto positions = row.positions();
    positions[2][0] = 0.003;
    for (const antenna_array& array : { row, antenna_array(positions) })
        for (const double azimuth : { -70, -20, 0, 45 }) {
            const bearing found = array.locate(row.response(one_metre, 180 - azimuth), one_metre);
            BOOST_TEST(apart(found.azimuth, azimuth) < 0.1);
            BOOST_TEST(!found.elevation.has_value());
        }
}

BOOST_AUTO_TEST_CASE(no_direction_matches_a_noisy_column_better_than_the_one_found)
{
    std::mt19937 random(0);
    for (const antenna_array& array : { ring, scattered, solid })
        for (int draw = 0; draw < 6; ++draw) {
            const auto column = disturbed(array.response(one_metre, 61 * draw, 10), 0.5, random);
            const auto match_at = [&](double azimuth, double elevation) {
                return match(array.response(one_metre, azimuth, elevation), column);
            };
            double best = 0;
            for (int azimuth = 0; azimuth < 360; azimuth += 6)
                for (int elevation = -90; elevation <= 90; elevation += 10)
                    best = std::max(best, match_at(azimuth, elevation));
            const bearing found = array.locate(column, one_metre);
            BOOST_TEST(match_at(found.azimuth, found.elevation.value_or(0)) > best - 1e-4);
        }
}

BOOST_AUTO_TEST_CASE(the_stated_error_is_the_real_one)
{
    std::mt19937 random(1);
    for (const antenna_array& array : { ring, row, scattered }) {
        double real = 0, stated = 0;
        for (int draw = 0; draw < 200; ++draw) {
            const bearing found =
                array.locate(disturbed(array.response(one_metre, 40), 0.01, random), one_metre);
            real += std::pow(apart(found.azimuth, 40), 2);
            stated += std::pow(found.azimuth_error, 2);
        }
        BOOST_TEST(std::sqrt(stated / real) == 1.0, boost::test_tools::tolerance(0.25));
    }
    const auto exact = ring.response(one_metre, 40);
    BOOST_TEST(ring.locate(exact, one_metre, 0.01).azimuth_error > 1);
}

BOOST_AUTO_TEST_CASE(only_antennas_that_are_too_far_apart_are_ambiguous)
{
    for (const antenna_array& array : { ring, row, solid, antenna_array::line(2, 0.5) })
        BOOST_TEST(!array.ambiguity(one_metre).has_value());
    BOOST_TEST(row.ambiguity(1.2 * one_metre).has_value());
    BOOST_TEST(antenna_array::circle(4, 0.5).ambiguity(one_metre).has_value());
    BOOST_CHECK_THROW(row.ambiguity(100 * one_metre), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(one_sighting_corrects_the_cables)
{
    std::mt19937 random(2);
    const antenna_array corrected = ring.calibrated(walk_round(1, 0, random));
    BOOST_TEST(worst_error(ring, 0) > 20);
    BOOST_TEST(worst_error(corrected, 0) < 0.5);
    BOOST_TEST(!corrected.ambiguity(1.02 * one_metre).has_value());
    BOOST_TEST(corrected.ambiguity(0.8 * one_metre).has_value());
}

BOOST_AUTO_TEST_CASE(patterns_are_learnt_only_where_there_are_some)
{
    std::mt19937 random(3);
    const antenna_array corrected = ring.calibrated(walk_round(18, 0.3, random));
    BOOST_TEST(worst_error(ring.calibrated(walk_round(5, 0.3, random)), 0.3) > 3);
    BOOST_TEST(worst_error(corrected, 0.3) < 0.7);
    BOOST_TEST(antenna_array::from_text(corrected.to_text()).response(one_metre, 77) ==
               corrected.response(one_metre, 77));
    BOOST_TEST(ring.calibrated(walk_round(18, 0, random)).calibration() ==
               "the cables' gains and phases");
}

BOOST_AUTO_TEST_CASE(bearings_that_were_counted_the_wrong_way_round_are_refused)
{
    std::mt19937 random(4);
    std::vector<sighting> seen = walk_round(4, 0, random);
    for (sighting& each : seen)
        each.azimuth = -each.azimuth;
    BOOST_CHECK_THROW(ring.calibrated(seen), std::invalid_argument);
}

} // namespace
} // namespace gr::sparsefusion::antennas
