#include "keyed_sources.h"
#include "separation/alignment/alignment.h"
#include "separation/alignment/interpolation.h"
#include "separation/estimation/enumeration.h"
#include "separation/stream/stream_separator.h"
#include "support/row_pointers.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {
namespace {

/// Writes and reads in pieces of random size, up to `most`, and cuts the stream once. If `passed`
/// is given, windows are passed where they may be, and their samples counted there.
template <class T>
matrix<T> separate_in_pieces(const matrix<T>& channels, Eigen::Index cut, int most,
                             std::mt19937& random, Eigen::Index* passed = nullptr)
{
    const Eigen::Index length = channels.cols();
    stream_separator<T> separator({ channels.rows(), 0, method::automatic, 1024 });
    matrix<T> outputs = matrix<T>::Constant(channels.rows(), length, NAN);
    std::uniform_int_distribution<Eigen::Index> piece(1, most);
    for (Eigen::Index in = 0, out = 0; out < length;) {
        const Eigen::Index end = in < cut ? cut : length;
        const auto unread = kernels::rows_of(channels.rightCols(length - in));
        Eigen::Index taken = 0;
        if (passed) {
            taken = separator.pass(
                unread, end - in, kernels::rows_of(outputs.rightCols(length - out)), piece(random));
            out += taken;
            *passed += taken;
        }
        if (taken == 0)
            taken = separator.write(unread, std::min(piece(random), end - in));
        in += taken;
        if (taken > 0 && in == end)
            separator.cut();
        separator.solve();
        const Eigen::Index given =
            separator.read(kernels::rows_of(outputs.rightCols(length - out)), piece(random));
        out += given;
    }
    BOOST_TEST(separator.is_between_streams());
    return outputs;
}

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(a_stream_gives_the_same_output_in_any_pieces, T, narrow_types)
{
    std::mt19937 random(1);
    for (int trial = 0; trial < 12; ++trial) {
        const Eigen::Index length = 1024 * (1 + trial % 3) + random() % 200 - 40;
        matrix<T> channels =
            remove_delays<T>(two_keyed_sources<T>(random, 3, length), { 0, trial % 2 * 1.5, 0 });
        if (trial % 4 < 2)
            channels(trial % 3, random() % length) = NAN;
        const Eigen::Index cut = trial < 6 ? length : random() % length;
        const matrix<T> whole = separate_in_pieces(channels, cut, 100000, random);
        BOOST_TEST(whole.allFinite());
        BOOST_TEST((whole == separate_in_pieces(channels, cut, 90, random)), "trial " << trial);
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(passed_windows_come_out_as_copied_ones_do, T, narrow_types)
{
    std::mt19937 random(4);
    Eigen::Index passed = 0;
    for (int trial = 0; trial < 8; ++trial) {
        const Eigen::Index length = 1024 * 16 + trial % 4 * 300,
                           event = 1024 * 12 + random() % 4096;
        matrix<T> channels = two_keyed_sources<T>(random, 3, length);
        if (trial % 4 == 1)
            channels(1, event) = NAN;
        if (trial % 4 == 2) // delays, whose removal reaches back into a window that was passed
            channels.rightCols(4096) = remove_delays<T>(channels.rightCols(4096), { 0, -1.5, 0 });
        if (trial % 4 == 3)
            channels.row(2).tail(200) += gaussian<T>(random, 1, 200);
        const Eigen::Index cut = trial < 4 ? length : trial == 4 ? 1024 * 12 : event;
        BOOST_TEST((separate_in_pieces(channels, cut, 700, random) ==
                    separate_in_pieces(channels, cut, 700, random, &passed)),
                   "trial " << trial);
    }
    BOOST_TEST(passed >= 16 * 1024);
}

BOOST_AUTO_TEST_CASE(interpolation_delays_a_tone_by_the_right_phase)
{
    for (const double frequency : { -0.42, -0.2, 0.0, 0.05, 0.42 })
        for (const double delay : { -64.0, -63.5, -0.3, 0.0, 0.5, 7.25, 63.9 }) {
            const auto tone = [&](double start) -> matrix<std::complex<double>> {
                const auto time = Eigen::RowVectorXd::LinSpaced(400, start, start + 399);
                return (time.array() * std::complex<double>(0, 2 * M_PI * frequency)).exp();
            };
            const matrix<std::complex<double>> error =
                remove_delays<std::complex<double>>(tone(0), { delay }) - tone(delay);
            BOOST_TEST(error.middleCols(interpolation_reach, 240).cwiseAbs().maxCoeff() < 1e-3);
        }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(delays_are_found_against_the_first_live_channel, T, narrow_types)
{
    std::mt19937 random(2);
    matrix<T> channels = two_keyed_sources<T>(random, 5, 8192);
    channels.row(0).setZero();
    BOOST_TEST(find_delays<T>(channels) == std::vector<double>(5),
               boost::test_tools::per_element());

    const auto delays = find_delays<T>(remove_delays<T>(channels, { 0, 0, -0.6, 30.25, -2 }));
    const std::vector<double> expected{ 0, 0, 0.6, -30.25, 2 };
    for (size_t i = 0; i < expected.size(); ++i)
        BOOST_TEST(std::abs(delays[i] - expected[i]) < 0.05);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sources_are_counted_with_and_without_spare_channels, T, narrow_types)
{
    std::mt19937 random(3);
    for (const int channels : { 2, 3, 7, 33 }) {
        BOOST_TEST(count_sources<T>(two_keyed_sources<T>(random, channels, 8192)) == 2U);
        BOOST_TEST(count_sources<T>(gaussian<T>(random, channels, 8192)) == 0U);
    }
    BOOST_TEST(count_sources<T>(matrix<T>::Zero(3, 100)) == 0U);
}

} // namespace gr::sparsefusion::testing
