#include "separation/statistics/conditions.h"
#include "linalg/decompositions.h"
#include "random.h"

#include <boost/test/unit_test.hpp>

using namespace gr::sparsefusion;

namespace {

using iq_rows = matrix<std::complex<float>>;
using iq_matrix = matrix<std::complex<double>>;

/// The Amari index of `auto` on sources, once at unit power, in a unitary mixture.
double auto_error(iq_rows sources, const iq_matrix& mixing)
{
    sources = sources.rowwise().normalized() * std::sqrt(float(sources.cols()));
    iq_rows mixed(sources.rows(), sources.cols());
    apply_matrix<std::complex<float>>(mixing, sources, mixed);
    return amari_index(
        source_condition<std::complex<float>>(method::automatic).demix(mixed).diagonalizer, mixing);
}

iq_rows white_symbols(std::mt19937& random, Eigen::Index rows, bool quadrature)
{
    const auto sign = [](float value) { return std::copysign(1.0F, value); };
    return testing::gaussian<std::complex<float>>(random, rows, 8192)
        .unaryExpr([&](std::complex<float> value) {
            return std::complex<float>(sign(value.real()), quadrature ? sign(value.imag()) : 0);
        });
}

/// Every source is equally strong in every row, as at an array of like antennas.
iq_matrix fourier_mixing(Eigen::Index size)
{
    return iq_matrix::NullaryExpr(size, size, [size](Eigen::Index i, Eigen::Index j) {
        return std::polar(1 / std::sqrt(size), 2 * M_PI * i * j / size);
    });
}

} // namespace

BOOST_AUTO_TEST_SUITE(auto_condition)

BOOST_AUTO_TEST_CASE(separates_like_sources_that_are_equally_strong_in_every_row)
{
    std::mt19937 random(1);
    for (const Eigen::Index size : { 2, 4, 8 })
        for (const bool quadrature : { true, false }) {
            BOOST_TEST_INFO(size << (quadrature ? " QPSK" : " BPSK"));
            BOOST_TEST(auto_error(white_symbols(random, size, quadrature), fourier_mixing(size)) <
                       0.02);
        }
}

BOOST_AUTO_TEST_CASE(separates_bursts_that_start_and_stop_together)
{
    std::mt19937 random(2);
    iq_rows sources = white_symbols(random, 3, true);
    sources.leftCols(3100).setZero();
    sources.rightCols(3500).setZero();
    BOOST_TEST(auto_error(sources, fourier_mixing(3)) < 0.04);
}

BOOST_AUTO_TEST_CASE(separates_carriers_that_stay_coherent_for_longer_than_a_block)
{
    const iq_rows carriers = iq_rows::NullaryExpr(2, 16384, [](Eigen::Index i, Eigen::Index t) {
        return std::complex<float>(std::polar(1.0, 2 * M_PI * (0.01 + 0.0003 * i) * t));
    });
    BOOST_TEST(auto_error(carriers, fourier_mixing(2)) < 0.03);
}

BOOST_AUTO_TEST_CASE(every_streaming_method_survives_silence)
{
    const iq_rows silence = iq_rows::Zero(3, 256);
    for (const char* name : { "auto", "amuse", "sobi", "fobi", "jade", "nonstationary", "sparse" })
        BOOST_TEST(source_condition<std::complex<float>>(parse_method(name))
                       .demix(silence)
                       .diagonalizer.isUnitary(1e-9));
}

BOOST_AUTO_TEST_SUITE_END()
