#include "random.h"
#include "separation/convolutive/echo_test.h"
#include "separation/convolutive/output_tests.h"
#include "separation/convolutive/radio_fit.h"
#include "separation/convolutive/rectilinear.h"
#include "separation/convolutive/shaping.h"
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
    BOOST_TEST(with_mirror_images(circular, circular).empty());
    column<sample> real = circular;
    for (Index t = 0; t < real.size(); ++t)
        real[t] = real[t].real() * std::polar(1.0F, 0.3F * t);
    const auto mirrored = with_mirror_images(real, real);
    BOOST_TEST_REQUIRE(mirrored.size() == 1U);
    BOOST_TEST(mirrored[0].isApprox(2 * real, 0.1F));
}

BOOST_AUTO_TEST_CASE(an_equalizer_s_ripple_is_undone_unless_echoes_could_be_its_cause)
{
    std::mt19937 random(5);
    whitened_rows white(gaussian_rows(random, 2));
    white.colouring.setIdentity();
    const column<double> flat = column<double>::Ones(32);
    multichannel_filter responses = multichannel_filter::Zero(2, 17);
    responses(0, 8) = 1;
    responses(0, 12) = 0.2F;
    const multichannel_filter undone =
        shaping_filter(shrunk_to_beam(flat, flat, responses, 0, white), 0, 8);
    BOOST_TEST(std::abs(undone(0, 12) - 0.2F) < 0.02);
    responses(1, 13) = 0.3F;
    BOOST_TEST(shrunk_to_beam(flat, flat, responses, 0, white).isOnes());
}

BOOST_AUTO_TEST_CASE(degenerate_samples_give_no_filters_and_no_exception)
{
    for (const float value : { 0.0F, NAN }) {
        const auto fit = fit_radio_filters(matrix<sample>::Constant(2, 2048, value), {}, {});
        BOOST_TEST((!fit || fit->sources.empty()));
    }
}

} // namespace gr::sparsefusion::convolutive
