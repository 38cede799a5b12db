#include "emitters/dispersion.h"
#include "emitters/envelopes.h"
#include "random.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {
namespace {

using rows = matrix<std::complex<float>>;

constexpr Eigen::Index values = 2048;

rows drawn(std::mt19937& random, Eigen::Index count, Eigen::Index length = values)
{
    return gaussian<std::complex<float>>(random, count, length);
}

/// Four channels that hear each row 20 dB above their noise.
rows heard(std::mt19937& random, const rows& sources)
{
    return 10 * drawn(random, 4, sources.rows()).lazyProduct(sources) + drawn(random, 4);
}

rows stacked(const rows& first, const rows& second)
{
    return (rows(2, values) << first, second).finished();
}

rows times(const rows& signal, const Eigen::ArrayXf& gains)
{
    return signal.array() * gains.transpose();
}

rows delayed(const rows& signal)
{
    return (rows(1, values) << signal.rightCols(3), signal.leftCols(values - 3)).finished();
}

const Eigen::ArrayXf slope = Eigen::ArrayXf::LinSpaced(values, -1, 1);

} // namespace

BOOST_AUTO_TEST_SUITE(dispersion)

BOOST_AUTO_TEST_CASE(motion_shows_in_a_turning_column_but_not_in_senders_that_take_turns)
{
    std::mt19937 random(1);
    const rows signal = drawn(random, 1);
    const Eigen::ArrayXf odd_slots = ((9 * slope).sin() > 0).cast<float>();
    const rows turns = stacked(times(signal, odd_slots), times(signal, 1 - odd_slots));
    BOOST_TEST(events::shows_motion(heard(random, stacked(signal, times(signal, slope))), 1));
    BOOST_TEST(!events::shows_motion(heard(random, turns), 1));
    BOOST_TEST(!events::shows_motion(heard(random, stacked(signal, drawn(random, 1))), 1));
}

BOOST_AUTO_TEST_CASE(an_echo_shows_but_another_sender_does_not)
{
    std::mt19937 random(2);
    const rows signal = drawn(random, 1);
    BOOST_TEST(events::shows_echoes(heard(random, stacked(signal, delayed(signal))), signal, 1));
    BOOST_TEST(!events::shows_echoes(heard(random, stacked(signal, drawn(random, 1))), signal, 1));
}

BOOST_AUTO_TEST_CASE(a_copy_may_be_late_or_fading_but_a_shared_carrier_makes_none)
{
    std::mt19937 random(3);
    const rows signal = drawn(random, 1), carrier = rows::Constant(1, values, 5);
    BOOST_TEST(events::is_copy(delayed(signal), signal, 1));
    BOOST_TEST(events::is_copy(times(signal, slope), signal, 1));
    BOOST_TEST(!events::is_copy(drawn(random, 1) + carrier, signal + carrier, 1));
}

BOOST_AUTO_TEST_CASE(steady_envelopes_are_parted_exactly_and_others_left_alone)
{
    std::mt19937 random(4);
    rows sources = drawn(random, 2, 200);
    sources.topRightCorner(1, 50) = sources.bottomRightCorner(1, 50); // one preamble
    const events::spatial_matrix rough =
        (events::spatial_matrix(2, 2) << 1, 0.15, 0.15, 1).finished();
    events::spatial_matrix mixing = rough;
    BOOST_TEST(!events::fit_to_envelopes(sources, mixing));
    BOOST_TEST((mixing == rough));
    BOOST_TEST(events::fit_to_envelopes(sources.array() / sources.array().abs(), mixing));
    BOOST_TEST(std::abs(mixing(0, 1)) + std::abs(mixing(1, 0)) < 0.03);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
