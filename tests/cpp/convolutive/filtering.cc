#include "separation/convolutive/bin_order.h"
#include "separation/convolutive/delay_stack.h"
#include "support/row_pointers.h"

#include <boost/test/unit_test.hpp>

#include <random>

namespace gr::sparsefusion::convolutive {
namespace {

matrix<sample> noise(std::mt19937& random, Index rows, Index columns)
{
    std::normal_distribution<float> normal;
    return matrix<sample>::NullaryExpr(rows, columns, [&] {
        return sample{ normal(random), normal(random) };
    });
}

column<sample> naively_filtered(const multichannel_filter& filter, const matrix<sample>& rows)
{
    column<sample> output = column<sample>::Zero(rows.cols());
    for (Index t = 0; t < rows.cols(); ++t)
        for (Index i = 0; i < rows.rows(); ++i)
            for (Index j = 0; j < filter.cols(); ++j)
                if (const Index from = t + filter.cols() / 2 - j; from >= 0 && from < rows.cols())
                    output[t] += filter(i, j) * rows(i, from);
    return output;
}

} // namespace

BOOST_AUTO_TEST_CASE(filtering_by_blocks_is_convolution)
{
    std::mt19937 random(1);
    for (const Index taps : { 1, 6, 33, 131 })
        for (const Index length : { 1, 70, 1100 }) {
            const matrix<sample> rows = noise(random, 2, length), filter = noise(random, 2, taps);
            const column<sample> wanted = naively_filtered(filter, rows);
            BOOST_TEST(block_spectra(rows, taps / 2).filtered(filter).isApprox(wanted, 1e-4));

            const sample offset(1, -2);
            const Index first = length / 3;
            matrix<sample> part(1, length - first);
            bank_convolver({ filter })(rows, first, part.cols(), kernels::rows_of(part), &offset);
            BOOST_TEST((part.transpose().array() - offset)
                           .isApprox(wanted.tail(part.cols()).array(), 1e-4));
        }
}

BOOST_AUTO_TEST_CASE(correlating_is_the_adjoint_of_filtering)
{
    std::mt19937 random(2);
    const matrix<sample> rows = noise(random, 3, 900), filter = noise(random, 3, 9);
    const column<sample> signal = noise(random, 900, 1);
    block_spectra blocks(rows, 20);
    const sample in_time = blocks.filtered(filter).dot(signal);
    const sample by_taps =
        filter.conjugate().cwiseProduct(blocks.correlated(signal.data(), 4)).sum();
    BOOST_TEST(std::abs(in_time - by_taps) < 1e-3 * std::abs(in_time));
}

BOOST_AUTO_TEST_CASE(a_cascade_filters_twice)
{
    std::mt19937 random(3);
    const matrix<sample> rows = noise(random, 2, 60), filter = noise(random, 2, 5),
                         after = noise(random, 1, 7);
    const column<sample> twice =
        naively_filtered(after, naively_filtered(filter, rows).transpose());
    BOOST_TEST(naively_filtered(cascade(filter, after), rows)
                   .segment(5, 50)
                   .isApprox(twice.segment(5, 50), 1e-4));
}

BOOST_AUTO_TEST_CASE(a_stack_s_coordinates_give_the_power_even_beside_a_jammer)
{
    std::mt19937 random(4);
    const matrix<sample> jammer = 100 * noise(random, 1, 700);
    matrix<sample> rows = noise(random, 2, 700);
    for (Index i = 0; i < 2; ++i)
        rows.row(i) += naively_filtered(noise(random, 1, 3), jammer).transpose();
    delay_stack stack(rows, 10, 680, 4, 10);
    for (const Index reach : { 0, 1, 4 }) {
        const column<sample> coordinates = noise(random, stack.size_for(reach), 1).normalized();
        const column<sample> taps = stack.taps_of(coordinates);
        const column<sample> output = stack.output_of(stack.unstacked(taps)).segment(10, 680);
        BOOST_TEST(output.squaredNorm() / 680 == 1, boost::test_tools::tolerance(0.03F));
        BOOST_TEST(stack.coordinates_of(taps).isApprox(coordinates, 1e-3));
    }
}

BOOST_AUTO_TEST_CASE(bins_are_separated_and_put_in_one_order)
{
    std::mt19937 random(5);
    constexpr Index sources = 3, frames = 150;
    const matrix<sample> envelopes = noise(random, sources, frames).cwiseAbs2().cast<sample>();
    std::vector<frequency_bin> bins;
    std::vector<matrix<sample>> mixings;
    for (int f = 0; f < 8; ++f) {
        mixings.push_back(noise(random, sources, sources));
        const matrix<sample> signals = noise(random, sources, frames).cwiseProduct(envelopes);
        frequency_bin& bin = bins.emplace_back(mixings.back().lazyProduct(signals), sources);
        for (int sweep = 0; sweep < 20; ++sweep)
            bin.diagonalize(bin.powers());
    }
    match_orders(bins);
    for (Index k = 0; k < sources; ++k) {
        std::vector<Index> found(bins.size());
        for (size_t f = 0; f < bins.size(); ++f) {
            const column<float> gains =
                bins[f].unmixing().row(k).cast<sample>().lazyProduct(mixings[f]).cwiseAbs2();
            BOOST_TEST(gains.maxCoeff(&found[f]) > 0.9 * gains.sum());
            BOOST_TEST(found[f] == found[0]);
        }
    }
}

} // namespace gr::sparsefusion::convolutive
