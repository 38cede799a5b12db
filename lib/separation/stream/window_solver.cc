#include "separation/stream/window_solver.h"

#include "linalg/decompositions.h"
#include "separation/counting.h"
#include "separation/stream/bursts.h"
#include "separation/stream/coherence.h"
#include "separation/stream/echoes.h"
#include "separation/stream/offsets.h"

namespace gr::sparsefusion {
namespace {

/// One window on its way from whitened axes to sources.
template <class T>
class window_problem
{
public:
    using W = wide<T>;
    using Index = Eigen::Index;

    window_problem(const matrix_view<T>& window, const moments<T>& measured,
                   whitened_channels<T>& whitened, Index least, source_condition<T>& condition)
        : d_window(window), d_measured(measured), d_axes(whitened.axes),
          d_census(take_census(whitened)), d_least(least),
          d_subspace(d_axes, d_census.signal_axes, least), d_condition(condition),
          d_white(whitened.rows.data(), d_subspace.size(), window.cols(),
                  Eigen::OuterStride<>(whitened.rows.outerStride())),
          d_outputs(d_white)
    {
        for (Index i = 0; i < d_white.rows(); ++i)
            if (d_subspace.gains()[i] > 1.0005)
                d_white.row(i) *= static_cast<float>(d_subspace.gains()[i]);
    }

    components<W> solve()
    {
        const Index strong = axes_above_echoes();
        separate(strong);
        classify(strong);
        d_found.incoherent = d_census.signal_axes == d_axes.rank &&
                             are_incoherent<T>(d_measured.covariance, d_found, d_outputs);
        sharpen(strong);
        if (may_have_offsets(d_found, d_measured.mean, d_measured.length))
            for (Index i = 0; i < d_outputs.rows(); ++i)
                d_found.kinds[i].owns_mean =
                    is_carrier((d_found.unmixing.row(i) * d_measured.mean).value(),
                               d_outputs.row(i).data(), d_outputs.cols());
        return std::move(d_found);
    }

private:
    /// Separates the `strong` first axes among themselves, and the rest among themselves.
    void separate(Index strong)
    {
        const Index size = d_subspace.size(), weak = size - strong;
        matrix<W> diagonalizer = matrix<W>::Zero(size, size);
        diagonalizer.topLeftCorner(strong, strong) =
            d_condition.demix(d_white.topRows(strong)).diagonalizer;
        diagonalizer.bottomRightCorner(weak, weak) =
            d_condition.demix(d_white.bottomRows(weak)).diagonalizer;
        d_found = d_subspace.solve(diagonalizer);
        d_found.rest_memory = d_census.noise.memory();

        apply_matrix<T>(d_found.unmixing, d_window, d_outputs, -d_found.unmixing * d_measured.mean);
        d_profiles.clear();
        for (Index i = 0; i < size; ++i) {
            d_profiles.push_back(profile_of(d_outputs.row(i).data(), d_outputs.cols()));
            d_found.kinds[i].memory = d_profiles[i].memory();
        }
    }

    /// Echoes begin at a step down of 9 dB that ends 15 dB below the strongest axis, or else after
    /// as many axes as there are said to be sources.
    Index axes_above_echoes() const
    {
        Index strong = d_subspace.size();
        // Real sensors' sources, such as a heart's three dimensions, may be dependent and wanted.
        if (!is_complex<T>)
            return strong;
        const column<double>& powers = d_axes.powers;
        for (Index cut = d_census.signal_axes - 1; cut >= std::max<Index>(d_least, 1); --cut) {
            if (cut != d_least && powers[cut] > std::min(powers[cut - 1] / 8, powers[0] / 32))
                continue;
            if (!holds_echoes<T>(d_white.topRows(strong)))
                break;
            strong = cut;
        }
        return strong;
    }

    void classify(Index strong)
    {
        for (Index i = 0; i < d_outputs.rows(); ++i)
            d_found.kinds[i].is_source =
                i < strong
                    ? is_source<W>(d_found.unmixing.row(i), d_profiles[i], d_axes, d_census.noise)
                    : is_source_among_echoes(i, strong);
        if (strong == d_axes.rank && !lies_on_the_floor(d_found, d_axes, d_measured.covariance))
            for (auto& kind : d_found.kinds)
                kind.is_source = true;
    }

    /// Echoes are neither white nor confined to one channel, so down here it takes more.
    bool is_source_among_echoes(Index i, Index strong) const
    {
        const profile& signal = d_profiles[i];
        const bool steady_envelope = signal.kurtosis < -0.4;
        // Distortion comes in bursts too, but its spectrum is wide.
        const bool narrow_bursts = signal.kurtosis > 0.4 && signal.memory() > 3;
        if (signal.gaussian || !(steady_envelope || narrow_bursts))
            return false;
        matrix<T> together(strong + 1, d_outputs.cols());
        together << d_outputs.topRows(strong), d_outputs.row(i);
        return envelope_coupling<T>(d_outputs.row(i), d_outputs.topRows(strong)) < 0.3 &&
               !holds_echoes<T>(together);
    }

    void sharpen(Index strong)
    {
        Index count = std::min(d_least, strong);
        while (count < strong && d_found.kinds[count].is_source)
            ++count;
        const auto correction = sharpen_at_pauses<T>(
            d_outputs.topRows(count), { d_profiles.begin(), d_profiles.begin() + count });
        if (!correction)
            return;
        d_found.unmixing.topRows(count) = product<W>(*correction, d_found.unmixing.topRows(count));
        d_found.mixing.leftCols(count) =
            product<W>(d_found.mixing.leftCols(count), inverse(*correction));
    }

    const matrix_view<T>& d_window;
    const moments<T>& d_measured;
    const principal_axes<W>& d_axes;
    const census d_census;
    const Index d_least;
    const signal_subspace<W> d_subspace;
    source_condition<T>& d_condition;
    /// The same memory, so that more stays in cache: the outputs replace the axes.
    typename scratch_rows<T>::map d_white, d_outputs;
    components<W> d_found;
    std::vector<profile> d_profiles;
};

} // namespace

template <class T>
typename window_solver<T>::solution window_solver<T>::solve(const matrix_view<T>& window,
                                                            const moments<T>& measured)
{
    auto whitened = whiten<T>(window, measured, d_white);
    auto found = window_problem<T>(window, measured, whitened, d_least, d_condition).solve();
    return { std::move(whitened.axes), std::move(found) };
}

template class window_solver<float>;
template class window_solver<std::complex<float>>;

} // namespace gr::sparsefusion
