#include "random.h"
#include "separation/statistics/matrices.h"

#include <boost/test/unit_test.hpp>

using namespace gr::sparsefusion;
using testing::narrow_types;

namespace {

/// cum(xᵢ, conj xⱼ, xₖ, conj xₗ), from its definition.
template <class W>
W naive_cumulant(const matrix<W>& x, int i, int j, int k, int l)
{
    using row = Eigen::Array<W, 1, Eigen::Dynamic>;
    const row a = x.row(i), b = x.row(j).conjugate(), c = x.row(k), d = x.row(l).conjugate();
    const auto mean = [](const row& first, const row& second) { return (first * second).mean(); };
    return mean(a * b, c * d) - mean(a, b) * mean(c, d) - mean(a, c) * mean(b, d) -
           mean(a, d) * mean(b, c);
}

template <class T>
void expect_lagged_covariances(const matrix<T>& rows, const std::vector<Eigen::Index>& lags)
{
    workspace<T> work;
    const matrix<wide<T>> x = rows.template cast<wide<T>>();
    const auto found = lagged_covariances<T>(rows, lags, work);
    for (size_t k = 0; k < lags.size(); ++k) {
        const Eigen::Index pairs = x.cols() - lags[k];
        matrix<wide<T>> expected =
            x.rightCols(pairs).lazyProduct(x.leftCols(pairs).adjoint()) / double(pairs);
        if (!is_complex<T>)
            expected = (expected + expected.transpose()).eval() / 2;
        BOOST_TEST((found[k] - expected).norm() < 1e-5);
    }
}

} // namespace

BOOST_AUTO_TEST_SUITE(statistics)

BOOST_AUTO_TEST_CASE_TEMPLATE(lagged_covariances_match_their_definition, T, narrow_types)
{
    std::mt19937 random(1);
    expect_lagged_covariances(testing::gaussian<T>(random, 3, 2345), { 1, 7, 1100 });
    expect_lagged_covariances(testing::gaussian<T>(random, 11, 2345), { 1, 7, 1100 });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(many_lags_go_through_spectra_with_the_same_result, T, narrow_types)
{
    std::mt19937 random(3);
    const std::vector<Eigen::Index> lags{ 1, 2, 3, 5, 8, 16, 11, 4 };
    // Frames start every 224 samples. These end on one, within an overlap, and in a second run.
    for (const Eigen::Index samples : { 4480, 4481, 4480 + 224 + 9, 14001 })
        expect_lagged_covariances(testing::gaussian<T>(random, 9 + samples % 3, samples), lags);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(cumulants_match_their_definition, T, narrow_types)
{
    std::mt19937 random(2);
    workspace<T> work;
    matrix<T> rows = testing::gaussian<T>(random, 3, 1500);
    rows.row(0) = rows.row(0).real().array().cube() / 3; // neither Gaussian nor circular
    rows.row(1) += rows.row(0);
    const matrix<wide<T>> x = rows.template cast<wide<T>>();
    const matrix_set<T> whole{ covariance<T>(rows) };
    const auto all = all_cumulants<T>(rows, whole, work), own = row_cumulants<T>(rows, whole, work);
    matrix<wide<T>> summed = summed_cumulants<T>(rows, work);
    const double scale = summed.norm();

    auto next = all.begin();
    for (int k = 0; k < 3; ++k) {
        BOOST_TEST((own[k] - *next).norm() < 1e-4);
        summed -= own[k];
        for (int l = k; l < 3; ++l, ++next)
            for (int entry = 0; entry < 9; ++entry) {
                const int i = entry / 3, j = entry % 3;
                BOOST_TEST(std::abs((*next)(i, j) -
                                    naive_cumulant(x, i, j, k, l) * (k == l ? 1 : M_SQRT2)) < 1e-4);
            }
    }
    // What is left is the rounding of a float sum, which varies with its lanes.
    BOOST_TEST(summed.norm() < 5e-6 * scale);
}

BOOST_AUTO_TEST_SUITE_END()
