#include "separation/tracking/known_columns.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion {
namespace {

/// The share of a whitened column that may lie outside the span, and the squared cosine between two
/// (−17 dB). A channel that has changed by more is another.
constexpr double stale_column = 0.02;

} // namespace

void resolve_by_known_columns(const std::vector<port_state<std::complex<double>>>& ports,
                              components<std::complex<double>>& found)
{
    using W = std::complex<double>;
    using Eigen::indexing::all;
    std::vector<Eigen::Index> group;
    for (Eigen::Index i = 0; i < found.size(); ++i)
        if (!found.kinds[i].resolved)
            group.push_back(i);
    if (group.empty())
        return;

    const matrix<W> rows = found.unmixing(group, all);
    matrix<W> known(group.size(), 0);
    for (const port_state<W>& port : ports) {
        if (port.last_heard == 0 || !port.kind.resolved)
            continue;
        const column<W> read = found.unmixing.lazyProduct(port.mixing).normalized();
        if (read(group).squaredNorm() > 1 - stale_column) {
            known.conservativeResize(Eigen::NoChange, known.cols() + 1);
            known.rightCols(1) = read(group).normalized();
        }
    }
    if (known.cols() != known.rows())
        return;
    const matrix<W> cosines = product<W>(known.adjoint(), known);
    if ((cosines - matrix<W>::Identity(known.rows(), known.rows())).cwiseAbs2().maxCoeff() >
        stale_column)
        return;

    const matrix<W> turn = product(known, hermitian_power(cosines, -0.5));
    found.unmixing(group, all) = product<W>(turn.adjoint(), rows);
    found.mixing(all, group) = product<W>(found.mixing(all, group), turn);
    for (const Eigen::Index member : group)
        found.kinds[member].resolved = true;
}

} // namespace gr::sparsefusion
