#include "planted.h"

using namespace gr::sparsefusion;
using namespace gr::sparsefusion::testing;

namespace {

constexpr std::array all_solvers{ solver::automatic, solver::jacobi, solver::gradient,
                                  solver::pham,      solver::acdc,   solver::ffdiag };

template <class T>
double naive_criterion(const std::vector<matrix<T>>& matrices, const std::vector<double>& weights,
                       const matrix<T>& basis)
{
    double total = 0;
    for (size_t k = 0; k < matrices.size(); ++k) {
        matrix<T> turned = basis.lazyProduct(matrices[k]).eval().lazyProduct(basis.adjoint());
        turned.diagonal().setZero();
        total += weights[k] * turned.squaredNorm();
    }
    return total;
}

} // namespace

BOOST_AUTO_TEST_SUITE(solvers)

BOOST_AUTO_TEST_CASE_TEMPLATE(recover_planted_solutions, T, wide_types)
{
    std::mt19937 random(1);
    for (const solver method : all_solvers)
        for (const Index size : { 2, 3, 7, 17 })
            for (const bool definite : { true, method == solver::pham }) {
                const planted<T> problem(random, singles(size), 9, is_unitary(method), definite);
                const auto found = joint_diagonalize(problem.matrices, using_solver<T>(method));
                BOOST_TEST_INFO_SCOPE(name_of(method) << " at size " << size);
                BOOST_TEST(found.converged);
                BOOST_TEST(problem.error_of(found) < 1e-6);
            }
}

// A cold start is exact on planted matrices, so only a poor warm start shows a solver's own steps.
BOOST_AUTO_TEST_CASE_TEMPLATE(converge_from_a_poor_start_and_keep_its_order, T, wide_types)
{
    std::mt19937 random(2);
    for (const solver method : all_solvers) {
        const planted<T> problem(random, singles(6), 12, is_unitary(method), true);
        auto options = using_solver<T>(method);
        options.tolerance = 1e-7;
        options.start = product<T>(matrix<T>::Identity(6, 6) + 0.1 * gaussian<T>(random, 6, 6),
                                   inverse(problem.mixing));
        const auto found = joint_diagonalize(problem.matrices, options);
        BOOST_TEST_INFO_SCOPE(name_of(method));
        BOOST_TEST(found.converged);
        BOOST_TEST(found.iterations > 1);
        BOOST_TEST(product(found.diagonalizer, problem.mixing).isDiagonal(1e-5));

        options.max_iterations = 1;
        const auto stopped = joint_diagonalize(problem.matrices, options);
        BOOST_TEST(!stopped.converged);
        BOOST_TEST(stopped.iterations == 1);
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(report_the_weighted_criterion_of_unit_rows, T, wide_types)
{
    std::mt19937 random(3);
    const std::vector<double> weights{ 1, 0.5, 0, 3, 2 };
    for (const solver method : all_solvers) {
        planted<T> problem(random, singles(5), 5, true, true, 0.01);
        if (method != solver::pham)
            problem.matrices[1] += 0.01 * gaussian<T>(random, 5, 5); // not Hermitian
        problem.matrices[2] = 100 * gaussian<T>(random, 5, 5);       // of no weight
        auto options = using_solver<T>(method);
        options.weights = weights;
        const auto found = joint_diagonalize(problem.matrices, options);
        BOOST_TEST_INFO_SCOPE(name_of(method));
        BOOST_TEST(problem.error_of(found) < 0.02);
        BOOST_TEST(found.diagonalizer.rowwise().norm().isOnes(1e-12));
        BOOST_TEST(found.criterion ==
                       naive_criterion(problem.matrices, weights, found.diagonalizer),
                   boost::test_tools::tolerance(1e-9));
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(unitary_solvers_reach_the_same_minimum, T, wide_types)
{
    std::mt19937 random(4);
    const planted<T> problem(random, singles(9), 10, true, false, 0.1);
    const auto jacobi = joint_diagonalize(problem.matrices, using_solver<T>(solver::jacobi));
    const auto gradient = joint_diagonalize(problem.matrices, using_solver<T>(solver::gradient));
    BOOST_TEST(jacobi.criterion == gradient.criterion, boost::test_tools::tolerance(1e-6));
    BOOST_TEST(jacobi.diagonalizer.isUnitary(1e-10));
    BOOST_TEST(gradient.diagonalizer.isUnitary(1e-10));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(one_and_two_matrices_are_exact, T, wide_types)
{
    std::mt19937 random(5);
    for (int draw = 0; draw < 20; ++draw) {
        const matrix<T> definite = random_hermitian<T>(random, 6, true);
        const matrix<T> other = 30 * random_hermitian<T>(random, 6, false);
        const auto one = joint_diagonalize<T>({ other });
        BOOST_TEST(one.iterations == 0);
        BOOST_TEST(one.criterion < 1e-20);

        // Neither of the two is definite, and nor is their sum.
        const double c = std::cos(draw + 1), s = std::sin(draw + 1);
        const auto two =
            joint_diagonalize<T>({ c * definite + s * other, c * other - s * definite });
        BOOST_TEST(two.converged);
        BOOST_TEST(two.iterations == 0);
        BOOST_TEST(two.criterion < 1e-14);
    }
}

BOOST_AUTO_TEST_CASE(anti_hermitian_parts_count)
{
    using T = std::complex<double>;
    std::mt19937 random(6);
    planted<T> problem(random, singles(4), 3, true, false);
    for (matrix<T>& one : problem.matrices)
        one = matrix<T>::Identity(4, 4) + T(0, 1) * one;
    BOOST_TEST(problem.error_of(
                   joint_diagonalize(problem.matrices, using_solver<T>(solver::jacobi))) < 1e-6);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scale_and_conditioning_do_not_matter, T, wide_types)
{
    std::mt19937 random(7);
    for (const double scale : { 1e-140, 1.0, 1e140 })
        for (const solver method : { solver::pham, solver::ffdiag }) {
            planted<T> problem(random, singles(5), 8, false, true);
            matrix<T> units = matrix<T>::Identity(5, 5);
            units(2, 2) = 1e-6;
            for (matrix<T>& one : problem.matrices)
                one = scale * congruence(units, one);
            const auto found = joint_diagonalize(problem.matrices, using_solver<T>(method));
            BOOST_TEST(found.converged);
            BOOST_TEST(amari_index(product(found.diagonalizer, units), problem.mixing) < 1e-6);
        }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sets_with_no_answer_give_a_finite_one, T, wide_types)
{
    std::mt19937 random(8);
    const matrix<T> direction = gaussian<T>(random, 4, 1);
    const matrix<T> thin = product<T>(direction, direction.adjoint());
    const matrix<T> zero = matrix<T>::Zero(4, 4), identity = matrix<T>::Identity(4, 4);
    const std::vector<std::vector<matrix<T>>> sets{
        { zero, zero, zero },  { zero, zero }, { identity, identity, identity },
        { thin, thin, -thin }, { thin, thin }, planted<T>(random, { 4 }, 6, true, false).matrices
    };
    for (const solver method : all_solvers)
        for (size_t set = 0; set < sets.size() && method != solver::pham; ++set) {
            const auto found = joint_diagonalize(sets[set], using_solver<T>(method));
            BOOST_TEST_INFO_SCOPE(name_of(method) << " on set " << set);
            BOOST_TEST(found.diagonalizer.allFinite());
            BOOST_TEST(std::isfinite(found.criterion));
            BOOST_TEST(joint_block_diagonalize(sets[set], {}, using_solver<T>(method))
                           .diagonalizer.allFinite());
        }
}

BOOST_AUTO_TEST_SUITE_END()
