#include "separation/statistics/matrices.h"

#include "linalg/decompositions.h"
#include "separation/statistics/lag_sums.h"

#include <volk/volk.h>

namespace gr::sparsefusion {
namespace {

using Eigen::Index;
using row_pairs = std::vector<std::pair<Index, Index>>;

template <class T>
void multiply_samples(T* products, const T* a, const T* b, Index length)
{
    if constexpr (std::is_same_v<T, float>)
        volk_32f_x2_multiply_32f(products, a, b, length);
    else
        volk_32fc_x2_multiply_32fc(products, a, b, length);
}

/// Entry (a, b) is cum(xᵢ, xₖ, conj xⱼ, conj xₗ), for pairs[a] = (i, k) and pairs[b] = (j, l).
template <class T>
matrix<wide<T>> pair_cumulants(const matrix_view<T>& rows, const row_pairs& pairs,
                               const matrix_set<T>& covariances, workspace<T>& work)
{
    const Index count = pairs.size();
    matrix<wide<T>> total = matrix<wide<T>>::Zero(count, count);
    for (size_t block = 0; block < covariances.size(); ++block) {
        const matrix_view<T> part = time_block<T>(rows, block, covariances.size());
        // The products' second moments, and their means in one more row.
        const auto sums = work.sum(
            part.cols(), count + 1, count,
            [&](Index start, Index length, auto& scratch, auto& sum) {
                auto products = scratch(count, length);
                for (Index a = 0; a < count; ++a)
                    multiply_samples(&products(a, 0), part.row(pairs[a].first).data() + start,
                                     part.row(pairs[a].second).data() + start, length);
                sum += covariance_and_means<T>(products) * (double(length) / part.cols());
            });
        const auto means = sums.row(count);
        total += sums.topRows(count) * double(part.cols());
        const auto& c = covariances[block];
        for (Index a = 0; a < count; ++a)
            for (Index b = a; b < count; ++b) {
                const auto [i, k] = pairs[a];
                const auto [j, l] = pairs[b];
                total(a, b) -= double(part.cols()) * (means[a] * conjugate(means[b]) +
                                                      c(i, j) * c(k, l) + c(i, l) * c(k, j));
            }
    }
    total *= 1.0 / rows.cols();
    return total.template selfadjointView<Eigen::Upper>();
}

} // namespace

template <class T>
matrix_set<T> lagged_covariances(const matrix_view<T>& rows, const std::vector<Index>& lags,
                                 workspace<T>& work)
{
    const Index size = rows.rows();
    const matrix<wide<T>> sums = lag_sums<T>(rows, lags, work);
    matrix_set<T> covariances(lags.size());
    for (size_t k = 0; k < lags.size(); ++k)
        covariances[k] = sums.middleRows(k * size, size) * (1.0 / (rows.cols() - lags[k]));
    return covariances;
}

template <class T>
matrix_set<T> block_covariances(const matrix_view<T>& rows, Index blocks)
{
    matrix_set<T> covariances(blocks);
    for (Index block = 0; block < blocks; ++block)
        covariances[block] = covariance<T>(time_block<T>(rows, block, blocks));
    return covariances;
}

template <class T>
matrix_set<T> all_cumulants(const matrix_view<T>& rows, const matrix_set<T>& covariances,
                            workspace<T>& work)
{
    const Index size = rows.rows();
    row_pairs pairs;
    matrix<Index> place(size, size);
    for (Index i = 0; i < size; ++i)
        for (Index k = i; k < size; ++k) {
            place(i, k) = place(k, i) = pairs.size();
            pairs.emplace_back(i, k);
        }
    const auto cumulants = pair_cumulants<T>(rows, pairs, covariances, work);

    matrix_set<T> matrices;
    for (const auto& [k, l] : pairs) {
        auto& one = matrices.emplace_back(size, size);
        for (Index i = 0; i < size; ++i)
            for (Index j = 0; j < size; ++j)
                one(i, j) = cumulants(place(i, k), place(j, l)) * (k == l ? 1 : M_SQRT2);
    }
    return matrices;
}

template <class T>
matrix_set<T> row_cumulants(const matrix_view<T>& rows, const matrix_set<T>& covariances,
                            workspace<T>& work)
{
    matrix_set<T> matrices;
    row_pairs pairs(rows.rows());
    for (Index k = 0; k < rows.rows(); ++k) {
        for (Index i = 0; i < rows.rows(); ++i)
            pairs[i] = { i, k };
        matrices.push_back(pair_cumulants<T>(rows, pairs, covariances, work));
    }
    return matrices;
}

template <class T>
matrix<double> cross_kurtosis(const matrix_view<T>& rows)
{
    constexpr Index block_length = 256; // short beside a pause, long beside a symbol
    const Index size = rows.rows(), blocks = std::max<Index>(rows.cols() / block_length, 1);
    matrix<double> found = matrix<double>::Zero(size, size), expected = found;
    for (Index block = 0; block < blocks; ++block) {
        const matrix<double> sums =
            covariance_and_means<float>(time_block<T>(rows, block, blocks).cwiseAbs2());
        found += sums.topRows(size);
        expected += sums.row(size).transpose().lazyProduct(sums.row(size));
    }
    expected.diagonal() = found.diagonal();
    return (found - expected).array() / (expected.array() + 1e-30);
}

template <class T>
matrix<wide<T>> summed_cumulants(const matrix_view<T>& rows, workspace<T>& work)
{
    const Index size = rows.rows();
    const matrix<wide<T>> plain = covariance<T>(rows);
    const auto sums = work.sum(
        rows.cols(), 2 * size, size, [&](Index start, Index length, auto& scratch, auto& sum) {
            const matrix_view<T> part = rows.middleCols(start, length);
            const double share = double(length) / rows.cols();
            auto spare = scratch(size + 1, length);
            auto lengths = spare.row(size);
            lengths = part.row(0).cwiseAbs2();
            for (Index i = 1; i < size; ++i)
                lengths += part.row(i).cwiseAbs2();
            lengths = lengths.real().cwiseSqrt();
            for (Index i = 0; i < size; ++i)
                multiply_samples(&spare(i, 0), part.row(i).data(), lengths.data(), length);
            sum.topRows(size) += covariance<T>(spare.topRows(size)) * share;
            if constexpr (is_complex<T>) {
                spare.topRows(size) = part.conjugate();
                sum.bottomRows(size) += cross_covariance<T>(part, spare.topRows(size)) * share;
            }
        });
    // The means of |x|² x xᴴ and of x xᵀ.
    const matrix<wide<T>> weighted = sums.topRows(size);
    const matrix<wide<T>> pseudo = is_complex<T> ? matrix<wide<T>>(sums.bottomRows(size)) : plain;
    return weighted - plain.trace() * plain - product(plain, plain) -
           product<wide<T>>(pseudo, pseudo.adjoint());
}

#define INSTANTIATE(T)                                                                             \
    template matrix_set<T> lagged_covariances(const matrix_view<T>&, const std::vector<Index>&,    \
                                              workspace<T>&);                                      \
    template matrix_set<T> block_covariances<T>(const matrix_view<T>&, Index);                     \
    template matrix_set<T> all_cumulants(const matrix_view<T>&, const matrix_set<T>&,              \
                                         workspace<T>&);                                           \
    template matrix_set<T> row_cumulants(const matrix_view<T>&, const matrix_set<T>&,              \
                                         workspace<T>&);                                           \
    template matrix<double> cross_kurtosis<T>(const matrix_view<T>&);                              \
    template matrix<wide<T>> summed_cumulants(const matrix_view<T>&, workspace<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
