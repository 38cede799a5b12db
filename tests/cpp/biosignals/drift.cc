#include "random.h"

#include <gnuradio/sparsefusion/drift.h>

#include <boost/test/unit_test.hpp>

#include <cmath>

using namespace gr::sparsefusion;

namespace {

using real_types = std::tuple<float, double>;

constexpr double cutoff = 0.01;
constexpr Eigen::Index length = 3000;

Eigen::RowVectorXd tone(double frequency)
{
    return (Eigen::RowVectorXd::LinSpaced(length, 0, length - 1) * 2 * M_PI * frequency)
        .array()
        .sin();
}

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(tones_get_the_stated_gain_and_no_delay, T, real_types)
{
    matrix<T> tones(11, length); // more than one group of channels
    const auto frequency = [](Eigen::Index row) { return cutoff * 0.4 * double(row + 1); };
    for (Eigen::Index row = 0; row < tones.rows(); ++row)
        tones.row(row) = tone(frequency(row)).template cast<T>();
    const matrix<T> fast = split_drift<T>(tones, { length }, cutoff).fast;
    for (Eigen::Index row = 0; row < tones.rows(); ++row) {
        const T gain = 1 / (1 + std::pow(cutoff / frequency(row), 4));
        BOOST_TEST(
            (fast.row(row) - gain * tones.row(row)).segment(400, 2200).cwiseAbs().maxCoeff() <
            2e-3);
    }
}

BOOST_AUTO_TEST_CASE(slopes_and_steps_between_stretches_leave_nothing)
{
    matrix<double> ramp = Eigen::RowVectorXd::LinSpaced(length, 0, 1);
    ramp.rightCols(1001).array() += 1000;
    ramp(0, length - 1) = -5;
    BOOST_TEST(split_drift<double>(ramp, { 1999, 1000, 1 }, cutoff).fast.cwiseAbs().maxCoeff() <
               1e-6);
}

BOOST_AUTO_TEST_CASE(drift_is_told_from_slow_sources)
{
    std::mt19937 random(1);
    matrix<double> channels = 0.01 * testing::gaussian<double>(random, 6, length);
    const auto spoils = [&](bool are_electrodes) {
        return split_drift<double>(channels, { length }, cutoff).drift_spoils_a_fit(are_electrodes);
    };
    BOOST_TEST(!spoils(true));
    for (Eigen::Index row = 0; row < 6; ++row) {
        channels.row(row) += 10 * tone(5e-4 * double(row + 1));
        BOOST_TEST(spoils(true));
        BOOST_TEST(!spoils(false));
    }
    channels.rowwise() += tone(0.1);
    BOOST_TEST(spoils(false));
    channels.setConstant(7);
    BOOST_TEST(!spoils(true));
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_refused)
{
    matrix<double> channels = tone(0.1);
    BOOST_CHECK_THROW(split_drift<double>(channels, { length }, 0.5), std::invalid_argument);
    BOOST_CHECK_THROW(split_drift<double>(channels, { length - 1 }, cutoff), std::invalid_argument);
    BOOST_CHECK_THROW(split_drift<double>(channels, { length + 1, -1 }, cutoff),
                      std::invalid_argument);
    channels(0, 5) = NAN;
    BOOST_CHECK_THROW(split_drift<double>(channels, { length }, cutoff), std::invalid_argument);
}
