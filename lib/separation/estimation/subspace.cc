#include "separation/estimation/subspace.h"

#include "linalg/decompositions.h"

#include <numeric>

namespace gr::sparsefusion {
namespace {

/// Axes within this ratio (6 dB) of the weakest make a flat floor, as like receivers' noise does.
constexpr double flat_floor_spread = 4;

/// An axis that barely clears the noise keeps this share of its power, so that its gain is finite.
constexpr double least_signal_share = 0.1;

} // namespace

template <class W>
signal_subspace<W>::signal_subspace(const principal_axes<W>& axes, Eigen::Index size,
                                    Eigen::Index signal_axes, double noise)
    : d_gains(column<double>::Ones(size))
{
    if (noise == 0 && size < axes.rank)
        noise = axes.powers.segment(size, axes.rank - size).mean();
    for (Eigen::Index axis = 0; axis < std::min(size, signal_axes); ++axis)
        d_gains[axis] = 1 / std::sqrt(std::max(1 - noise / axes.powers[axis], least_signal_share));
}

template <class W>
signal_subspace<W> signal_subspace<W>::around(const principal_axes<W>& axes,
                                              Eigen::Index signal_axes, Eigen::Index least)
{
    // Only a flat floor of two or more axes can be left out. Where the channels' noise is
    // unequal, the sources lean into its axes; and one axis alone may hold a Gaussian source.
    Eigen::Index floor = std::max(signal_axes, std::min(least, axes.rank));
    while (floor < axes.rank && axes.powers[floor] > flat_floor_spread * axes.powers[axes.rank - 1])
        ++floor;
    if (floor > 0 && floor + 1 == axes.rank)
        return { axes, axes.rank, std::min(floor, signal_axes), axes.powers[floor] };
    return { axes, floor, signal_axes };
}

template <class W>
void signal_subspace<W>::solve(const matrix<W>& diagonalizer, bool zero_forcing,
                               components<W>& found, Eigen::Index echoes) const
{
    // Both as they meet the axes at unit power.
    matrix<W> rows = diagonalizer.rowwise().normalized() * d_gains.asDiagonal();
    matrix<W> columns = inverse(rows);
    if (!zero_forcing) {
        matrix<W> covariance = product<W>(columns, columns.adjoint());
        covariance.diagonal().array() += 1 - d_gains.array().square().inverse();
        rows = sparsefusion::solve(covariance, columns).adjoint();
    }
    rows.rowwise().normalize();
    for (Eigen::Index i = 0; i < size(); ++i)
        columns.col(i) /= rows.row(i).transpose().cwiseProduct(columns.col(i)).sum();

    // A mixing column may hold a trace of a stronger source, so strength is read from the rows.
    const principal_axes<W>& axes = found.axes;
    const column<double> weakness =
        rows.cwiseAbs2().lazyProduct(axes.powers.head(size()).cwiseInverse());
    std::vector<Eigen::Index> order(size());
    std::iota(order.begin(), order.end(), 0);
    if (found.group_sizes.empty() && weakness.allFinite())
        std::stable_sort(order.begin(), order.end() - echoes,
                         [&](Eigen::Index a, Eigen::Index b) { return weakness[a] < weakness[b]; });
    found.unmixing = product<W>(rows(order, Eigen::indexing::all), axes.whitening.topRows(size()));
    found.mixing =
        product<W>(axes.colouring.leftCols(size()), columns(Eigen::indexing::all, order));
    found.kinds.assign(size(), {});
}

template class signal_subspace<double>;
template class signal_subspace<std::complex<double>>;

} // namespace gr::sparsefusion
