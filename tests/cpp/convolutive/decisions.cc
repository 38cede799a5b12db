#include "random.h"
#include "separation/convolutive/echo_test.h"
#include "separation/convolutive/eye.h"
#include "separation/convolutive/filter_stage.h"
#include "separation/convolutive/output_tests.h"
#include "separation/convolutive/radio_fit.h"
#include "separation/convolutive/rectilinear.h"
#include "separation/convolutive/shaping.h"
#include "separation/convolutive/smooth_phase.h"
#include "separation/convolutive/spatial_spectrum.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::convolutive {
namespace {

constexpr Index tested_length = 4096 + 32;

matrix<sample> gaussian_rows(std::mt19937& random, Index rows)
{
    return testing::gaussian<sample>(random, rows, tested_length);
}

/// White sources at three channels, each with one echo of this gain, 5 samples late.
matrix<sample> with_echoes(std::mt19937& random, const matrix<sample>& sources, float echo)
{
    const auto paths = [&] { return testing::gaussian<sample>(random, 3, sources.rows()); };
    matrix<sample> channels = paths().lazyProduct(sources) + gaussian_rows(random, 3) * 0.03F;
    channels.rightCols(tested_length - 5) +=
        (paths() * echo).eval().lazyProduct(sources.leftCols(tested_length - 5));
    return channels;
}

} // namespace

BOOST_AUTO_TEST_CASE(echoes_are_shown_only_where_there_are_some)
{
    std::mt19937 random(1);
    const matrix<sample> sources = gaussian_rows(random, 2);
    BOOST_TEST(!shows_echoes(with_echoes(random, sources, 0)));
    BOOST_TEST(shows_echoes(with_echoes(random, sources, 0.3F)));
}

BOOST_AUTO_TEST_CASE(a_source_and_its_echo_fill_one_dimension_of_the_spectrum)
{
    std::mt19937 random(2);
    for (const Index count : { 1, 2 }) {
        const delay_stack stack(with_echoes(random, gaussian_rows(random, count), 0.5F), 16, 4096,
                                8, 16);
        BOOST_TEST(spatial_spectrum(stack, 8).rank() == count);
    }
}

BOOST_AUTO_TEST_CASE(an_output_s_trait_is_its_envelope_its_pauses_or_none)
{
    std::mt19937 random(3);
    const delay_stack stack(gaussian_rows(random, 2), 16, 4096, 1, 16);
    const output_tests tests(stack, 64);
    column<sample> output = gaussian_rows(random, 1).transpose();
    BOOST_TEST((tests.trait_of(output) == trait::none));
    BOOST_TEST((tests.trait_of(output.array().sign()) == trait::envelope));
    BOOST_TEST(!tests.falls_silent(output));
    output.segment(1000, 1000) *= 0.03F;
    BOOST_TEST((tests.trait_of(output) == trait::pauses));
    BOOST_TEST(tests.falls_silent(output));
}

BOOST_AUTO_TEST_CASE(only_a_real_signal_on_a_carrier_has_a_mirror_image)
{
    std::mt19937 random(4);
    const column<sample> circular = gaussian_rows(random, 1).transpose();
    BOOST_TEST(square_lines(circular, circular).lines.empty());
    column<sample> real = circular;
    for (Index t = 0; t < real.size(); ++t)
        real[t] = real[t].real() * std::polar(1.0F, 0.3F * t);
    const square_lines seen(real, real);
    BOOST_TEST_REQUIRE(seen.lines.size() == 1U);
    const column<sample> mirrored =
        with_mirror_image(real, carrier_of(real, seen.squares, seen.lines[0]));
    BOOST_TEST(std::norm(mirrored.normalized().dot(real.normalized())) > 0.99);
    BOOST_TEST(eye_opening(real, seen.lines[0]) == 2 / M_PI, boost::test_tools::tolerance(0.03));
}

BOOST_AUTO_TEST_CASE(a_mirror_image_cancels_a_delayed_copy_in_quadrature)
{
    std::mt19937 random(8);
    column<sample> sent = gaussian_rows(random, 1).real().array().sign().cast<sample>().transpose();
    for (Index t = 0; t < sent.size(); ++t)
        sent[t] *= std::polar(1.0F, 0.3F * t);
    column<sample> late = column<sample>::Zero(sent.size());
    late.tail(sent.size() - 7) = sent.head(sent.size() - 7) * std::polar(1.0F, 0.3F * 7);
    const column<sample> both = sent + late * sample(0, 1);
    const square_lines seen(both, sent);
    const column<sample> mirrored =
        with_mirror_image(both, carrier_of(both, seen.squares, seen.lines.at(0))).normalized();
    BOOST_TEST(std::max(std::norm(mirrored.dot(sent.normalized())),
                        std::norm(mirrored.dot(late.normalized()))) > 0.98);
}

BOOST_AUTO_TEST_CASE(shaping_nulls_an_echo_and_undoes_the_equalizer_s_own_ripple)
{
    // Both channels hear a path and its echo. The equalizer's ripple adds a lead to both.
    multichannel_filter paths = multichannel_filter::Zero(2, 17), ripple = paths.topRows(1);
    paths.col(8).setOnes();
    paths.col(13) << 0.3F, sample(0, 0.3F);
    ripple(0, 8) = 1;
    ripple(0, 6) = sample(0, 0.05F);
    const auto gains = least_distorting_gains(binned_response(cascade(paths, ripple), 64),
                                              column<double>::Ones(64), 0, 0);
    const multichannel_filter shaping = shaping_filter(gains, 0, 16);
    BOOST_TEST(std::abs(shaping(0, 21)) < 0.1);
    BOOST_TEST(std::abs(shaping(0, 14) - ripple(0, 6)) < 0.02);
}

BOOST_AUTO_TEST_CASE(smoothing_removes_a_ripple_of_phase_whatever_the_message_s_band)
{
    std::mt19937 random(5);
    for (const float overtone : { 0.0F, 1.5F }) {
        const Eigen::ArrayXf time = Eigen::ArrayXf::LinSpaced(tested_length, 0, tested_length - 1);
        const Eigen::ArrayXf phase = 25 * (0.06F * time).sin() + overtone * (0.17F * time).sin();
        const matrix<sample> sent = (phase.cast<sample>() * sample(0, 1)).exp().transpose();
        delay_stack stack(sent + gaussian_rows(random, 1) * 0.01F, 16, 4096, 8, 16);
        const auto distortion = [&](const equalizer& one) {
            return 1 - std::norm(one.output.normalized().dot(sent.row(0).normalized()));
        };
        multichannel_filter rippled = multichannel_filter::Zero(1, 17);
        rippled(0, 8) = 1;
        rippled(0, 3) = rippled(0, 13) = sample(0, 0.2F);
        equalizer moving(stack, rippled);
        const float before = distortion(moving);
        BOOST_TEST(smooth_phase(stack, spatial_spectrum(stack, 8), 8, moving).has_value());
        BOOST_TEST(distortion(moving) < before / 5);
    }
}

BOOST_AUTO_TEST_CASE(a_phase_that_is_not_smooth_is_left_alone)
{
    std::mt19937 random(6);
    delay_stack stack(gaussian_rows(random, 1).array().sign().matrix(), 16, 4096, 8, 16);
    equalizer moving(stack, multichannel_filter::Ones(1, 1));
    BOOST_TEST(!smooth_phase(stack, spatial_spectrum(stack, 8), 8, moving));
    BOOST_TEST(moving.coordinates.size() == 1);
}

BOOST_AUTO_TEST_CASE(filters_rest_while_the_covariance_holds_and_are_fitted_when_it_changes)
{
    std::mt19937 random(7);
    filter_stage stage({ 3, 0, 25, {} }, tested_length);
    const auto next_window = [&](unsigned scene) {
        std::mt19937 paths(scene);
        return with_echoes(paths, gaussian_rows(random, 2).array().sign(), 0.3F);
    };
    const auto refits = [&](unsigned scene) {
        const matrix<sample> rows = next_window(scene);
        moments<sample> measured;
        measured.measure(rows);
        return stage.follow({ rows, 0, tested_length }, measured);
    };
    const matrix<sample> first = next_window(1);
    stage.count_window(false);
    BOOST_TEST_REQUIRE(stage.consider({ first, 0, tested_length }, first, { 0, 0, 0 }, true,
                                      separation_estimate<sample>(3, 3)));
    for (int window = 0; window < 8; ++window)
        BOOST_TEST(refits(1) == (window < 4));
    BOOST_TEST(refits(2));
}

BOOST_AUTO_TEST_CASE(degenerate_samples_give_no_filters_and_no_exception)
{
    for (const float value : { 0.0F, NAN }) {
        const auto fit = fit_radio_filters(matrix<sample>::Constant(2, 2048, value), {}, {});
        BOOST_TEST((!fit || fit->sources.empty()));
    }
}

} // namespace gr::sparsefusion::convolutive
