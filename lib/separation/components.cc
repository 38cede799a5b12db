#include "separation/components.h"

#include "linalg/decompositions.h"

#include <numeric>

namespace gr::sparsefusion {

template <class W>
signal_subspace<W>::signal_subspace(const principal_axes<W>& axes, Eigen::Index signal_axes,
                                    Eigen::Index least)
    : d_axes(axes)
{
    // Only a flat floor of two or more axes can be left out. Where the channels' noise is
    // unequal, the sources lean into its axes; and one axis alone may hold a Gaussian source.
    Eigen::Index floor = std::max(signal_axes, std::min(least, axes.rank));
    while (floor < axes.rank && axes.powers[floor] > 4 * axes.powers[axes.rank - 1])
        ++floor;
    const Eigen::Index floor_size = axes.rank - floor;
    const double noise = floor_size > 0 ? axes.powers.segment(floor, floor_size).mean() : 0;

    d_gains.setOnes(floor_size == 1 && floor > 0 ? axes.rank : floor);
    for (Eigen::Index axis = 0; axis < std::min(floor, signal_axes); ++axis)
        d_gains[axis] = 1 / std::sqrt(std::max(1 - noise / axes.powers[axis], 0.1));
}

template <class W>
components<W> signal_subspace<W>::solve(const matrix<W>& diagonalizer) const
{
    // With the channels white, a source's minimum-variance weights are its own mixing column.
    matrix<W> columns = d_gains.cwiseInverse().asDiagonal() * inverse(diagonalizer);
    columns.colwise().normalize();
    const matrix<W> mixing = product<W>(d_axes.colouring.leftCols(size()), columns);
    const matrix<W> unmixing = product<W>(columns.adjoint(), d_axes.whitening.topRows(size()));

    // A mixing column may hold a trace of a stronger source, so strength is read from the rows.
    const column<double> gains =
        columns.cwiseAbs2().transpose() * d_axes.powers.head(size()).cwiseInverse();
    std::vector<Eigen::Index> order(size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Eigen::Index a, Eigen::Index b) {
        return std::pair(gains[a], a) < std::pair(gains[b], b);
    });
    return { unmixing(order, Eigen::indexing::all), mixing(Eigen::indexing::all, order),
             std::vector<typename components<W>::traits>(size()),
             d_axes.whitening.bottomRows(d_axes.powers.size() - size()) };
}

template class signal_subspace<double>;
template class signal_subspace<std::complex<double>>;

} // namespace gr::sparsefusion
