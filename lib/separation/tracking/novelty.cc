#include "separation/tracking/novelty.h"

#include "kernels/scale.h"
#include "linalg/decompositions.h"
#include "separation/rows.h"

namespace gr::sparsefusion {
namespace {

/// The ridge on the delayed outputs, as a share of their power. It bounds an echo's gain; else a
/// filter could draw a second source out of an output that still holds a little of it.
constexpr double echo_ridge = 0.01;

/// An echo's taps have at most this power (-5 dB). Larger ones cancel a narrow output against
/// itself, and what they read is a second source that leaks into it.
constexpr double loudest_echo = 0.3;

/// A mean with this many times the power of all else that is new is a carrier on tune. Errors in
/// the offsets stay below the noise.
constexpr double bare_carrier = 2;

/// The model leaves less than this share of a ghost or an echo (-7 dB).
constexpr double left_of_trace = 0.2;

/// The axes of noise alone lie within this ratio (4 dB) in the shortest block (Marchenko and
/// Pastur).
constexpr double flat_residual = 2.5;

/// The weights on all rows that leave the last `count` less their regression on the first `known`.
matrix<std::complex<double>> without_first_rows(const matrix<std::complex<double>>& products,
                                                Eigen::Index known, Eigen::Index count)
{
    using W = std::complex<double>;
    matrix<W> weights = matrix<W>::Identity(products.rows(), products.rows()).bottomRows(count);
    weights.leftCols(known) =
        -solve<W>(products.topLeftCorner(known, known), products.topRightCorner(known, count))
             .adjoint();
    return weights;
}

novelty novelty_beside(const separated_block& block, const matrix_view<std::complex<float>>& tested,
                       Eigen::Index left_out, bool on_tune)
{
    using T = std::complex<float>;
    using W = std::complex<double>;
    const Eigen::Index count = block.count() - (left_out >= 0), known = 1 + 4 * count;
    const Eigen::Index length = block.length() - 2;
    matrix<T> rows(known + tested.rows(), length);
    // In order: a constant, y, t y, y a sample earlier, y a sample later, and the tested rows.
    rows.row(0).setConstant(on_tune ? 0 : 1);
    const Eigen::ArrayXf times = Eigen::ArrayXf::LinSpaced(length, -0.5F, 0.5F);
    double sources = 0;
    for (Eigen::Index i = 0; i < count; ++i) {
        const Eigen::Index output = i + (left_out >= 0 && i >= left_out);
        const matrix_view<T> y = block.outputs().row(output);
        rows.row(1 + i) = y.middleCols(1, length);
        kernels::scale(&rows(1 + count + i, 0), y.data() + 1, times.data(), length);
        rows.row(1 + 2 * count + i) = y.leftCols(length);
        rows.row(1 + 3 * count + i) = y.rightCols(length);
        sources += block.power(output);
    }
    rows.bottomRows(tested.rows()) = tested.middleCols(1, length);

    matrix<W> products = covariance<T>(rows);
    products.diagonal().head(known) *= 1 + 1e-6; // float sums are no better
    products.diagonal().segment(1 + 2 * count, 2 * count) *= 1 + echo_ridge;
    products.diagonal().array() += 1e-30;
    const matrix<W> without_echoes = without_first_rows(products, known, tested.rows());
    products.diagonal().segment(1 + 2 * count, 2 * count) /= 1 + echo_ridge;
    const matrix<W> cleaning = without_first_rows(products, 1 + 2 * count, tested.rows());
    const auto [powers, axes] = hermitian_eigen(congruence(cleaning, products));

    const auto signature_along = [&, &powers = powers, &axes = axes](Eigen::Index axis) {
        const double level = std::sqrt(std::max(powers[axis], 1e-30));
        matrix<T> rest(1, length);
        apply_matrix<T>(product<W>(axes.col(axis).adjoint() / level, cleaning), rows, rest);
        return signature_of(rest.data(), length);
    };
    novelty found{ axes.col(0), std::max(powers[0], 1e-30), signature_along(0) };
    if (const Eigen::Index last = tested.rows() - count - 1;
        last > 0 && powers[0] < flat_residual * powers[last])
        found.weakest = signature_along(last);
    const auto power_after = [&](const matrix<W>& weights) {
        return std::real(congruence(product<W>(found.axis.adjoint(), weights), products)(0, 0));
    };
    const double with_traces = power_after(without_first_rows(products, 1 + count, tested.rows()));
    const double echo_gain = product<W>(found.axis.adjoint(), without_echoes)
                                 .middleCols(1 + 2 * count, 2 * count)
                                 .squaredNorm();
    found.is_trace = with_traces < loudest_trace * sources && echo_gain < loudest_echo &&
                     power_after(without_echoes) < left_of_trace * with_traces;
    return found;
}

novelty novelty_with_mean(const separated_block& block,
                          const matrix_view<std::complex<float>>& tested, Eigen::Index left_out,
                          double mean_power)
{
    const novelty found = novelty_beside(block, tested, left_out, false);
    return mean_power > bare_carrier * found.power ? novelty_beside(block, tested, left_out, true)
                                                   : found;
}

} // namespace

novelty novelty_of_residual(const separated_block& block)
{
    return novelty_with_mean(block, block.residual(), -1, block.residual_mean().squaredNorm());
}

novelty novelty_of_output(const separated_block& block, Eigen::Index output)
{
    return novelty_with_mean(block, block.outputs().row(output), output,
                             std::norm(block.mean(output)));
}

} // namespace gr::sparsefusion
