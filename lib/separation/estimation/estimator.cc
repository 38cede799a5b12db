#include "separation/estimation/estimator.h"

#include "linalg/decompositions.h"
#include "separation/estimation/coherence.h"
#include "separation/estimation/echoes.h"
#include "separation/estimation/enumeration.h"
#include "separation/estimation/likelihood/likelihood.h"
#include "separation/estimation/model_tests.h"
#include "separation/estimation/offsets.h"
#include "separation/estimation/pauses.h"
#include "separation/estimation/subspace.h"

namespace gr::sparsefusion {
namespace {

/// A gain nearer to 1 than this changes a leak by under -66 dB, and is not worth a pass.
constexpr double negligible_gain = 5e-4;

/// Among more rows than this, one cumulant matrix per row may be too faint a guide.
constexpr Eigen::Index many_rows = 16;

template <class W>
signal_subspace<W> subspace_for(const principal_axes<W>& axes, const enumeration& count,
                                const scene_knowledge& known)
{
    if (known.sources > 0)
        return { axes, count.axes, count.axes, known.noise_power / std::norm(axes.units[0]) };
    if (count.ghosts == 0)
        return signal_subspace<W>::around(axes, count.axes, known.least_sources);
    // Solving for ghosts would split their sources.
    return { axes, std::max(count.axes, std::min(known.least_sources, axes.rank)), count.axes,
             axes.powers[axes.rank - 1] };
}

template <class W>
void drop_unless_finite(components<W>& found)
{
    if (found.unmixing.allFinite() && found.mixing.allFinite())
        return;
    found = components<W>::none(found.axes);
    found.converged = false;
}

} // namespace

/// One stretch on its way from whitened axes to sources.
template <class T>
class estimator<T>::problem
{
public:
    using Index = Eigen::Index;

    problem(estimator& owner, whitened_channels<T>& whitened, const scene_knowledge& known)
        : d_owner(owner), d_settings(owner.d_settings), d_white(whitened),
          d_counting(known.sources == 0), d_moving(known.moving),
          d_testing(d_counting || known.is_tentative),
          d_least(std::max(known.sources, known.least_sources)),
          d_count(d_counting ? enumerate_sources(whitened, known.moving)
                             : enumeration{ std::min(known.sources, whitened.axes.rank), {} }),
          d_subspace(subspace_for(whitened.axes, d_count, known)),
          d_rows(whitened.rows.data(), d_subspace.size(), whitened.rows.cols(),
                 Eigen::OuterStride<>(whitened.rows.outerStride()))
    {
        d_found.axes = std::move(whitened.axes);
        d_found.noise = d_count.noise;
        d_found.ghosts = d_count.ghosts;
        for (Index i = 0; i < d_rows.rows(); ++i)
            if (d_subspace.gains()[i] > 1 + negligible_gain)
                d_rows.row(i) *= static_cast<float>(d_subspace.gains()[i]);
    }

    components<W> solve()
    {
        const Index size = d_subspace.size();
        Index strong = d_count.ghosts > 0 ? d_count.axes : size;
        matrix<W> diagonalizer = matrix<W>::Zero(size, size);
        diagonalizer.topLeftCorner(strong, strong) = diagonalize(0, strong);
        diagonalizer.bottomRightCorner(size - strong, size - strong) =
            diagonalize(strong, size - strong);
        d_subspace.solve(diagonalizer, d_settings.zero_forcing, d_found);
        if (d_counting && d_found.unmixing.allFinite())
            strong = join_echoes(strong);
        drop_unless_finite(d_found);

        const bool sharpening = d_settings.refine == refinement::pauses && size > 1;
        const bool has_mean = is_complex<T> && !d_white.centre.isZero(0);
        if (d_found.size() == 0 || !(d_counting || sharpening || has_mean))
            return std::move(d_found);
        read_outputs();
        if (d_counting)
            classify(strong);
        const matrix<W> reading = d_found.unmixing;
        const bool sharpened = sharpening && sharpen(strong);
        if constexpr (is_complex<T>)
            if (d_testing)
                test_model(d_rows, reading.topRows(strong), sharpened, d_found);
        assign_mean<T>(d_white.centre, d_rows, d_found);
        drop_unless_finite(d_found);
        return std::move(d_found);
    }

private:
    matrix<W> diagonalize(Index first, Index count)
    {
        const matrix_view<T> rows = d_rows.middleRows(first, count);
        source_condition<T>& condition = d_owner.d_condition;
        const auto by_likelihood = [&] {
            const column<W> powers = d_subspace.gains().segment(first, count).cwiseAbs2();
            return likelihood::demix<T>(rows, powers.asDiagonal(), d_settings.threads);
        };
        const bool long_enough = rows.cols() >= likelihood::fewest_samples;
        diagonalization<W> result;
        if (d_settings.groups && count > 1) {
            const auto blocks =
                condition.demix_groups(rows, *d_settings.groups, d_settings.diagonalizer);
            d_found.group_sizes = blocks.block_sizes;
            result = blocks;
        } else if (d_settings.refine == refinement::likelihood && count > 1 && long_enough) {
            result = by_likelihood();
        } else {
            result = condition.demix(rows, d_settings.diagonalizer, d_moving);
            if (!result.converged && count > many_rows && long_enough && first == 0 &&
                d_settings.condition == method::automatic && d_settings.refine != refinement::none)
                result = by_likelihood();
        }
        d_found.iterations += result.iterations;
        d_found.converged &= result.converged || first > 0; // ghosts have no answer to converge to
        return result.diagonalizer;
    }

    /// On the first `count` axes. There are none if no echoes show.
    matrix<W> beams_among_echoes(Index count) const
    {
        if constexpr (is_complex<T>)
            if (d_count.axes > std::max<Index>(d_least, 1) &&
                holds_echoes(d_rows.topRows(d_count.axes))) {
                const column<double>& powers = d_found.axes.powers;
                const column<double> noise =
                    d_subspace.gains().head(count).cwiseAbs2().cwiseQuotient(powers.head(count));
                return source_beams(d_rows.topRows(count), noise * powers[d_found.axes.rank - 1],
                                    output_weights().topLeftCorner(count, count));
            }
        return {};
    }

    /// Where components are echoes of others, seeks the sources again among beams that gather their
    /// paths. Returns how many components are no echoes. They come first.
    Index join_echoes(Index strong)
    {
        const matrix<W> beams = beams_among_echoes(strong);
        const Index count = std::max(beams.rows(), d_least), size = d_subspace.size();
        if (beams.rows() == 0 || count >= strong)
            return strong;
        // The beams' span, and then the rest by its power, which is too small a term to turn them.
        constexpr double tie_break = 1e-9;
        matrix<W> span = product<W>(beams.adjoint(), beams),
                  basis = matrix<W>::Identity(size, size);
        span.diagonal() += tie_break * d_found.axes.powers.head(strong).normalized();
        basis.topLeftCorner(strong, strong) = hermitian_eigen(span).vectors.adjoint();
        matrix<T> gathered(count, d_rows.cols());
        apply_matrix<T>(basis.topRows(count), d_rows, gathered);
        const auto solved = d_owner.d_condition.demix(gathered, d_settings.diagonalizer, d_moving);
        d_found.converged = solved.converged;
        basis.topRows(count) = product<W>(solved.diagonalizer, basis.topRows(count));
        d_subspace.solve(basis, d_settings.zero_forcing, d_found, size - count);
        return count;
    }

    /// From the axes to the components.
    matrix<W> output_weights() const
    {
        return product<W>(d_found.unmixing, d_found.axes.colouring.leftCols(d_rows.rows()) *
                                                d_subspace.gains().cwiseInverse().asDiagonal());
    }

    /// Replaces the axes by the components, in the same memory so that more stays in cache.
    void read_outputs()
    {
        const matrix<W> weights = output_weights();
        d_owner.d_work.for_each(d_rows.cols(), [&](Index start, Index length, auto& scratch) {
            auto outputs = scratch(d_rows.rows(), length);
            apply_matrix<T>(weights, d_rows.middleCols(start, length), outputs);
            for (Index i = 0; i < d_rows.rows(); ++i)
                std::copy_n(&outputs(i, 0), length, &d_rows(i, start));
        });
        for (Index i = 0; i < d_rows.rows(); ++i) {
            d_signatures.push_back(signature_of(&d_rows(i, 0), d_rows.cols()));
            d_found.kinds[i].signal = d_signatures[i];
        }
    }

    void classify(Index strong)
    {
        const principal_axes<W>& axes = d_found.axes;
        for (Index i = 0; i < d_rows.rows(); ++i)
            d_found.kinds[i].is_source =
                i < strong &&
                is_source<W>(d_found.unmixing.row(i), d_signatures[i], axes, d_count.noise);
        if (strong == axes.rank && holds_gaussian_source(d_found))
            for (auto& kind : d_found.kinds)
                kind.is_source = true;
        d_found.incoherent = d_count.axes == axes.rank && are_incoherent<T>(d_found, d_rows);
    }

    bool sharpen(Index strong)
    {
        Index count = std::min(d_least, strong);
        while (count < strong && d_found.kinds[count].is_source)
            ++count;
        const auto sharper = sharpen_at_pauses<T>(d_rows.topRows(count), d_signatures);
        if (!sharper)
            return false;
        const auto& [correction, groups] = *sharper;
        for (Index i = 0; i < count; ++i)
            d_found.kinds[i].pause_group = groups[i];
        d_found.unmixing.topRows(count) = product<W>(correction, d_found.unmixing.topRows(count));
        d_found.mixing.leftCols(count) =
            product<W>(d_found.mixing.leftCols(count), inverse(correction));
        return true;
    }

    estimator& d_owner;
    const estimator_settings& d_settings;
    const whitened_channels<T>& d_white;
    const bool d_counting, d_moving, d_testing;
    const Index d_least;
    const enumeration d_count;
    const signal_subspace<W> d_subspace;
    typename scratch_rows<T>::map d_rows; ///< the axes, and then the components
    components<W> d_found;
    std::vector<signature> d_signatures;
};

template <class T>
estimator<T>::estimator(const estimator_settings& settings)
    : d_settings(settings),
      d_condition(settings.condition, settings.lags, settings.blocks, settings.threads),
      d_work(settings.threads)
{
}

template <class T>
components<wide<T>> estimator<T>::operator()(const matrix_view<T>& channels,
                                             const scene_knowledge& known)
{
    moments<T> measured;
    if (channels.cols() < 2 || !measured.measure(channels))
        return (*this)(matrix<T>::Zero(channels.rows(), 2), known);
    measured.recentre(column<W>::Zero(channels.rows()));
    return (*this)(channels, measured, known);
}

template <class T>
components<wide<T>> estimator<T>::operator()(const matrix_view<T>& channels,
                                             const moments<T>& measured,
                                             const scene_knowledge& known)
{
    const Eigen::Index size = channels.rows();
    const Eigen::Index searched = known.sources > 0 ? std::min(known.sources, size) : size;
    // Channels that have one noise power have one unit.
    const double level = std::sqrt(measured.covariance.diagonal().real().maxCoeff()) + 1e-15;
    const column<double> units = column<double>::Constant(known.noise_power > 0 ? size : 0, level);
    return (*this)(whiten<T>(channels, measured, searched, d_white, units), known);
}

template <class T>
components<wide<T>> estimator<T>::operator()(whitened_channels<T> whitened,
                                             const scene_knowledge& known)
{
    return problem(*this, whitened, known).solve();
}

template <class T>
source_matrices<wide<T>> estimator<T>::matrices_of(const matrix_view<T>& channels,
                                                   const moments<T>& measured)
{
    const auto whitened = whiten<T>(channels, measured, channels.rows(), d_white);
    const Eigen::Index rank = whitened.axes.rank;
    source_matrices<W> result{ measured.covariance, {}, 0, channels.cols() };
    if (rank == 0)
        return result;
    const matrix<W> colouring = whitened.axes.colouring.leftCols(rank);
    result.sources = enumerate_sources(whitened).axes;
    result.covariance = product<W>(colouring, colouring.adjoint());
    for (const matrix<W>& white : d_condition.matrices(whitened.rows.topRows(rank)))
        result.matrices.push_back(congruence(colouring, white));
    return result;
}

template <class T>
components<wide<T>> estimator<T>::operator()(const source_matrices<W>& given,
                                             Eigen::Index least_sources) const
{
    components<W> found;
    found.axes = principal_axes<W>(given.covariance);
    const Eigen::Index count = std::clamp<Eigen::Index>(given.sources, 0, found.axes.rank);
    const auto subspace = signal_subspace<W>::around(found.axes, count, least_sources);
    matrix<W> diagonalizer = matrix<W>::Identity(subspace.size(), subspace.size());
    if (subspace.size() > 1) {
        const matrix<W> whitening =
            subspace.gains().asDiagonal() * found.axes.whitening.topRows(subspace.size());
        matrix_set<T> whitened;
        for (const matrix<W>& raw : given.matrices)
            whitened.push_back(congruence(whitening, raw));
        diagonalizer = d_condition.demix_matrices(whitened, d_settings.diagonalizer).diagonalizer;
    }
    subspace.solve(diagonalizer, d_settings.zero_forcing, found);
    drop_unless_finite(found);
    for (Eigen::Index i = count; i < found.size(); ++i)
        found.kinds[i].is_source = false;
    return found;
}

template class estimator<float>;
template class estimator<std::complex<float>>;

} // namespace gr::sparsefusion
