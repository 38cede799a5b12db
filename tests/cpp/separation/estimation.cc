#include "random.h"
#include "separation/estimation/enumeration.h"
#include "separation/estimation/likelihood/saddles.h"
#include "separation/estimation/likelihood/spectra.h"
#include "separation/estimation/pauses.h"
#include "separation/estimation/subspace.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_SUITE(estimation)

BOOST_AUTO_TEST_CASE(a_signal_differs_from_noise_by_its_envelope_or_its_spectrum)
{
    std::mt19937 random(1);
    const matrix<float> white = gaussian<float>(random, 1, 4096);
    matrix<float> burst = white;
    burst.leftCols(2048) *= 0.5F;
    const auto differs = [](const matrix<float>& row) {
        return signature_of(row.data(), row.size()).differs_from({});
    };
    BOOST_TEST(!differs(white));
    BOOST_TEST(differs(burst));
    BOOST_TEST(differs(white.cwiseSign()));
    BOOST_TEST(differs(white.leftCols(4095) + white.rightCols(4095)));
}

BOOST_AUTO_TEST_CASE(a_narrow_spectrum_is_the_noises_only_if_two_axes_share_it)
{
    signature white;
    white.length = 4096;
    signature narrow = white;
    narrow.autocorrelation = { 0.9, 0.7, 0.3, 0 };
    BOOST_TEST(noise_signature(narrow).correlation_time() == 1);
    BOOST_TEST(noise_signature(narrow, white).correlation_time() == 1);
    BOOST_TEST(noise_signature(narrow, narrow).distance_to(narrow) == 0);
}

BOOST_AUTO_TEST_CASE(a_shared_signal_stands_out_and_a_loud_channel_does_not)
{
    const matrix<double> loud{ { 100, 0 }, { 0, 1 } }, shared{ { 11, 10 }, { 10, 11 } };
    const auto strongest_stands_out = [](const matrix<double>& covariance) {
        const principal_axes<double> axes(covariance);
        return axes.stands_out(axes.whitening.topRows(1));
    };
    BOOST_TEST(!strongest_stands_out(loud));
    BOOST_TEST(strongest_stands_out(shared));
}

BOOST_AUTO_TEST_CASE(only_a_flat_floor_of_several_axes_is_left_out_of_the_search)
{
    const auto searched = [](const Eigen::Vector4d& powers) {
        const principal_axes<double> axes(matrix<double>(powers.asDiagonal()));
        return signal_subspace<double>::around(axes, 1, 0).size();
    };
    BOOST_TEST(searched({ 100, 1.2, 1.1, 1 }) == 1);
    BOOST_TEST(searched({ 100, 10, 1.1, 1 }) == 2);
    BOOST_TEST(searched({ 100, 30, 10, 1 }) == 4);
}

BOOST_AUTO_TEST_CASE(a_pause_shows_a_leak_and_steady_sources_show_none)
{
    std::mt19937 random(2);
    matrix<float> sources = gaussian<float>(random, 2, 2048);
    BOOST_TEST(!sharpen_at_pauses<float>(sources, { {}, {} }));
    sources.row(0).head(512).setZero();
    sources.row(0) += 0.1F * sources.row(1);
    const auto [sharper, groups] =
        sharpen_at_pauses<float>(sources, { {}, {} })
            .value_or(pause_solution<double>{ matrix<double>::Ones(2, 2), { 0, 0 } });
    BOOST_TEST(groups[0] != groups[1]);
    BOOST_TEST(std::abs(sharper(0, 1) / sharper(0, 0) + 0.1) < 0.002);
}

BOOST_AUTO_TEST_CASE(an_even_mixture_is_a_saddle_and_separate_sources_are_not)
{
    std::mt19937 random(3);
    const matrix<float> sources = gaussian<float>(random, 2, 4096).cwiseSign();
    const matrix<double> even = M_SQRT1_2 * matrix<double>{ { 1, 1 }, { 1, -1 } };
    BOOST_TEST(!likelihood::escape_from_saddles<float>(sources, matrix<double>::Identity(2, 2)));
    const matrix<double> turn =
        likelihood::escape_from_saddles<float>(sources, even).value_or(matrix<double>::Ones(2, 2));
    BOOST_TEST(amari_index(turn, even) < 0.05);
}

BOOST_AUTO_TEST_CASE(lags_are_measured_only_where_rows_are_not_white)
{
    std::mt19937 random(4);
    const matrix<float> white = gaussian<float>(random, 2, 4096);
    const auto has_lags = [](const matrix<float>& rows) {
        likelihood::second_order<double> second;
        likelihood::measure_lags<float>(rows, rows, 1, second);
        return !second.lagged.empty();
    };
    BOOST_TEST(!has_lags(white));
    BOOST_TEST(has_lags(white.leftCols(4095) + 0.2F * white.rightCols(4095)));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
