#include "jd/grouping.h"
#include "jd/problem.h"
#include "jd/starts.h"
#include "jd/steps.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion {
namespace jd {
namespace {

/// Rows within a block never settle, so the start ends here, and so do the rounds of grouping.
constexpr int most_block_iterations = 100;

/// The start's loosest tolerance. A looser one may stop while two blocks are still mixed.
constexpr double start_tolerance = 1e-5;

/// A diagonalizer B, and B Cₖ Bᴴ for every Hermitian and antisymmetric part. Unlike a diagonal,
/// a block can hold an antisymmetric part, which may be all that ties its rows together.
template <class T>
struct block_estimate {
    explicit block_estimate(const problem<T>& posed)
        : basis(matrix<T>::Identity(posed.matrices.size(), posed.matrices.size()))
    {
        for (Index k = 0; k < posed.matrices.count(); ++k)
            parts.push_back(posed.matrices.layer(k));
        for (const matrix<T>& part : posed.antisymmetric)
            parts.emplace_back(part / posed.scale);
    }

    void apply(const matrix<T>& step)
    {
        basis = product(step, basis);
        for (matrix<T>& part : parts)
            part = congruence(step, part);
    }

    matrix<T> basis;
    std::vector<matrix<T>> parts;
};

template <class T>
matrix<double> energies_of(const std::vector<matrix<T>>& parts)
{
    matrix<double> energies = matrix<double>::Zero(parts[0].rows(), parts[0].rows());
    for (const matrix<T>& part : parts)
        energies += part.cwiseAbs2();
    return energies;
}

matrix<double> affinities_of(const matrix<double>& energies)
{
    const column<double> scales =
        energies.rowwise().sum().cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
    return scales.asDiagonal() * energies * scales.asDiagonal();
}

/// 1 outside the blocks and 0 inside.
matrix<double> outside_mask(const grouping& groups, Index size)
{
    matrix<double> mask = matrix<double>::Ones(size, size);
    for (const auto& group : groups)
        mask(group, group).setZero();
    return mask;
}

/// The Gauss-Newton step for blocks: the E that makes what lies outside the blocks of
/// Cₖ + E Dₖ + Dₖ Eᴴ least, where Dₖ is the blocks of Cₖ. It is found by conjugate gradients.
template <class T>
matrix<T> block_newton_step(const std::vector<matrix<T>>& parts, const matrix<double>& outside,
                            bool unitary)
{
    const Index size = outside.rows();
    const auto admissible = [&](matrix<T> step) {
        step = step.cwiseProduct(outside);
        return unitary ? matrix<T>((step - step.adjoint()) / 2) : step;
    };
    const auto inner = [](const matrix<T>& a, const matrix<T>& b) {
        return std::real(a.conjugate().cwiseProduct(b).sum());
    };

    std::vector<matrix<T>> blocks, adjoints;
    matrix<T> residual = matrix<T>::Zero(size, size), squares = residual, step = residual;
    for (const matrix<T>& part : parts) {
        const matrix<T> stray = part.cwiseProduct(outside);
        adjoints.emplace_back(blocks.emplace_back(part - stray).adjoint());
        residual -= product(stray, adjoints.back());
        squares += product(blocks.back(), adjoints.back());
    }

    matrix<T> direction = residual = admissible(residual);
    // A Gauss-Newton step need only be good to 1%. The damping holds still blocks that are alike.
    constexpr double accuracy = 0.01, damping = 1e-10;
    constexpr int most_rounds = 50;
    const double enough = accuracy * accuracy * residual.squaredNorm();
    for (int round = 0; round < most_rounds && residual.squaredNorm() > enough; ++round) {
        const matrix<T> adjoint = direction.adjoint();
        matrix<T> image = product(direction, squares);
        for (size_t k = 0; k < blocks.size(); ++k)
            image += product(product(blocks[k], adjoint), adjoints[k]);
        image = admissible(image) + damping * squares.norm() * direction;
        const double before = residual.squaredNorm(), curvature = inner(direction, image);
        if (curvature <= 0)
            break;
        const double length = before / curvature;
        step += length * direction;
        residual -= length * image;
        direction = residual + residual.squaredNorm() / before * direction;
    }
    return step;
}

/// The change within each block that makes its rows orthonormal, as `metric` measures them.
template <class T>
matrix<T> orthonormal_blocks(const matrix<T>& basis, const matrix<T>& metric,
                             const matrix<double>& outside)
{
    const matrix<T> overlaps = congruence(basis, metric);
    return hermitian_power<T>(overlaps - overlaps.cwiseProduct(outside), -0.5);
}

/// Rows that each lie nearly within one block. Balanced blocks are orthogonal to each other, and
/// there Jacobi rotations are the surest way.
template <class T>
diagonalization<T> rough_diagonalization(std::vector<matrix<T>> matrices,
                                         diagonalization_options<T> options,
                                         const matrix<T>& whitener)
{
    options.tolerance = std::min(options.tolerance, start_tolerance);
    options.max_iterations = std::min(options.max_iterations, most_block_iterations);
    if (options.method != solver::automatic || options.start.size() > 0)
        return joint_diagonalize(matrices, options);
    for (matrix<T>& one : matrices)
        one = congruence(whitener, one);
    options.method = solver::jacobi;
    auto result = joint_diagonalize(matrices, options);
    result.diagonalizer = product(result.diagonalizer, whitener);
    return result;
}

/// Puts the rows in the order of their groups and at unit length, and measures what is left.
template <class T>
void report_blocks(const std::vector<matrix<T>>& matrices, const std::vector<double>& weights,
                   const matrix<T>& basis, const grouping& groups, block_diagonalization<T>& result)
{
    const Index size = basis.rows();
    const matrix<T> unit = basis.rowwise().normalized();
    const matrix<double> outside = outside_mask(groups, size);
    result.criterion = 0;
    for (size_t k = 0; k < matrices.size(); ++k)
        result.criterion += (weights.empty() ? 1 : weights[k]) *
                            congruence(unit, matrices[k]).cwiseProduct(outside).squaredNorm();
    Index row = 0;
    for (const auto& group : groups) {
        result.block_sizes.push_back(group.size());
        for (const Index member : group)
            result.diagonalizer.row(row++) = unit.row(member);
    }
}

} // namespace
} // namespace jd

template <class T>
block_diagonalization<T> joint_block_diagonalize(const std::vector<matrix<T>>& matrices,
                                                 const std::vector<Eigen::Index>& block_sizes,
                                                 const diagonalization_options<T>& options)
{
    using namespace jd;
    const problem<T> posed = pose(maps_of(matrices), options.weights);
    const Index size = posed.matrices.size();
    check_group_sizes("block_sizes", block_sizes, size, "rows");

    const bool unitary = options.method == solver::jacobi || options.method == solver::gradient;
    const matrix<T> identity = matrix<T>::Identity(size, size);
    const matrix<T> whitener = unitary ? identity : exact_balancing_whitener(posed.matrices);
    const matrix<T> metric = congruence(inverse(whitener), identity);

    block_diagonalization<T> result{ rough_diagonalization(matrices, options, whitener), {} };
    block_estimate<T> now(posed);
    now.apply(result.diagonalizer);
    now.apply(orthonormal_blocks<T>(now.basis, metric, 1 - identity.real().array()));

    // Each step makes the groups plainer, so they are chosen again until nothing moves.
    grouping groups;
    result.converged = false;
    for (result.iterations = 0;; ++result.iterations) {
        const matrix<double> energies = energies_of(now.parts),
                             affinities = affinities_of(energies);
        groups = block_sizes.empty() ? find_groups(affinities)
                                     : fill_groups(affinities, energies, block_sizes);
        if (result.converged ||
            result.iterations >= std::min(options.max_iterations, most_block_iterations))
            break;
        const matrix<double> outside = outside_mask(groups, size);
        now.apply(orthonormal_blocks(now.basis, metric, outside));
        const matrix<T> step = block_newton_step(now.parts, outside, unitary);
        now.apply(cayley(step, safe_length(step)));
        result.converged = largest_entry(step) <= options.tolerance;
    }
    report_blocks(matrices, options.weights, now.basis, groups, result);
    return result;
}

#define INSTANTIATE(T)                                                                             \
    template block_diagonalization<T> joint_block_diagonalize(const std::vector<matrix<T>>&,       \
                                                              const std::vector<Eigen::Index>&,    \
                                                              const diagonalization_options<T>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
