#include "separation/batch/order.h"

#include "linalg/decompositions.h"
#include "support/scalars.h"

namespace gr::sparsefusion::batch {
namespace {

using Eigen::Index;

/// The rotation of a group onto its principal axes, each positive where it is strongest.
template <class W>
matrix<W> principal_rotation(const matrix<W>& loadings)
{
    matrix<W> axes = hermitian_eigen(product<W>(loadings.adjoint(), loadings)).vectors;
    const matrix<W> turned = product(loadings, axes);
    for (Index k = 0; k < axes.cols(); ++k) {
        constexpr double near_tie = 0.99; // the first of those wins, so that rounding does not
        const double nearly_largest = near_tie * turned.col(k).cwiseAbs().maxCoeff();
        Index channel = 0;
        while (std::abs(turned(channel, k)) < nearly_largest)
            ++channel;
        if (nearly_largest > 0)
            axes.col(k) *= conjugate(turned(channel, k)) / std::abs(turned(channel, k));
    }
    return axes.adjoint();
}

} // namespace

template <class W>
matrix<W> standard_order(const matrix<W>& loadings, const std::vector<Index>& group_sizes)
{
    struct group {
        Index first, size;
        double explained;
    };
    std::vector<group> waiting;
    Index first = 0;
    for (const Index size : group_sizes) {
        waiting.push_back({ first, size, loadings.middleCols(first, size).squaredNorm() });
        first += size;
    }
    std::stable_sort(waiting.begin(), waiting.end(),
                     [](const group& a, const group& b) { return a.explained > b.explained; });

    matrix<W> order = matrix<W>::Zero(loadings.cols(), loadings.cols());
    Index row = 0;
    for (const Index size : group_sizes) {
        const auto next = std::find_if(waiting.begin(), waiting.end(),
                                       [size](const group& one) { return one.size == size; });
        order.block(row, next->first, size, size) =
            principal_rotation<W>(loadings.middleCols(next->first, size));
        waiting.erase(next);
        row += size;
    }
    return order;
}

template matrix<double> standard_order(const matrix<double>&, const std::vector<Index>&);
template matrix<std::complex<double>> standard_order(const matrix<std::complex<double>>&,
                                                     const std::vector<Index>&);

} // namespace gr::sparsefusion::batch
