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

/// Limits on the steps, which converge in a few where the model holds and slowly where it does not.
/// After the last, a hopeless misfit is no longer put down to a poor start.
constexpr int most_rough_steps = 20, most_exact_steps = 30, most_robust_steps = 100;
constexpr int trial_steps = 8;

/// The first excerpt has so many samples, and so many for each row, and grows by the third.
constexpr Index shortest_excerpt = 8192, excerpt_per_row = 256, excerpt_growth = 4;

/// The search ends after so many rounds, or so many in a row that stall.
constexpr int most_search_rounds = 50, most_stalls = 2;

/// A round stalls if its contrast grows by less than the first share, and if of each source whose
/// gain is the second times chance's, it leaves the third in place.
constexpr double least_progress = 0.1, clear_gain = 3, at_rest = 0.99;

/// Lags have no directions to search among, so their information counts this many times a gain.
constexpr double lags_advantage = 10;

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
        const double chance = chance_gain * size * d_second.spacing / part.samples();
        double best = 0;
        Eigen::ArrayXd gains;
        for (int round = 0, stalls = 0; round < most_search_rounds && stalls < most_stalls;
             ++round) {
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
            const bool moving = (gains.abs() > clear_gain * chance && stayed < at_rest).any();
            stalls =
                moving || found > best + least_progress * std::min(best, size) ? 0 : stalls + 1;
            best = std::max(best, found);
        }
        diagonalize_lags(gains.abs() < chance);
        return (gains.abs() + lags_advantage * distinctness(d_sources).array() < chance).count() <
               2;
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
        constexpr double tolerance = 1e-2; // it is only a start
        constexpr int most_sweeps = 10;
        const matrix<W> turn =
            joint_diagonalize<W>(picked.lagged, { solver::jacobi, {}, {}, tolerance, most_sweeps })
                .diagonalizer;
        apply(identity + product<W>(picks.adjoint(), product(turn, picks) - picks));
    }

    /// Takes Newton steps, on `part` and then on all the samples. Returns whether the equations
    /// agree. If they do not, and `use` is exact, it may stop early.
    bool polish(const excerpt<T>& part, score_use use)
    {
        const bool robust = use == score_use::robust;
        d_scores.start(part, d_result.diagonalizer, d_sources, use);
        d_pace.setOnes(part.rows().rows(), part.rows().rows());
        if (!part.is_whole() && take_steps(part, robust, rough_step, most_rough_steps) > hopeless &&
            !robust)
            return false;
        const double enough = part.rows().size() < few_values ? finest_step : fine_step;
        const excerpt<T> whole(part.rows(), part.rows().cols());
        return take_steps(whole, robust, enough, robust ? most_robust_steps : most_exact_steps) <
               agreeing;
    }

    const diagonalization<W>& result() const { return d_result; }

private:
    /// Steps until a step is smaller than `enough`, in squared standard errors. Returns the misfit.
    double take_steps(const excerpt<T>& part, bool robust, double enough, int most_rounds)
    {
        matrix<W> previous = matrix<W>::Zero(d_pace.rows(), d_pace.rows());
        double misfit = 0;
        d_result.converged = false;
        for (int round = 0; round < most_rounds && !d_result.converged; ++round) {
            const estimating_equations<W> equations(d_sources, measure(part), part.samples(),
                                                    robust);
            const matrix<W> step = equations.step();
            d_result.converged = equations.significance(step) < enough;
            misfit = equations.misfit();
            if (!robust && round >= trial_steps && misfit > hopeless)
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
        // A pace may halve in one step, but grows by a third at most, since overshooting costs
        // more.
        constexpr double least_ratio = -1, most_ratio = 0.25, slowest = 0.05, fastest = 4;
        for (Index i = 0; i < step.rows(); ++i)
            for (Index j = 0; j < i; ++j) {
                const double before = std::norm(previous(i, j)) + std::norm(previous(j, i));
                const double along = std::real(step(i, j) * conjugate(previous(i, j)) +
                                               step(j, i) * conjugate(previous(j, i)));
                const double ratio = std::clamp(along / (before + 1e-300), least_ratio, most_ratio);
                d_pace(i, j) = d_pace(j, i) =
                    std::clamp(d_pace(i, j) / (1 - ratio), slowest, fastest);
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
    excerpt<T> part(whitened, std::max(shortest_excerpt, excerpt_per_row * size));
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
        part = excerpt<T>(whitened, excerpt_growth * part.samples());
    if (const auto turn = escape_from_saddles<T>(joined, refined.result().diagonalizer))
        refined.apply(*turn);

    // Real recordings often hold more sources than channels, or noise in every channel. Steps that
    // trust the model then chase its flaws, and the broad shapes of the sources are a safer guide.
    const matrix<W> searched = refined.result().diagonalizer;
    if (!refined.polish(part, score_use::exact)) {
        refined.apply(product(searched, inverse(refined.result().diagonalizer)));
        refined.polish(part, score_use::robust);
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
