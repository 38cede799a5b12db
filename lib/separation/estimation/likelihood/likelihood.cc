#include "separation/estimation/likelihood/likelihood.h"

#include "jd/steps.h"
#include "linalg/decompositions.h"
#include "separation/estimation/likelihood/equations.h"
#include "separation/estimation/likelihood/saddles.h"
#include "separation/statistics/conditions.h"

namespace gr::sparsefusion::likelihood {
namespace {

using Eigen::Index;

/// Values of estimating_equations::misfit: below the first the model holds, and no more steps will
/// help beyond the second.
constexpr double agreeing = 2.5, hopeless = 10;

/// Steps end below these sizes, in squared standard errors: on an excerpt, which only prepares
/// for the whole; on the whole; and on a whole of so few values that passes are cheap.
constexpr double rough_step = 0.3, fine_step = 0.1, finest_step = 0.01;
constexpr Index few_values = 100000;

/// In the search, a source has come to rest once a round leaves this share of it in place.
constexpr double at_rest = 0.99;

/// Up to so many real and complex rows, cumulants give the start. They cost the cube of the rows.
/// Complex rows need them for longer, as a score that is blind to phase cannot part two sources
/// that each keep to a line in the plane.
template <class T>
constexpr Index most_rows_for_cumulants = is_complex<T> ? 64 : 8;

/// The state of a refinement: the basis, and the scores that were fitted to its sources.
template <class T>
class fitted_basis
{
public:
    using W = wide<T>;

    fitted_basis(second_order<W> second, size_t threads)
        : d_second(std::move(second)), d_scores(threads)
    {
        const Index size = d_second.covariance.rows();

        d_result.method = solver::jacobi;
        d_result.diagonalizer.setIdentity(size, size);
        apply(d_result.diagonalizer);
    }

    /// Changes the basis, and brings the sources back to unit power.
    void apply(const matrix<W>& change)
    {
        const matrix<W> basis = product(change, d_result.diagonalizer);
        const column<double> powers = congruence(basis, d_second.covariance).diagonal().real();
        d_result.diagonalizer = powers.cwiseSqrt().cwiseInverse().asDiagonal() * basis;
        d_sources = d_second.turned(d_result.diagonalizer);
    }

    /// Hyvärinen's (1999) symmetric fixed point. It finds its way from any start, where Newton
    /// steps on pairs are slow. Returns whether `part` was enough to find all the sources.
    bool search(const excerpt<T>& part)
    {
        d_scores.start(part, d_result.diagonalizer, d_sources, score_use::search);
        const double size = part.rows().rows();
        // A search among this many directions finds less than this gain in mere noise.
        const double chance = 10 * size * d_second.spacing / part.samples();
        double best = 0;
        Eigen::ArrayXd gains;
        for (int round = 0, stalls = 0; round < 50 && stalls < 2; ++round) {
            const score_statistics<W> scores = measure(part);
            gains = scores.gains;
            // Sources that lags have set apart are held in place.
            matrix<W> turn = -scores.leaks;
            turn.diagonal() = gains + distinctness(d_sources).array() + 1e-6;
            const matrix<W> signal = d_sources.covariance - d_sources.noise;
            turn = product(hermitian_power(congruence(turn, signal), -0.5), turn);
            const Eigen::ArrayXd stayed = product(turn, signal)
                                              .diagonal()
                                              .cwiseAbs2()
                                              .cwiseQuotient(signal.diagonal().real());
            apply(turn);

            const double found = (gains.abs() / chance).square().log1p().sum();
            const bool moving = (gains.abs() > 3 * chance && stayed < at_rest).any();
            stalls = moving || found > best + 0.1 * std::min(best, size) ? 0 : stalls + 1;
            best = std::max(best, found);
        }
        diagonalize_lags(gains.abs() < chance);
        return (gains.abs() + 10 * distinctness(d_sources).array() < chance).count() < 2;
    }

    /// Separates the `chosen` sources from each other by their lags alone.
    void diagonalize_lags(const Eigen::Array<bool, Eigen::Dynamic, 1>& chosen)
    {
        if (d_sources.lagged.empty() || chosen.count() < 2)
            return;
        const matrix<W> identity = matrix<W>::Identity(chosen.size(), chosen.size());
        matrix<W> picks(chosen.count(), chosen.size());
        for (Index i = 0, row = 0; i < chosen.size(); ++i)
            if (chosen[i])
                picks.row(row++) = identity.row(i);
        const second_order<W> picked = d_sources.turned(picks);
        const matrix<W> turn =
            joint_diagonalize<W>(picked.lagged, { solver::jacobi, {}, {}, 1e-2, 10 }).diagonalizer;
        apply(identity + product<W>(picks.adjoint(), product(turn, picks) - picks));
    }

    /// Takes Newton steps, on `part` and then on all the samples. Returns whether the equations
    /// agree. If they do not, and `use` is exact, it may stop early.
    bool polish(const excerpt<T>& part, score_use use)
    {
        const bool wary = use == score_use::wary;
        d_scores.start(part, d_result.diagonalizer, d_sources, use);
        d_pace.setOnes(part.rows().rows(), part.rows().rows());
        if (!part.is_whole() && take_steps(part, wary, rough_step, 20) > hopeless && !wary)
            return false;
        const double enough = part.rows().size() < few_values ? finest_step : fine_step;
        const excerpt<T> whole(part.rows(), part.rows().cols());
        return take_steps(whole, wary, enough, wary ? 100 : 30) < agreeing;
    }

    const diagonalization<W>& result() const { return d_result; }

private:
    /// Steps until a step is smaller than `enough`, in squared standard errors. Returns the misfit.
    double take_steps(const excerpt<T>& part, bool wary, double enough, int most_rounds)
    {
        matrix<W> previous = matrix<W>::Zero(d_pace.rows(), d_pace.rows());
        double misfit = 0;
        d_result.converged = false;
        for (int round = 0; round < most_rounds && !d_result.converged; ++round) {
            const estimating_equations<W> equations(d_sources, measure(part), part.samples(), wary);
            const matrix<W> step = equations.step();
            d_result.converged = equations.significance(step) < enough;
            misfit = equations.misfit();
            if (!wary && round >= 8 && misfit > hopeless)
                break;
            adapt_pace(step, previous);
            // Only the part of a source that is not noise cancels a leak.
            const column<double> signal =
                (d_sources.covariance - d_sources.noise).diagonal().real();
            const matrix<W> paced = step.cwiseProduct(d_pace) * signal.cwiseInverse().asDiagonal();
            apply(jd::cayley(paced, jd::safe_length(paced)));
            previous = step;
        }
        return misfit;
    }

    score_statistics<W> measure(const excerpt<T>& part)
    {
        ++d_result.iterations;
        return d_scores.measure(part, d_result.diagonalizer, d_sources);
    }

    /// Real sources are never quite independent, so steps on some pairs overshoot and others
    /// creep. The ratio of a pair's successive steps shows which.
    void adapt_pace(const matrix<W>& step, const matrix<W>& previous)
    {
        for (Index i = 0; i < step.rows(); ++i)
            for (Index j = 0; j < i; ++j) {
                const double before = std::norm(previous(i, j)) + std::norm(previous(j, i));
                const double along = std::real(step(i, j) * conjugate(previous(i, j)) +
                                               step(j, i) * conjugate(previous(j, i)));
                const double ratio = std::clamp(along / (before + 1e-300), -1.0, 0.25);
                d_pace(i, j) = d_pace(j, i) = std::clamp(d_pace(i, j) / (1 - ratio), 0.05, 4.0);
            }
    }

    second_order<W> d_second, d_sources; ///< of the rows, and of the sources
    score_model<T> d_scores;
    matrix<double> d_pace;
    diagonalization<W> d_result;
};

} // namespace

template <class T>
diagonalization<wide<T>> demix(const matrix_view<T>& whitened, const matrix<wide<T>>& covariance,
                               size_t threads)
{
    using W = wide<T>;
    const Index size = whitened.rows();
    excerpt<T> part(whitened, std::max<Index>(8192, 256 * size));
    scratch_rows<T> memory;
    const matrix_view<T> joined = part.joined(memory);
    second_order<W> second{ covariance, covariance - matrix<W>::Identity(size, size), {}, 1 };
    measure_lags<T>(whitened, joined, threads, second);
    fitted_basis<T> refined(std::move(second), threads);

    if (size <= most_rows_for_cumulants<T>)
        refined.apply(
            source_condition<T>(method::automatic, {}, 0, threads).demix(joined).diagonalizer);
    else
        refined.diagonalize_lags(Eigen::Array<bool, Eigen::Dynamic, 1>::Constant(size, true));

    // Sources that are nearly Gaussian show only in a longer excerpt.
    while (!refined.search(part) && !part.is_whole())
        part = excerpt<T>(whitened, 4 * part.samples());
    if (const auto turn = escape_from_saddles<T>(joined, refined.result().diagonalizer))
        refined.apply(*turn);

    // Real recordings often hold more sources than channels, or noise in every channel. Steps that
    // trust the model then chase its flaws, and the broad shapes of the sources are a safer guide.
    const matrix<W> searched = refined.result().diagonalizer;
    if (!refined.polish(part, score_use::exact)) {
        refined.apply(product(searched, inverse(refined.result().diagonalizer)));
        refined.polish(part, score_use::wary);
    }
    return refined.result();
}

#define INSTANTIATE(T)                                                                             \
    template diagonalization<wide<T>> demix<T>(const matrix_view<T>&, const matrix<wide<T>>&,      \
                                               size_t);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::likelihood
