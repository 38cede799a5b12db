#include "planted.h"

using namespace gr::sparsefusion;
using namespace gr::sparsefusion::testing;

namespace {

/// The most that any block found takes from outside the one planted block that it matches.
template <class T>
double worst_stray_share(const block_diagonalization<T>& found, const matrix<T>& mixing,
                         const std::vector<Index>& sizes)
{
    const matrix<T> gains = product(found.diagonalizer, mixing);
    double worst = 0;
    Index row = 0;
    for (const Index height : found.block_sizes) {
        double best = 0;
        Index first = 0;
        for (const Index width : sizes) {
            if (width == height)
                best = std::max(best, gains.block(row, first, height, width).squaredNorm());
            first += width;
        }
        worst = std::max(worst, 1 - best / gains.middleRows(row, height).squaredNorm());
        row += height;
    }
    return worst;
}

} // namespace

BOOST_AUTO_TEST_SUITE(blocks)

BOOST_AUTO_TEST_CASE_TEMPLATE(are_found_as_subspaces, T, wide_types)
{
    std::mt19937 random(1);
    for (const std::vector<Index>& sizes :
         { std::vector<Index>{ 3, 2, 1 }, { 4, 2, 2 }, { 1, 1, 1 }, { 4 } })
        for (const bool definite : { true, false })
            for (const double noise : { 0.0, 0.01 }) {
                const planted<T> problem(random, sizes, 10, false, definite, noise);
                const auto found = joint_block_diagonalize(problem.matrices);
                BOOST_TEST(found.converged);
                BOOST_TEST(found.block_sizes == sizes);
                BOOST_TEST(worst_stray_share(found, problem.mixing, sizes) < 1e-10 + noise / 10);
            }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(come_in_the_order_given, T, wide_types)
{
    std::mt19937 random(2);
    const std::vector<Index> planted_sizes{ 4, 2, 2, 1 }, wanted{ 2, 1, 4, 2 };
    for (const solver method : { solver::automatic, solver::jacobi, solver::ffdiag }) {
        const planted<T> problem(random, planted_sizes, 10, is_unitary(method), false);
        const auto found =
            joint_block_diagonalize(problem.matrices, wanted, using_solver<T>(method));
        BOOST_TEST(found.block_sizes == wanted);
        BOOST_TEST(worst_stray_share(found, problem.mixing, planted_sizes) < 1e-10);
        BOOST_TEST(found.criterion < 1e-8);
        BOOST_TEST(found.diagonalizer.isUnitary(1e-9) == is_unitary(method));
    }
}

BOOST_AUTO_TEST_SUITE_END()
