#include "emitters/dependence.h"
#include "emitters/roster.h"
#include "emitters/signal_subspace.h"
#include "random.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {
namespace {

using events::response;
using events::spatial_matrix;
using events::spatial_vector;

constexpr Eigen::Index antennas = 5;

response planted_column(std::mt19937& random, double variance = 0)
{
    const spatial_vector direction = gaussian<std::complex<double>>(random, antennas, 1);
    return { direction.normalized(), spatial_matrix::Identity(antennas, antennas) * variance };
}

response nudged(const response& from, const response& towards, double share)
{
    return { (from.direction + share * towards.direction).normalized(), from.error };
}

spatial_matrix covariance_of(const std::vector<response>& emitters, double power)
{
    spatial_matrix covariance = spatial_matrix::Identity(antennas, antennas);
    for (const response& each : emitters)
        events::add_outer(covariance, each.direction, power);
    return covariance;
}

} // namespace

BOOST_AUTO_TEST_SUITE(decisions)

BOOST_AUTO_TEST_CASE(columns_are_alike_within_their_errors_and_only_along_them)
{
    std::mt19937 random(1);
    const response a = planted_column(random), b = planted_column(random),
                   c = planted_column(random);
    BOOST_TEST(a.is_like(nudged(a, b, 0.02)));
    BOOST_TEST(!a.is_like(nudged(a, b, 0.3)));
    response rough = a;
    events::add_outer(rough.error, b.direction, 0.1);
    BOOST_TEST(rough.is_like(nudged(a, b, 0.3)));
    BOOST_TEST(!rough.is_like(nudged(a, c, 0.3)));
}

BOOST_AUTO_TEST_CASE(kalmans_update_averages_measurements_of_any_scale)
{
    std::mt19937 random(2);
    const response truth = planted_column(random);
    response known = nudged(planted_column(random, 0.002), truth, 10);
    const spatial_matrix noise = known.error;
    for (int step = 0; step < 100; ++step) {
        const spatial_vector measured = nudged(truth, planted_column(random), 0.1).direction;
        known.update(measured * std::polar(1.0, std::arg(measured.dot(known.direction)) + 0.3),
                     noise);
    }
    BOOST_TEST(events::misalignment(known.direction, truth.direction) < 3e-4);
    BOOST_TEST(known.variance() < 5e-4);
}

BOOST_AUTO_TEST_CASE(a_column_that_is_followed_for_long_still_fits_no_other)
{
    std::mt19937 random(9);
    const response truth = planted_column(random, 1e-4), other = planted_column(random, 1e-4);
    response followed = truth;
    for (int block = 0; block < 10'000; ++block) {
        followed.age();
        if (block % 20 == 0)
            followed.update(truth.direction, truth.error);
    }
    BOOST_TEST(!followed.lies_in(other.direction, 0));
}

BOOST_AUTO_TEST_CASE(a_beam_passes_its_emitter_and_nulls_another)
{
    std::mt19937 random(3);
    const response wanted = planted_column(random), other = planted_column(random);
    events::interference others(antennas);
    others.add(other, 1e4);
    const auto [weights, residual] = others.beam_for(wanted, 10);
    BOOST_TEST(std::abs(weights.dot(wanted.direction) - 1.0) < 1e-9);
    BOOST_TEST(std::abs(weights.dot(other.direction)) < 1e-3);
    BOOST_TEST(residual == 1 / events::misalignment(wanted.direction, other.direction),
               boost::test_tools::tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(noise_seldom_passes_the_eigenvalues_edge)
{
    std::mt19937 random(4);
    for (int draw = 0; draw < 50; ++draw) {
        const spatial_matrix rows = gaussian<std::complex<double>>(random, antennas, 72);
        const spatial_matrix covariance =
            rows.lazyProduct(rows.adjoint()) * (antennas / rows.squaredNorm());
        BOOST_TEST(events::occupied_subspace(covariance, 72, 1).rank() == 0);
    }
}

BOOST_AUTO_TEST_CASE(a_subspace_picks_its_members_and_regression_finds_the_newcomer)
{
    std::mt19937 random(5);
    const std::vector<response> known{ planted_column(random), planted_column(random),
                                       planted_column(random) };
    const response newcomer = planted_column(random);
    const events::occupied_subspace subspace(covariance_of({ known[2], newcomer, known[0] }, 100),
                                             1000, 1);
    BOOST_TEST(subspace.rank() == 3);
    const std::vector<size_t> members = subspace.members(known, { 0, 0, 1, 2 });
    BOOST_TEST_REQUIRE((members == std::vector<size_t>{ 0, 2 }));
    const response found = subspace.heard_by(subspace.remainder(known, members)).at(0);
    BOOST_TEST(events::misalignment(found.direction, newcomer.direction) < 1e-9);
}

BOOST_AUTO_TEST_CASE(a_column_that_fits_only_by_cancelling_a_member_is_none)
{
    std::mt19937 random(10);
    const response a = planted_column(random), b = planted_column(random);
    const events::occupied_subspace subspace(covariance_of({ a, b }, 100), 72, 1);
    const std::vector<response> known{ a, nudged(a, b, 0.3), b };
    BOOST_TEST_REQUIRE(!a.is_like(known[1]));
    BOOST_TEST((subspace.members(known, { 0, 1, 2 }) == std::vector<size_t>{ 0, 2 }));
}

BOOST_AUTO_TEST_CASE(a_rough_pair_is_parted_again_and_a_good_one_is_not)
{
    std::mt19937 random(6);
    std::vector<response> pair{ planted_column(random, 1e-5), planted_column(random, 1e-5) };
    const events::occupied_subspace subspace(covariance_of(pair, 100), 1000, 1);
    BOOST_TEST(subspace.well_parted(pair, { 0, 1 }).size() == 2U);
    events::add_outer(pair[0].error, pair[1].direction, 0.05);
    events::add_outer(pair[1].error, pair[0].direction, 0.05);
    BOOST_TEST(subspace.well_parted(pair, { 0, 1 }).empty());
}

BOOST_AUTO_TEST_CASE(the_roster_goes_by_column_bandwidth_and_time)
{
    std::mt19937 random(7);
    const response a = planted_column(random), b = planted_column(random);
    events::roster roster(antennas);
    const auto number = [&](const response& column, uint64_t first, double bandwidth) {
        events::transmission heard;
        heard.first = first;
        heard.length = 100;
        heard.bandwidth = bandwidth;
        return roster.number_of(heard, column, std::nullopt);
    };
    BOOST_TEST(number(a, 0, 1e4) == 1U);
    BOOST_TEST(number(b, 200, 1e4) == 2U);
    BOOST_TEST(number(nudged(a, b, 0.03), 400, 2e4) == 1U);
    BOOST_TEST(number(a, 600, 1e6) == 3U);
    BOOST_TEST(number(b, 220, 1e4) == 4U);

    response rough = nudged(b, a, 0.3);
    BOOST_TEST(!roster.recall(rough));
    events::add_outer(rough.error, a.direction, 0.1);
    BOOST_TEST(events::misalignment(roster.recall(rough).value_or(a).direction, b.direction) <
               1e-6);
}

BOOST_AUTO_TEST_CASE(a_rough_column_keeps_its_number_on_its_own_channel_once_that_is_silent)
{
    std::mt19937 random(11);
    const response a = planted_column(random), rough = nudged(a, planted_column(random), 0.2);
    const auto number_after = [&](uint64_t busy, double offset) {
        events::roster roster(antennas);
        events::transmission heard;
        heard.length = 100;
        heard.bandwidth = 1e4;
        roster.keep_busy(roster.number_of(heard, a, std::nullopt), busy);
        heard.first = 200;
        heard.offset = offset;
        heard.response_variance = 0.01;
        return roster.number_of(heard, rough, std::nullopt);
    };
    BOOST_TEST(number_after(0, 500) == 1U);
    BOOST_TEST(number_after(0, 5000) == 2U);
    BOOST_TEST(number_after(200, 500) == 2U);
}

BOOST_AUTO_TEST_CASE(dependence_shows_in_shared_keying_but_not_in_a_shared_start)
{
    std::mt19937 random(8);
    const auto powers = [&] {
        return events::row_array(gaussian<std::complex<float>>(random, 1, 2048).array().abs2());
    };
    const events::row_array keying = powers();
    BOOST_TEST(events::dependence(keying + powers(), keying + powers(), 16).score > 6);
    BOOST_TEST(events::dependence(powers() - keying + 20, keying + powers(), 16).score < -6);
    events::row_array step = events::row_array::Ones(2048);
    step.tail(1024) = 100;
    BOOST_TEST(std::abs(events::dependence(step * powers(), step * powers(), 16).score) < 3.5);
}

BOOST_AUTO_TEST_CASE(the_pause_falls_with_the_bandwidth_unless_it_is_given)
{
    events::pause_rule pause{ 1e6, 1e3, std::nullopt, 1 };
    BOOST_TEST(pause(10) == 60'000);
    BOOST_TEST(pause(300) == 60'000);
    BOOST_TEST((100 < pause(600) && pause(600) < 60'000));
    BOOST_TEST(pause(1000) == 100);
    pause.given = 0.2;
    BOOST_TEST(pause(1000) == 200'000);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
