#include "separation/statistics.h"

#include "jd/decompositions.h"
#include "kernels/combine.h"

#include <volk/volk.h>

namespace gr::sparsefusion {
namespace {

using Eigen::Index;
using row_pairs = std::vector<std::pair<Index, Index>>;

/// Calls `visit(start, length)` on runs of samples short enough for `rows` of them to stay in
/// cache.
template <class T, class Visit>
void for_each_run(Index rows, Index samples, const Visit& visit)
{
    const Index run = (rows > 128 ? 4096 : 8192) / sizeof(T);
    for (Index start = 0; start < samples; start += run)
        visit(start, std::min(run, samples - start));
}

template <class T>
void multiply_samples(T* products, const T* a, const T* b, Index length)
{
    if constexpr (std::is_same_v<T, float>)
        volk_32f_x2_multiply_32f(products, a, b, length);
    else if constexpr (std::is_same_v<T, double>)
        volk_64f_x2_multiply_64f(products, a, b, length);
    else if constexpr (std::is_same_v<T, std::complex<float>>)
        volk_32fc_x2_multiply_32fc(products, a, b, length);
    else
        std::transform(a, a + length, b, products, std::multiplies<T>());
}

/// The sum of x(t + lag) x(t)ᵀ and its transpose over `length` samples, plus both ends' sums of
/// squares. That is one symmetric product, which is half the work of the lagged one.
template <class T>
matrix<wide<T>> squares_of_sums(const matrix_view<T>& rows, Index start, Index length, Index lag,
                                scratch_rows<T>& scratch)
{
    const T ones[] = { 1, 1 };
    auto sums = scratch(rows.rows(), length);
    for (Index i = 0; i < rows.rows(); ++i) {
        const T* first = rows.row(i).data() + start;
        const T* ends[] = { first, first + lag };
        T* out = &sums(i, 0);
        kernels::combine<T>(ones, ends, 2, &out, 1, length);
    }
    return covariance<T>(sums) * double(length);
}

/// Entry (a, b) is cum(xᵢ, xₖ, conj xⱼ, conj xₗ), for pairs[a] = (i, k) and pairs[b] = (j, l).
template <class T>
matrix<wide<T>> pair_cumulants(const matrix_view<T>& rows, const row_pairs& pairs,
                               const matrix_set<T>& covariances, scratch_rows<T>& scratch)
{
    const Index count = pairs.size();
    matrix<wide<T>> total = matrix<wide<T>>::Zero(count, count);
    column<wide<T>> means(count);
    for (size_t block = 0; block < covariances.size(); ++block) {
        const matrix_view<T> part = time_block<T>(rows, block, covariances.size());
        means.setZero();
        for_each_run<T>(count, part.cols(), [&](Index start, Index length) {
            auto products = scratch(count, length);
            for (Index a = 0; a < count; ++a)
                multiply_samples(&products(a, 0), part.row(pairs[a].first).data() + start,
                                 part.row(pairs[a].second).data() + start, length);
            total += covariance<T>(products) * double(length);
            means += row_means<T>(products) * (double(length) / part.cols());
        });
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
                                 scratch_rows<T>& scratch)
{
    const Index size = rows.rows(), samples = rows.cols();
    const bool by_sums = !is_complex<T> && size > 8 && lags.size() > 2;
    matrix_set<T> sums(lags.size(), matrix<wide<T>>::Zero(size, size));
    for_each_run<T>(size, samples, [&](Index start, Index run) {
        for (size_t k = 0; k < lags.size(); ++k) {
            const Index length = std::min(run, samples - lags[k] - start);
            if (length > 0 && by_sums)
                sums[k] += squares_of_sums<T>(rows, start, length, lags[k], scratch);
            else if (length > 0)
                sums[k] += cross_covariance<T>(rows.middleCols(start + lags[k], length),
                                               rows.middleCols(start, length)) *
                           double(length);
        }
    });

    const auto squares = [](const matrix_view<T>& part) -> matrix<wide<T>> {
        return covariance<T>(part) * double(part.cols());
    };
    const matrix<wide<T>> all = by_sums ? squares(rows) : matrix<wide<T>>();
    for (size_t k = 0; k < lags.size(); ++k) {
        const Index lag = lags[k];
        if (by_sums)
            sums[k] =
                (sums[k] + squares(rows.leftCols(lag)) + squares(rows.rightCols(lag))) / 2 - all;
        else if (!is_complex<T>)
            sums[k] = (sums[k] + sums[k].transpose()).eval() / 2;
        sums[k] *= 1.0 / (samples - lag);
    }
    return sums;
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
                            scratch_rows<T>& scratch)
{
    const Index size = rows.rows();
    row_pairs pairs;
    matrix<Index> place(size, size);
    for (Index i = 0; i < size; ++i)
        for (Index k = i; k < size; ++k) {
            place(i, k) = place(k, i) = pairs.size();
            pairs.emplace_back(i, k);
        }
    const auto cumulants = pair_cumulants<T>(rows, pairs, covariances, scratch);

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
                            scratch_rows<T>& scratch)
{
    matrix_set<T> matrices;
    row_pairs pairs(rows.rows());
    for (Index k = 0; k < rows.rows(); ++k) {
        for (Index i = 0; i < rows.rows(); ++i)
            pairs[i] = { i, k };
        matrices.push_back(pair_cumulants<T>(rows, pairs, covariances, scratch));
    }
    return matrices;
}

template <class T>
matrix<wide<T>> summed_cumulants(const matrix_view<T>& rows, scratch_rows<T>& scratch)
{
    const Index size = rows.rows();
    const matrix<wide<T>> plain = covariance<T>(rows);
    matrix<wide<T>> weighted = matrix<wide<T>>::Zero(size, size);
    matrix<wide<T>> pseudo = is_complex<T> ? weighted : plain; // the mean of x xᵀ
    for_each_run<T>(size, rows.cols(), [&](Index start, Index length) {
        const matrix_view<T> part = rows.middleCols(start, length);
        const double share = double(length) / rows.cols();
        auto work = scratch(size + 1, length);
        auto lengths = work.row(size);
        lengths = part.row(0).cwiseAbs2();
        for (Index i = 1; i < size; ++i)
            lengths += part.row(i).cwiseAbs2();
        lengths = lengths.real().cwiseSqrt();
        for (Index i = 0; i < size; ++i)
            multiply_samples(&work(i, 0), part.row(i).data(), lengths.data(), length);
        weighted += covariance<T>(work.topRows(size)) * share;
        if constexpr (is_complex<T>) {
            work.topRows(size) = part.conjugate();
            pseudo += cross_covariance<T>(part, work.topRows(size)) * share;
        }
    });
    return weighted - plain.trace() * plain - product(plain, plain) -
           product<wide<T>>(pseudo, pseudo.adjoint());
}

#define INSTANTIATE(T)                                                                             \
    template matrix_set<T> lagged_covariances(const matrix_view<T>&, const std::vector<Index>&,    \
                                              scratch_rows<T>&);                                   \
    template matrix_set<T> block_covariances<T>(const matrix_view<T>&, Index);                     \
    template matrix_set<T> all_cumulants(const matrix_view<T>&, const matrix_set<T>&,              \
                                         scratch_rows<T>&);                                        \
    template matrix_set<T> row_cumulants(const matrix_view<T>&, const matrix_set<T>&,              \
                                         scratch_rows<T>&);                                        \
    template matrix<wide<T>> summed_cumulants(const matrix_view<T>&, scratch_rows<T>&);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion
