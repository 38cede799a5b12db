#include "separation/tracking/close_carriers.h"

#include "linalg/decompositions.h"
#include "separation/estimation/motion.h"
#include "separation/rows.h"
#include "separation/tracking/white_floor.h"

namespace gr::sparsefusion {
namespace {

/// A component with this squared correlation at line_lag is mostly a carrier.
constexpr double mostly_carrier = 0.5;

/// Carriers that beat fewer times than this in a window correlate by more than -22 dB.
constexpr double fewest_beats = 4;

/// Spectra whose centres differ by less than this, in radians per sample, have one centre: four
/// standard errors for a voice in a window of the default length.
constexpr double same_centre = 0.02;

/// A window's sources must lie this much within the span of the remembered ones.
constexpr double same_span = 0.97;

/// A leak between the modulations below this (-17 dB) is far less than a follower would leave,
/// which cannot tell such carriers apart.
constexpr double tolerable_leak = 0.02;

/// In so many samples, neither fading nor a beat turns the carriers' sum by more than 0.4 radians.
constexpr Eigen::Index carrier_block = 256;

/// The modulation along the carriers, against that of as many voices. Above this, which is midway
/// to a voice on each two, it is fading.
constexpr double one_voice_excess = 1.5;

/// The standard errors by which the blocks must lie below that (a one-sided t-test at 2%).
constexpr double voices_significance = 2;

/// The share of that evidence that outlasts a window, for a memory as long as the history.
constexpr double evidence_kept = 0.75;

/// Whether carriers that turn by this against each other are close, in a window of this length.
bool is_close(std::complex<double> turn, Eigen::Index length)
{
    return std::abs(std::arg(turn)) * length < 2 * M_PI * fewest_beats * line_lag;
}

bool have_one_centre(const component_traits& a, const component_traits& b)
{
    return std::abs(std::arg(a.signal.autocorrelation[0] / b.signal.autocorrelation[0])) <
           same_centre;
}

bool modulations_move(const components<std::complex<double>>& modulations)
{
    return modulations.ghosts > 0 || modulations.leak > tolerable_leak;
}

/// The mean phase by which a carrier and the lines close to it turn in line_lag samples.
struct carrier_group {
    std::complex<double> turn;
    int lines = 0; ///< none, unless a source is mostly a carrier
};

/// Of the groups around the carriers among the sources `found`, the largest.
carrier_group largest_group(const components<std::complex<double>>& found,
                            const matrix_view<std::complex<float>>& window)
{
    std::vector<component_traits> sources;
    std::copy_if(found.kinds.begin(), found.kinds.end(), std::back_inserter(sources),
                 std::mem_fn(&component_traits::is_source));
    // The estimator measures lines only among several.
    if (sources.size() == 1 && found.ghosts > 0) {
        const matrix<std::complex<double>> lagged =
            lagged_covariance<std::complex<float>>(window, line_lag);
        sources[0].line = congruence<std::complex<double>>(found.unmixing.topRows(1), lagged)(0, 0);
    }
    carrier_group largest;
    for (const component_traits& carrier : sources) {
        carrier_group group;
        // The phase at one long lag is ambiguous, and means little for a spectrum of several lines.
        for (const component_traits& other : sources)
            if (std::norm(carrier.line) > mostly_carrier && std::norm(other.line) > audible_line &&
                is_close(other.line / carrier.line, window.cols()) &&
                have_one_centre(other, carrier))
                group = { group.turn + other.line, group.lines + 1 };
        if (group.lines > largest.lines)
            largest = { group.turn / std::abs(group.turn), group.lines };
    }
    return largest;
}

/// Carriers that hardly beat in a window make one component, and leave in another the sidebands of
/// both voices, which lie evenly about them and have the kurtosis of speech. A voice on tune
/// looks the same, but has its own carrier in the mean.
bool holds_bare_sidebands(const components<std::complex<double>>& found)
{
    for (const component_traits& carrier : found.kinds)
        for (const component_traits& other : found.kinds)
            if (&other != &carrier && other.is_source && std::norm(carrier.line) > mostly_carrier &&
                !other.has_carrier && other.signal.kurtosis > 0 && have_one_centre(other, carrier))
                return true;
    return false;
}

} // namespace

void close_carrier_solver::forget()
{
    d_history.clear();
    d_modulations.reset();
    d_evidence = d_evidence_variance = 0;
}

// One voice that fades has each syllable come from another direction, as several voices would. But
// its modulation always points the way its carrier does, while of n voices at one level each has
// only 1 / n of its power along their summed carriers. Covariances at a lag of one leave out the
// noise.
bool close_carrier_solver::modulations_are_apart(const matrix<W>& unmixing,
                                                 const matrix_view<T>& window,
                                                 const matrix_view<T>& notched)
{
    const matrix<W> lines = congruence(unmixing, lagged_covariance<T>(window, line_lag));
    std::vector<Eigen::Index> close;
    for (Eigen::Index i = 0; i < lines.rows(); ++i)
        if (std::real(lines(i, i) * conj(d_turn)) > mostly_carrier)
            close.push_back(i);
    if (close.size() < 2)
        return false;
    const matrix<W> voices = unmixing(close, Eigen::indexing::all);
    const Eigen::Index blocks = std::max<Eigen::Index>(notched.cols() / carrier_block, 1);
    const auto voices_in = [&](const matrix_view<T>& rows, Eigen::Index block) {
        return congruence(voices, lagged_covariance<T>(time_block<T>(rows, block, blocks), 1));
    };
    d_evidence *= evidence_kept;
    d_evidence_variance *= evidence_kept * evidence_kept;
    for (Eigen::Index b = 0; b < blocks; ++b) {
        const matrix<W> carriers = voices_in(window, b);
        const column<double> levels = carriers.diagonal().cwiseAbs().array() + 1e-30;
        const column<double> scales = levels.cwiseInverse();
        // A block counts as much as its weakest carrier.
        const matrix<W> terms = levels.minCoeff() * scales.asDiagonal() *
                                carriers.conjugate().cwiseProduct(voices_in(notched, b)) *
                                scales.asDiagonal();
        const double evidence = one_voice_excess * terms.trace().real() - terms.sum().real();
        d_evidence += evidence;
        d_evidence_variance += evidence * evidence;
    }
    return d_evidence > voices_significance * std::sqrt(d_evidence_variance);
}

bool close_carrier_solver::improve(const matrix_view<T>& window, estimator<T>& estimate,
                                   components<W>& found)
{
    // A carrier may pass for another's ghost, above all while it is bare, or be one with it.
    const Eigen::Index expected = d_modulations ? d_modulations->sources() : 2;
    const bool may_hide =
        (found.ghosts > 0 && found.sources() < expected) || holds_bare_sidebands(found);
    const carrier_group group =
        window.cols() < 2 * line_lag ? carrier_group() : largest_group(found, window);
    if (group.lines < (may_hide ? 1 : 2)) {
        forget();
        return false;
    }
    d_turn = group.turn;
    const Eigen::Index most = std::max(may_hide ? expected : 0, found.sources());
    const auto has_all = [&](const components<W>& modulations) {
        return modulations.sources() >= std::max<Eigen::Index>(found.sources(), 2) &&
               modulations.sources() <= most;
    };
    const matrix<T> notched = without_lines<T>(window, column<W>::Constant(window.rows(), d_turn));
    const auto solve_with_history = [&] {
        const matrix_view<T> rows = d_history.add(notched);
        moments<T> measured;
        measured.measure(rows);
        components<W> solved = estimate(rows, measured);
        solve_above_white_floor(rows, measured, estimate, solved);
        return solved;
    };
    const bool had_history = !d_history.empty();
    components<W> modulations = solve_with_history();
    if (had_history && (modulations.sources() > most || modulations_move(modulations))) {
        d_history.clear();
        modulations = solve_with_history();
    }
    if (modulations_move(modulations)) { // one carrier that fades
        found.leak = std::max({ found.leak, modulations.leak, modulations.ghosts });
        forget();
    } else if (has_all(modulations)) {
        d_modulations = std::move(modulations);
    }
    if (group.lines > 1) // until the modulations show otherwise, they pass for one that fades
        found.leak = std::max(found.leak, tolerable_leak);
    if (!d_modulations || !has_all(*d_modulations))
        return false;
    const Eigen::Index count = d_modulations->sources();

    // Minimum-variance rows would cancel one carrier with the other, so these force zeros.
    const matrix<W> columns = d_modulations->mixing.leftCols(count);
    const matrix<W> rows = d_modulations->unmixing.topRows(count);
    const matrix<W> unmixing = solve(product(rows, columns), rows);
    const matrix<W> heard = product(unmixing, found.axes.colouring);
    if (!(product(columns, heard).squaredNorm() >
          same_span * found.axes.colouring.leftCols(count).squaredNorm()))
        return false;

    const column<double> levels = heard.rowwise().norm();
    if (!modulations_are_apart(levels.cwiseInverse().asDiagonal() * unmixing, window, notched))
        return false;
    const bool on_tune = is_close(d_turn, window.cols());
    found.mixing = columns * levels.asDiagonal();
    found.unmixing = levels.cwiseInverse().asDiagonal() * unmixing;
    matrix<T> outputs(count, window.cols());
    apply_matrix<T>(found.unmixing, window, outputs);
    found.kinds.clear();
    for (const auto output : outputs.rowwise())
        found.kinds.push_back(
            { true, on_tune, false, true, signature_of(output.data(), output.size()) });
    found.leak = found.ghosts = 0;
    found.overloaded = false;
    return true;
}

} // namespace gr::sparsefusion
