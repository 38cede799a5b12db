#include "separation/statistics/conditions.h"

#include "linalg/decompositions.h"
#include "separation/statistics/regions.h"
#include "support/require.h"

#include <numeric>

namespace gr::sparsefusion {
namespace {

using Eigen::Index;

/// Up to here all the cumulant matrices cost no more than two rounds of one per row.
constexpr Index most_rows_for_all_cumulants = 6;

/// Where the solvers stop. The first answer only has to rank the matrices, the second ends at a
/// leak of −60 dB, and the third bounds the time of a set that has no answer.
constexpr double rough_tolerance = 1e-2, trusted_tolerance = 1e-3;
constexpr int rough_sweeps = 8, trusted_sweeps = 20, most_solver_steps = 100;

/// auto's lags spread out, to see both wide spectra and small offsets in frequency.
constexpr std::array<Index, 5> automatic_lags{ 1, 2, 5, 13, 34 };
constexpr Index sobi_lags = 12;

/// How a method cuts the samples into blocks. auto's are few and long, since it also takes each
/// one's cumulants.
struct block_limits {
    Index shortest, most;
};
constexpr block_limits automatic_blocks{ 128, 16 }, nonstationary_blocks{ 32, 64 };

/// A block's samples for each row, so that its covariance is well conditioned.
constexpr Index block_samples_per_row = 8;

/// Adds the identity to a set of matrices, with as much energy as all the others together.
template <class W>
void append_identity(std::vector<matrix<W>>& matrices)
{
    const Index size = matrices.at(0).rows();
    double energy = 0;
    for (const matrix<W>& one : matrices)
        energy += one.squaredNorm();
    matrices.push_back(matrix<W>::Identity(size, size) * (std::sqrt(energy / size) + 1e-30));
}

template <class W>
void append_scaled(std::vector<matrix<W>>& to, std::vector<matrix<W>> more, double factor)
{
    for (matrix<W>& one : more)
        to.push_back(std::move(one *= factor));
}

template <class W>
void subtract_mean(std::vector<matrix<W>>& matrices)
{
    matrix<W> mean = matrices[0];
    for (size_t k = 1; k < matrices.size(); ++k)
        mean += matrices[k];
    mean *= 1.0 / matrices.size();
    for (matrix<W>& one : matrices)
        one -= mean;
}

/// Hermitian parts, each plus enough of the identity to be positive definite. The identity is
/// the sources' covariance, so this gives blocks their own covariances back.
template <class W>
std::vector<matrix<W>> made_definite(const std::vector<matrix<W>>& matrices)
{
    std::vector<matrix<W>> parts;
    for (const matrix<W>& one : matrices) {
        parts.emplace_back((one + one.adjoint()) / 2);
        if constexpr (is_complex<W>)
            if (!one.isApprox(parts.back()))
                parts.emplace_back((one - one.adjoint()) * W(0, -0.5));
    }
    for (matrix<W>& part : parts) {
        require(part.allFinite(), "the matrices hold NaN or infinity");
        constexpr double loading = 1e-4; // for a block in which a source is silent
        part.diagonal().array() += 1 + loading;
        if (!cholesky(part))
            part.diagonal().array() += 1 - 2 * hermitian_eigen(part).values.minCoeff();
    }
    return parts;
}

/// Solvers for any B would forget that the rows are white, unless the identity joins the set.
template <class W>
diagonalization<W> diagonalize_whitened(std::vector<matrix<W>> matrices, solver with)
{
    diagonalization_options<W> options;
    options.method = with;
    options.max_iterations = most_solver_steps;
    if (with == solver::pham)
        matrices = made_definite(matrices);
    if (with != solver::jacobi && with != solver::gradient)
        append_identity(matrices);
    return joint_diagonalize(matrices, options);
}

/// A quick diagonalization, and for each matrix the mean square that it leaves off the diagonal.
template <class W>
struct first_answer {
    matrix<W> basis;
    std::vector<double> residuals;

    explicit first_answer(const std::vector<matrix<W>>& matrices)
        : basis(joint_diagonalize<W>(matrices,
                                     { solver::jacobi, {}, {}, rough_tolerance, rough_sweeps })
                    .diagonalizer)
    {
        for (const matrix<W>& one : matrices) {
            matrix<W> turned = congruence(basis, one);
            turned.diagonal().setZero();
            residuals.push_back(turned.squaredNorm() /
                                std::max<Index>(turned.size() - turned.rows(), 1));
        }
    }

    double misfit() const
    {
        return std::accumulate(residuals.begin(), residuals.end(), 0.0) / residuals.size();
    }
};

/// Weights that trust each matrix as far as its residual is small. The matrices are scaled so
/// that chance alone leaves about 1.
std::vector<double> trust_by_residual(std::vector<double> residuals)
{
    // With few rows one residual says little, so none counts as less than the typical one.
    std::vector<double> sorted = residuals;
    std::nth_element(sorted.begin(), sorted.begin() + sorted.size() / 2, sorted.end());
    const double typical = std::max(1.0, sorted.at(sorted.size() / 2));
    for (double& residual : residuals)
        residual = 1 / (residual + typical);
    return residuals;
}

/// Diagonalizes twice: the first answer shows which conditions hold, and the second relies on
/// those. `misfit` receives the first one's mean residual.
template <class W>
diagonalization<W> diagonalize_by_trust(std::vector<matrix<W>> matrices, solver with,
                                        double& misfit)
{
    const first_answer<W> first(matrices);
    misfit = first.misfit();
    const std::vector<double> weights = trust_by_residual(first.residuals);
    for (size_t k = 0; k < matrices.size(); ++k)
        matrices[k] *= std::sqrt(weights[k]);
    if (with == solver::jacobi || with == solver::automatic)
        return joint_diagonalize<W>(
            matrices, { solver::jacobi, {}, first.basis, trusted_tolerance, trusted_sweeps });
    double largest = 1e-30;
    for (const matrix<W>& one : matrices)
        largest = std::max(largest, one.norm());
    for (matrix<W>& one : matrices)
        one /= 2 * largest;
    return diagonalize_whitened(std::move(matrices), with);
}

/// The better of `attempt(blocks, misfit)` with so many blocks and with one. Sources that stay
/// coherent for a whole block, as close carriers do, make the blocks mislead. The sign is a
/// correlation that no basis removes.
template <class Attempt>
auto in_blocks_or_whole(Index samples, Index blocks, const Attempt& attempt)
{
    constexpr double coherent = 0.02; // a squared correlation within a block: -17 dB
    constexpr double by_chance = 3;   // a misfit, where chance alone leaves 1
    double misfit = 0, whole_misfit = 0;
    auto result = attempt(blocks, misfit);
    if (misfit < std::max(by_chance, coherent * samples / blocks))
        return result;
    auto whole = attempt(1, whole_misfit);
    return whole_misfit < misfit ? whole : result;
}

} // namespace

template <class T>
source_condition<T>::source_condition(method kind, const std::vector<Index>& lags, Index blocks,
                                      size_t threads)
    : d_kind(kind), d_lags(lags.begin(), lags.end()), d_blocks(blocks), d_work(threads)
{
    require(kind != method::mdsobi || !d_lags.empty(),
            "method 'mdsobi' is for images and volumes, and needs their shape; "
            "signals take 'sobi'");
    require(kind != method::amuse || d_lags.size() <= 1, "lags has ", d_lags.size(),
            " entries, but 'amuse' takes one; 'sobi' takes many");
    for (const Index lag : d_lags)
        require(lag > 0, "lags holds ", lag, ", but each must be at least 1");
    require(blocks == 0 || blocks > 1, "blocks is ", blocks, ", but must be at least 2");
}

template <class T>
std::vector<Index> source_condition<T>::lags_for(Index samples) const
{
    for (const Index lag : d_lags)
        require(lag < samples, "lags holds ", lag, ", but each must be under ", samples,
                " for a recording or block of this length");
    if (!d_lags.empty())
        return d_lags;
    std::vector<Index> lags(automatic_lags.begin(), automatic_lags.end());
    if (d_kind != method::automatic) {
        lags.resize(d_kind == method::sobi ? sobi_lags : 1);
        std::iota(lags.begin(), lags.end(), 1);
    }
    while (lags.size() > 1 && 4 * lags.back() > samples) // three quarters keep a partner
        lags.pop_back();
    return lags;
}

template <class T>
Index source_condition<T>::blocks_for(const matrix_view<T>& rows) const
{
    require(2 * d_blocks <= rows.cols(), "blocks is ", d_blocks, ", but ", rows.cols(),
            " samples make at most ", rows.cols() / 2);
    if (d_blocks > 0)
        return d_blocks;
    const auto limits = d_kind == method::automatic ? automatic_blocks : nonstationary_blocks;
    const Index shortest = std::max(limits.shortest, block_samples_per_row * rows.rows());
    return std::clamp<Index>(rows.cols() / shortest, rows.cols() < 4 ? 1 : 2, limits.most);
}

template <class T>
matrix_set<T> source_condition<T>::changing_covariances(const matrix_view<T>& rows)
{
    // Plain ± lagged is the covariance of x(t) ± x(t + lag): positive definite, as pham needs.
    constexpr double lag_weight = 0.9; // under 1, so that a pure tone leaves it so too
    const Index blocks = blocks_for(rows);
    const std::vector<Index> lags = lags_for(rows.cols() / blocks / 2 + 1);
    matrix_set<T> plain = block_covariances<T>(rows, blocks), matrices;
    subtract_mean(plain);
    for (Index block = 0; block < blocks; ++block)
        for (const auto& lagged :
             lagged_covariances<T>(time_block<T>(rows, block, blocks), lags, d_work)) {
            matrices.emplace_back(plain[block] + lag_weight * lagged);
            matrices.emplace_back(plain[block] - lag_weight * lagged);
        }
    return matrices;
}

template <class T>
matrix_set<T> source_condition<T>::all_kinds(const matrix_view<T>& rows, Index block_count,
                                             bool every_cumulant)
{
    // Each kind is divided by the error that it has for white Gaussian rows.
    constexpr double cumulant_precision = is_complex<T> ? 0.7 : 0.5; // beside a covariance's
    const double precision = std::sqrt(rows.cols());
    matrix_set<T> matrices, blocks = block_covariances<T>(rows, block_count);
    append_scaled(matrices, lagged_covariances<T>(rows, lags_for(rows.cols()), d_work), precision);
    append_scaled(matrices,
                  every_cumulant ? all_cumulants<T>(rows, blocks, d_work)
                                 : row_cumulants<T>(rows, blocks, d_work),
                  precision * cumulant_precision);
    subtract_mean(blocks);
    const double block_precision = precision / std::sqrt(blocks.size());
    append_scaled(matrices, std::move(blocks), block_precision);
    return matrices;
}

template <class T>
matrix_set<T> source_condition<T>::automatic_matrices(const matrix_view<T>& rows)
{
    const bool few = rows.rows() <= most_rows_for_all_cumulants;
    const auto matrices_of = [&](const matrix_view<T>& signals) {
        return in_blocks_or_whole(rows.cols(), blocks_for(rows), [&](Index blocks, double& misfit) {
            auto set = all_kinds(signals, blocks, few);
            misfit = first_answer<wide<T>>(set).misfit();
            return set;
        });
    };
    if (few)
        return matrices_of(rows);
    // One cumulant matrix per row is enough only once the rows are roughly separated.
    const matrix<wide<T>> rough = demix(rows).diagonalizer;
    auto turned = d_turned(rows.rows(), rows.cols());
    apply_matrix<T>(rough, rows, turned);
    matrix_set<T> set = matrices_of(turned);
    for (auto& one : set)
        one = congruence<wide<T>>(rough.adjoint(), one);
    return set;
}

template <class T>
matrix_set<T> source_condition<T>::matrices(const matrix_view<T>& rows)
{
    const Index fewest = d_kind == method::sparse ? fewest_for_regions : 2;
    require(rows.cols() >= fewest, "there are ", rows.cols(), " samples, but '", name_of(d_kind),
            "' needs at least ", fewest);
    switch (d_kind) {
    case method::automatic:
        return automatic_matrices(rows);
    case method::fobi:
        return { summed_cumulants<T>(rows, d_work) };
    case method::jade:
        require(rows.rows() <= most_jade_rows, "there are ", rows.rows(),
                " sources, but 'jade' takes at most ", most_jade_rows, "; 'auto' takes more");
        return all_cumulants<T>(rows, { covariance<T>(rows) }, d_work);
    case method::nonstationary:
        return changing_covariances(rows);
    case method::sparse:
        return region_covariances<T>(rows);
    default:
        return lagged_covariances<T>(rows, lags_for(rows.cols()), d_work);
    }
}

template <class T>
block_diagonalization<wide<T>> source_condition<T>::demix_groups(const matrix_view<T>& rows,
                                                                 const std::vector<Index>& sizes,
                                                                 solver with)
{
    require(with != solver::pham, "solver 'pham' cannot find groups; the others can");
    require(d_kind != method::amuse && d_kind != method::fobi && d_kind != method::sparse,
            "method '", name_of(d_kind),
            "' cannot find groups; 'auto', 'jade', 'sobi', 'mdsobi' and 'nonstationary' can");
    const bool all = d_kind == method::automatic;
    matrix_set<T> set =
        all ? all_kinds(rows, blocks_for(rows), rows.rows() <= most_jade_rows) : matrices(rows);
    // That one real row follows another may show only in the antisymmetric part of a lag.
    if (!is_complex<T> && d_kind != method::jade && d_kind != method::nonstationary)
        for (const Index lag : lags_for(rows.cols())) {
            const matrix<wide<T>> lagged = lagged_covariance<T>(rows, lag);
            set.emplace_back((lagged - lagged.transpose()) *
                             (all ? std::sqrt(rows.cols()) / 2 : 0.5));
        }
    // The identity keeps the sources white, and gives featureless ones a scale to be judged by.
    append_identity(set);
    diagonalization_options<wide<T>> options;
    options.method = with == solver::automatic ? solver::jacobi : with;
    return joint_block_diagonalize(set, sizes, options);
}

template <class T>
diagonalization<wide<T>> source_condition<T>::demix_matrices(const matrix_set<T>& whitened,
                                                             solver with) const
{
    require(!whitened.empty(), "there are no matrices to diagonalize");
    if (with == solver::automatic)
        with = d_kind == method::nonstationary ? solver::pham : solver::jacobi;
    double misfit = 0;
    return d_kind == method::automatic ? diagonalize_by_trust(whitened, with, misfit)
                                       : diagonalize_whitened(whitened, with);
}

template <class T>
diagonalization<wide<T>> source_condition<T>::demix(const matrix_view<T>& whitened, solver with,
                                                    bool moving)
{
    if (whitened.rows() <= 1)
        return { matrix<wide<T>>::Identity(whitened.rows(), whitened.rows()), 0, 0, true, with };
    if (d_kind != method::automatic)
        return demix_matrices(matrices(whitened), with);
    if (double misfit = 0; moving)
        return demix_by_all_kinds(whitened, 1, with, misfit);
    return in_blocks_or_whole(whitened.cols(), blocks_for(whitened),
                              [&](Index blocks, double& misfit) {
                                  return demix_by_all_kinds(whitened, blocks, with, misfit);
                              });
}

template <class T>
diagonalization<wide<T>> source_condition<T>::demix_by_all_kinds(const matrix_view<T>& whitened,
                                                                 Index blocks, solver with,
                                                                 double& misfit)
{
    if (whitened.rows() <= most_rows_for_all_cumulants)
        return diagonalize_by_trust(all_kinds(whitened, blocks, true), with, misfit);

    // One cumulant matrix per row is enough only once the rows are roughly separated.
    auto result = diagonalize_by_trust(all_kinds(whitened, blocks, false), solver::jacobi, misfit);
    auto turned = d_turned(whitened.rows(), whitened.cols());
    for (int round = 0; round < 2; ++round) {
        const matrix<wide<T>> rough = result.diagonalizer;
        apply_matrix<T>(rough, whitened, turned);
        result = diagonalize_by_trust(all_kinds(turned, blocks, false), with, misfit);
        constexpr double stayed = 0.8; // the share of each row that a round must leave in place
        const bool settled =
            result.diagonalizer.cwiseAbs2().rowwise().maxCoeff().minCoeff() > stayed;
        result.diagonalizer = product(result.diagonalizer, rough);
        result.converged = with == solver::automatic ? settled : result.converged;
        if (settled || (with != solver::automatic && with != solver::jacobi))
            break;
    }
    return result;
}

template class source_condition<float>;
template class source_condition<std::complex<float>>;

} // namespace gr::sparsefusion
