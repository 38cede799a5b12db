#include "keyed_sources.h"
#include "separation/alignment/lags.h"
#include "separation/estimation/noise.h"
#include "separation/tracking/novelty.h"
#include "separation/tracking/scene_tracker.h"
#include "separation/tracking/small_inverse.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {
namespace {

using Eigen::Index;
using iq = std::complex<float>;
using iq_rows = matrix<iq>;
using found_iq = components<std::complex<double>>;

constexpr Index stretch = 4096;

/// White symbols of constant magnitude.
iq_rows steady_sources(std::mt19937& random, Index count)
{
    return gaussian<iq>(random, count, stretch).array().sign();
}

/// Three antennas, or as many as `mixing` has rows, at 30 dB.
iq_rows heard(std::mt19937& random, const matrix<std::complex<double>>& mixing,
              const iq_rows& sources)
{
    iq_rows channels(mixing.rows(), sources.cols());
    apply_matrix<iq>(mixing, sources, channels);
    return channels + 0.03F * gaussian<iq>(random, channels.rows(), channels.cols());
}

matrix<std::complex<double>> paths(Index channels, Index sources)
{
    matrix<std::complex<double>> mixing(channels, sources);
    for (Index channel = 0; channel < channels; ++channel)
        for (Index source = 0; source < sources; ++source)
            mixing(channel, source) = std::polar(1.0, 1.7 * double(channel * source));
    return mixing;
}

/// The last channel's phase turns by `radians` over the stretch.
iq_rows turning(iq_rows channels, double radians)
{
    for (Index t = 0; t < channels.cols(); ++t)
        channels(channels.rows() - 1, t) *= std::polar(1.0F, float(radians * t / channels.cols()));
    return channels;
}

moments<iq> moments_of(const iq_rows& channels)
{
    moments<iq> measured;
    measured.measure(channels);
    return measured;
}

found_iq centred_estimate(const iq_rows& channels)
{
    return estimator<iq>()(channels, moments_of(channels));
}

/// The tracks after each block.
std::vector<std::vector<source_track>> followed(const iq_rows& channels)
{
    source_follower follower(column<std::complex<double>>::Zero(channels.rows()), {});
    std::vector<std::vector<source_track>> blocks;
    for (Index begin = 0; begin < channels.cols(); begin += source_follower::shortest_block) {
        follower.step(channels.middleCols(begin, source_follower::shortest_block));
        blocks.push_back(follower.tracks());
    }
    return blocks;
}

} // namespace

BOOST_AUTO_TEST_SUITE(decisions)

BOOST_AUTO_TEST_CASE(degenerate_samples_give_no_components)
{
    estimator<iq> estimate;
    for (const float value : { 0.0F, NAN, 1e30F })
        for (const Index sources : { 0, 2 })
            BOOST_TEST(estimate(iq_rows::Constant(3, 100, value), { sources }).size() == 0);
    BOOST_TEST(estimate(iq_rows(3, 0)).size() == 0);
}

BOOST_AUTO_TEST_CASE(a_known_count_and_noise_give_the_mixing)
{
    std::mt19937 random(1);
    const iq_rows channels = heard(random, paths(3, 2), steady_sources(random, 2));
    const found_iq found = estimator<iq>()(channels.leftCols(400), { 2, 0, 0.002 });
    BOOST_TEST(amari_index(found.unmixing, paths(3, 2)) < 0.06);
}

BOOST_AUTO_TEST_CASE(a_moving_source_is_counted_once_and_has_ghosts)
{
    std::mt19937 random(2);
    const iq_rows still = heard(random, paths(3, 1), steady_sources(random, 1));
    BOOST_TEST(!centred_estimate(still).moves());
    const found_iq found = centred_estimate(turning(still, 1));
    BOOST_TEST(found.sources() == 1);
    BOOST_TEST(found.ghosts == 2.0 / 9 / 12, boost::test_tools::tolerance(0.2));
}

BOOST_AUTO_TEST_CASE(moving_sources_leak_and_pausing_ones_do_not)
{
    std::mt19937 random(3);
    iq_rows sources = steady_sources(random, 2);
    BOOST_TEST(centred_estimate(turning(heard(random, paths(2, 2), sources), 2)).leak > 0.01);
    sources.row(0).head(1500).setZero();
    BOOST_TEST(centred_estimate(heard(random, paths(2, 2), sources)).leak == 0);
}

BOOST_AUTO_TEST_CASE(like_gaussians_are_unresolved_unless_their_powers_differ)
{
    std::mt19937 random(4);
    iq_rows sources = gaussian<iq>(random, 2, stretch);
    BOOST_TEST(!centred_estimate(heard(random, paths(4, 2), sources)).kinds.at(1).resolved);
    sources.row(0) *= 10;
    BOOST_TEST(centred_estimate(heard(random, paths(4, 2), sources)).kinds.at(1).resolved);
}

BOOST_AUTO_TEST_CASE(channels_are_overloaded_by_one_source_too_many)
{
    std::mt19937 random(5);
    for (const Index sources : { 2, 3 })
        BOOST_TEST(
            centred_estimate(heard(random, paths(2, sources), steady_sources(random, sources)))
                .overloaded == (sources == 3));
}

BOOST_AUTO_TEST_CASE(channels_on_their_own_oscillators_are_incoherent)
{
    std::mt19937 random(6);
    const iq_rows channels = heard(random, paths(2, 1), steady_sources(random, 1));
    BOOST_TEST(!centred_estimate(channels).incoherent);
    BOOST_TEST(centred_estimate(turning(channels, 60 * M_PI)).incoherent);
}

BOOST_AUTO_TEST_CASE(a_keyed_carrier_owns_its_mean_and_an_offset_is_nobodys)
{
    std::mt19937 random(7);
    const iq_rows keyed = (gaussian<float>(random, 1, stretch).array() > 0).cast<iq>();
    const component_traits carrier =
        centred_estimate(heard(random, paths(3, 1), keyed)).kinds.at(0);
    BOOST_TEST((carrier.has_carrier && carrier.owns_mean));
    iq_rows offset = heard(random, paths(3, 1), steady_sources(random, 1));
    offset.row(1).array() += 1;
    BOOST_TEST(!centred_estimate(offset).kinds.at(0).owns_mean);
}

BOOST_AUTO_TEST_CASE(a_scene_is_steady_until_a_source_starts_or_moves)
{
    std::mt19937 random(8);
    const auto window = [&](Index sources) {
        return heard(random, paths(3, sources), steady_sources(random, sources));
    };
    const iq_rows first = window(1);
    steadiness_test<iq> steadiness;
    BOOST_TEST(!steadiness.passes(moments_of(first)));
    steadiness.remember(centred_estimate(first), moments_of(first));
    BOOST_TEST(steadiness.passes(moments_of(window(1))));
    BOOST_TEST(!steadiness.passes(moments_of(window(2))));
    BOOST_TEST(!steadiness.passes(moments_of(turning(window(1), 0.1))));
}

BOOST_AUTO_TEST_CASE(a_source_gets_its_port_and_phase_back_after_a_pause)
{
    std::mt19937 random(9);
    port_tracker<std::complex<double>> tracker(3, false);
    const auto hear_only = [&](Index source) {
        const auto channels = heard(random, paths(3, 2).col(source), steady_sources(random, 1));
        tracker.update(centred_estimate(channels), stretch, 1);
        BOOST_TEST((tracker.ports()[source].live && !tracker.ports()[1 - source].live));
        return tracker.ports()[source].weights;
    };
    const auto before = hear_only(0);
    hear_only(1);
    BOOST_TEST(hear_only(0).isApprox(before, 0.01));
}

BOOST_AUTO_TEST_CASE(a_track_lasts_while_its_column_turns_and_ends_with_its_source)
{
    std::mt19937 random(12);
    iq_rows sources = steady_sources(random, 2);
    sources.row(1).tail(stretch / 2).setZero();
    const auto blocks = followed(turning(heard(random, paths(3, 2), sources), 1.5));
    BOOST_TEST(blocks.front().size() == 2);
    BOOST_TEST_REQUIRE(blocks.back().size() == 1);
    BOOST_TEST(blocks.back()[0].number <= 2);
    const column<std::complex<double>> truth =
        Eigen::Vector3cd(1, 1, std::polar(1.0, 1.5)) / 3; // half a block later
    BOOST_TEST(std::norm(truth.dot(blocks.back()[0].mixing)) > 0.98);
}

BOOST_AUTO_TEST_CASE(tracks_of_like_gaussians_become_unresolved)
{
    std::mt19937 random(13);
    const iq_rows gaussians = gaussian<iq>(random, 2, 6 * stretch);
    BOOST_TEST(!followed(heard(random, paths(4, 2), gaussians)).back().at(0).resolved);
    BOOST_TEST(
        followed(heard(random, paths(4, 2), gaussians.array().sign())).back().at(0).resolved);
}

BOOST_AUTO_TEST_CASE(an_echo_in_the_residual_is_a_trace_and_a_weak_source_is_not)
{
    std::mt19937 random(14);
    for (const bool echo : { true, false }) {
        iq_rows sources = steady_sources(random, 2);
        if (echo)
            sources.row(1).tail(stretch - 1) = sources.row(0).head(stretch - 1);
        sources.row(1) *= 0.15F;
        const iq_rows channels = heard(random, paths(4, 2), sources);
        column_filter filter(4);
        filter.add(paths(4, 1));
        separated_block block;
        block.load(channels, column<std::complex<double>>::Zero(4), 1);
        block.separate(filter);
        BOOST_TEST(novelty_of_residual(block).is_trace == echo);
    }
}

BOOST_AUTO_TEST_CASE(one_jump_is_no_steady_turn)
{
    for (const bool steady : { true, false }) {
        motion_record record;
        for (int block = 0; block <= 8; ++block) {
            const double phase = steady ? block / 8.0 : block > 4;
            record.add({ { 1, Eigen::Vector2cd(1, std::polar(1.0, phase)), {}, 1 } },
                       block > 0 ? 2048 : 0);
        }
        BOOST_TEST(record.has_turned());
        BOOST_TEST(record.turns_steadily() == steady);
    }
}

BOOST_AUTO_TEST_CASE(ports_whose_tracks_trade_sources_are_exchanged_from_that_moment)
{
    std::vector<source_track> tracks(2);
    for (size_t k = 0; k < tracks.size(); ++k) {
        tracks[k] = { k + 1, paths(2, 2).col(k), paths(2, 2).col(k), 1 };
        tracks[k].signal.autocorrelation[0] = std::polar(0.8, 0.5 * k);
        tracks[k].signal.length = 512;
    }
    port_tracker<std::complex<double>> tracker(2, false);
    for (int block = 0; block < 20; ++block)
        BOOST_TEST(tracker.follow(tracks, 512).exchanged.samples == 0);
    std::swap(tracks[0].signal, tracks[1].signal);
    BOOST_TEST(tracker.follow(tracks, 512).exchanged.samples == 0); // one block never decides
    BOOST_TEST(tracker.follow(tracks, 512).exchanged.samples == 1024);
    BOOST_TEST(tracker.ports()[0].track == 2);
}

BOOST_AUTO_TEST_CASE(a_source_that_comes_back_unrecognized_is_moved_to_its_port)
{
    std::vector<source_track> tracks{ { 1, paths(2, 1), paths(2, 1), 1 } };
    tracks[0].signal.autocorrelation[0] = 0.8;
    tracks[0].signal.length = 512;
    port_tracker<std::complex<double>> tracker(2, false);
    for (int block = 0; block < 20; ++block)
        tracker.follow(tracks, 512);
    tracks[0].number = 2;
    tracks[0].signal.autocorrelation[0] = -0.8; // its first block holds something else too
    tracker.follow(tracks, 512);
    BOOST_TEST(tracker.ports()[1].live);
    tracks[0].signal.autocorrelation[0] = 0.8;
    tracker.follow(tracks, 512);
    BOOST_TEST(tracker.follow(tracks, 512).exchanged.samples >= 1024);
    BOOST_TEST((tracker.ports()[0].live && !tracker.ports()[1].live));
}

BOOST_AUTO_TEST_CASE(a_mean_fades_if_it_wanders_and_not_if_it_holds_or_steps)
{
    std::mt19937 random(16);
    const auto fades = [](const iq_rows& rows) { return mean_fades(rows, centred_estimate(rows)); };
    iq_rows channels = heard(random, paths(2, 1), iq_rows::Ones(1, stretch));
    BOOST_TEST(!fades(channels));
    BOOST_TEST(fades(turning(channels, 0.5)));
    channels.row(1).tail(stretch / 2) *= 2;
    BOOST_TEST(!fades(channels));
}

BOOST_AUTO_TEST_CASE(a_bare_carrier_on_tune_gets_a_track)
{
    std::mt19937 random(17);
    iq_rows sources = steady_sources(random, 2);
    sources.row(1).setOnes();
    BOOST_TEST(followed(turning(heard(random, paths(3, 2), sources), 1)).back().size() == 2);
}

BOOST_AUTO_TEST_CASE(a_definite_matrix_is_inverted_in_place)
{
    const matrix<std::complex<double>> square = paths(5, 3).adjoint().lazyProduct(paths(5, 3));
    matrix<std::complex<double>> inverted = square;
    invert_definite(inverted);
    BOOST_TEST(inverted.lazyProduct(square).eval().isIdentity(1e-12));
}

BOOST_AUTO_TEST_CASE(a_fading_carrier_on_tune_is_no_part_of_the_offsets)
{
    std::mt19937 random(15);
    iq_rows channels = turning(heard(random, paths(2, 1), iq_rows::Ones(1, stretch)), 3);
    BOOST_TEST(offsets_under_fading(channels).norm() < 0.1);
    channels = heard(random, paths(2, 1), steady_sources(random, 1));
    channels.row(0).array() += 1;
    BOOST_TEST(std::abs(offsets_under_fading(channels)[0] - 1.0) < 0.1);
}

BOOST_AUTO_TEST_CASE(channels_have_their_own_noise_only_if_the_sources_explain_the_rest)
{
    matrix<std::complex<double>> covariance = paths(8, 3).lazyProduct(paths(8, 3).adjoint());
    covariance.diagonal() += column<double>::LinSpaced(8, 0.01, 0.08);
    const principal_axes<std::complex<double>> axes(covariance);
    const auto levels = noise_levels(covariance, axes, 3, 100000);
    BOOST_TEST_REQUIRE(levels.has_value());
    BOOST_TEST((*levels)[7] == std::sqrt(0.08), boost::test_tools::tolerance(0.1));
    BOOST_TEST(!noise_levels(covariance, axes, 1, 100000).has_value());
}

BOOST_AUTO_TEST_CASE(lags_are_found_only_where_a_signal_shows_them)
{
    std::mt19937 random(10);
    iq_rows channels = heard(random, paths(3, 1), steady_sources(random, 1));
    std::rotate(channels.row(2).begin(), channels.row(2).begin() + 700, channels.row(2).end());
    std::vector<Index> lags(3);
    BOOST_TEST(!improve_lags<iq>(gaussian<iq>(random, 3, stretch), lags, 2));
    BOOST_TEST(improve_lags<iq>(channels, lags, 2));
    BOOST_TEST((lags == std::vector<Index>{ 0, 0, -700 }));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
