#include "jd/problem.h"

#include "support/require.h"

namespace gr::sparsefusion::jd {
namespace {

constexpr Index most_rows = 2048, most_entries = 1 << 28;

void check_weights(const std::vector<double>& weights, size_t count)
{
    if (weights.empty())
        return;
    require(weights.size() == count, "weights has ", weights.size(),
            " entries, but needs one for each of the ", count, " matrices");
    for (const double weight : weights)
        require(std::isfinite(weight) && weight >= 0, "weights holds ", weight,
                ", but each must be finite and at least 0");
    require(*std::max_element(weights.begin(), weights.end()) > 0,
            "weights are all 0, but one at least must be positive");
}

/// The Frobenius norm of matrix k, once it is known to be fit for use.
template <class T>
double checked_norm(const Eigen::Map<const matrix<T>>& one, size_t k, Index size)
{
    require(one.rows() == size && one.cols() == size && size > 0, "matrix ", k, " is ", one.rows(),
            " by ", one.cols(), ", but the matrices must be square, of one size and not empty");
    const double norm = one.norm();
    constexpr double furthest = 1e100; // within this factor of 1, no square was lost
    if (norm > 1 / furthest && norm < furthest)
        return norm;
    require(one.allFinite(), "matrix ", k, " holds NaN or infinity");
    return one.cwiseAbs().maxCoeff();
}

template <class T>
bool is_hermitian(const Eigen::Map<const matrix<T>>& one, double norm)
{
    constexpr double float_rounding = 1e-12; // squared: it leaves a matrix so far from its adjoint
    return norm == 0 || ((one - one.adjoint()) * (1 / norm)).squaredNorm() < float_rounding;
}

} // namespace

template <class T>
problem<T> pose(const matrix_maps<T>& matrices, const std::vector<double>& weights)
{
    require(!matrices.empty(), "matrices is empty, but must hold at least one matrix");
    check_weights(weights, matrices.size());
    const Index size = matrices[0].rows();
    require(size <= most_rows && double(size) * size * matrices.size() <= most_entries,
            "there are ", matrices.size(), " matrices of size ", size, ", but the limits are size ",
            most_rows, " and ", most_entries, " entries in all");

    // Part k is factors[k] · C plus its adjoint, so an imaginary factor takes the anti-Hermitian.
    std::vector<T> factors;
    std::vector<Index> origins;
    std::vector<matrix<T>> antisymmetric;
    double scale = std::numeric_limits<double>::min();
    for (size_t k = 0; k < matrices.size(); ++k) {
        const double norm = checked_norm(matrices[k], k, size);
        const double root = weights.empty() ? 1 : std::sqrt(weights[k]);
        if (root == 0)
            continue;
        scale = std::max(scale, root * norm);
        factors.push_back(root / 2);
        origins.push_back(k);
        if (is_hermitian(matrices[k], norm))
            continue;
        if constexpr (is_complex<T>) {
            factors.emplace_back(0, -root / 2);
            origins.push_back(k);
        } else {
            antisymmetric.emplace_back(root / 2 * (matrices[k] - matrices[k].transpose()));
        }
    }

    const Index count = factors.size();
    const column<double> kept_weights = 4 * column<T>::Map(factors.data(), count).cwiseAbs2();
    stack<T> parts(size, count);
    for (Index i = 0; i < size; ++i) {
        std::fill(parts.run(i, i), parts.run(i, size), 0);
        for (Index k = 0; k < count; ++k) {
            const auto& one = matrices[origins[k]];
            const T factor = factors[k] / scale;
            for (Index j = i; j < size; ++j)
                parts.run(i, j)[k] = factor * one(i, j) + conjugate(factor * one(j, i));
        }
    }
    parts.mirror();
    return { std::move(parts), kept_weights, std::move(origins), scale, std::move(antisymmetric) };
}

template problem<double> pose(const matrix_maps<double>&, const std::vector<double>&);
template problem<std::complex<double>> pose(const matrix_maps<std::complex<double>>&,
                                            const std::vector<double>&);

} // namespace gr::sparsefusion::jd
