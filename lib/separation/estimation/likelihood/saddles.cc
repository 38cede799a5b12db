#include "separation/estimation/likelihood/saddles.h"

#include "separation/statistics/conditions.h"

namespace gr::sparsefusion::likelihood {
namespace {

using Eigen::Index;

/// Entry (i, j) is the fourth-order cumulant of sources i, i, j and j, at unit power.
template <class T>
matrix<double> shared_kurtosis(const matrix_view<T>& rows, const matrix<wide<T>>& basis)
{
    const Index size = basis.rows();
    const auto add_run = [&](Index start, Index length, auto& scratch, auto& sum) {
        auto powers = scratch(size, length);
        apply_matrix<T>(basis, rows.middleCols(start, length), powers);
        powers = powers.cwiseAbs2();
        sum += covariance_and_means<T>(powers) * (double(length) / rows.cols());
    };
    const matrix<double> moments = workspace<T>().sum(rows.cols(), size + 1, size, add_run).real();
    const column<double> scales = moments.row(size).cwiseMax(1e-30).cwiseInverse();
    matrix<double> kurtosis =
        (scales.asDiagonal() * moments.topRows(size) * scales.asDiagonal()).array() - 1;
    kurtosis.diagonal().array() -= is_complex<T> ? 1 : 2;
    return kurtosis;
}

} // namespace

template <class T>
std::optional<matrix<wide<T>>> escape_from_saddles(const matrix_view<T>& rows,
                                                   const matrix<wide<T>>& basis)
{
    using W = wide<T>;
    const Index size = basis.rows();
    const matrix<double> kurtosis = shared_kurtosis<T>(rows, basis);
    constexpr double significant = 20; // four standard errors of a kurtosis, which are √(24 / n)
    const double chance = significant / std::sqrt(rows.cols());
    constexpr double even_mixture = 0.6; // of the cross-kurtosis to the own: 1 at a saddle, 0 apart
    matrix<W> turn = matrix<W>::Identity(size, size);
    std::vector<bool> turned(size);
    for (Index i = 0; i < size; ++i)
        for (Index j = 0; j < i && !turned[i]; ++j) {
            const double own = (kurtosis(i, i) + kurtosis(j, j)) / 2;
            if (turned[j] || std::abs(own) < chance || kurtosis(i, j) / own < even_mixture)
                continue;
            const std::array<Index, 2> both{ i, j };
            matrix<T> pair(2, rows.cols());
            matrix<W> weights(2, basis.cols());
            weights << basis.row(i), basis.row(j);
            apply_matrix<T>(weights, rows, pair);
            turn(both, both) = source_condition<T>(method::jade).demix(pair).diagonalizer;
            turned[i] = turned[j] = true;
        }
    return turn.isIdentity(0) ? std::nullopt : std::optional(turn);
}

#define INSTANTIATE(T)                                                                             \
    template std::optional<matrix<wide<T>>> escape_from_saddles<T>(const matrix_view<T>&,          \
                                                                   const matrix<wide<T>>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::likelihood
