#include "separation/tracking/close_carriers.h"

#include "linalg/decompositions.h"
#include "separation/estimation/motion.h"

namespace gr::sparsefusion {
namespace {

/// A component with this squared correlation at line_lag is mostly a carrier.
constexpr double mostly_carrier = 0.5;

/// Carriers that beat fewer times than this in a window correlate by more than -22 dB.
constexpr double fewest_beats = 4;

/// A window's sources must lie this much within the span of the remembered ones.
constexpr double same_span = 0.97;

/// A leak between the modulations below this (-17 dB) is far less than a follower would leave,
/// which cannot tell such carriers apart.
constexpr double tolerable_leak = 0.02;

bool modulations_move(const components<std::complex<double>>& modulations)
{
    return modulations.ghosts > 0 || modulations.leak > tolerable_leak;
}

/// The phase by which two close carriers turn in line_lag samples, if there are any.
std::optional<std::complex<double>> close_carriers(const std::vector<component_traits>& kinds,
                                                   Eigen::Index length)
{
    const auto is_carrier = [](const component_traits& kind) {
        return kind.is_source && std::norm(kind.line) > mostly_carrier;
    };
    for (auto a = kinds.begin(); a != kinds.end(); ++a)
        for (auto b = kinds.begin(); b != a; ++b)
            if (is_carrier(*a) && is_carrier(*b) &&
                std::abs(std::arg(a->line / b->line)) * length < 2 * M_PI * fewest_beats * line_lag)
                return std::polar(1.0, std::arg(a->line + b->line));
    return std::nullopt;
}

} // namespace

void close_carrier_solver::forget()
{
    d_history.clear();
    d_modulations.reset();
}

bool close_carrier_solver::improve(const matrix_view<T>& window, estimator<T>& estimate,
                                   components<W>& found)
{
    Eigen::Index count = found.sources();
    const auto turn = close_carriers(found.kinds, window.cols());
    // While one voice is silent, its bare carrier may pass for the other's ghost.
    const bool one_is_hidden =
        !turn && d_modulations && found.ghosts > 0 && count > 0 && count < d_modulations->sources();
    if (!(turn || one_is_hidden) || window.cols() < 2 * line_lag) {
        forget();
        return false;
    }
    d_turn = turn.value_or(d_turn);
    count = one_is_hidden ? d_modulations->sources() : count;
    const matrix<T> notched = without_lines<T>(window, column<W>::Constant(window.rows(), d_turn));
    const auto solve_with_history = [&] {
        const matrix_view<T> rows = d_history.add(notched);
        moments<T> measured;
        measured.measure(rows);
        return estimate(rows, measured);
    };
    const bool had_history = !d_history.empty();
    components<W> modulations = solve_with_history();
    if (had_history && (modulations.sources() > count || modulations_move(modulations))) {
        d_history.clear();
        modulations = solve_with_history();
    }
    if (modulations_move(modulations)) { // one carrier that fades
        found.leak = std::max({ found.leak, modulations.leak, modulations.ghosts });
        forget();
    } else if (modulations.sources() == count) {
        d_modulations = std::move(modulations);
    }
    if (!d_modulations || d_modulations->sources() != count) {
        found.leak =
            std::max(found.leak, tolerable_leak); // until then, they pass for one that fades
        return false;
    }

    // Minimum-variance rows would cancel one carrier with the other, so these force zeros.
    const matrix<W> columns = d_modulations->mixing.leftCols(count);
    const matrix<W> rows = d_modulations->unmixing.topRows(count);
    const matrix<W> unmixing = solve(product(rows, columns), rows);
    const matrix<W> heard = product(unmixing, found.axes.colouring);
    if (!(product(columns, heard).squaredNorm() >
          same_span * found.axes.colouring.leftCols(count).squaredNorm()))
        return false;

    const column<double> levels = heard.rowwise().norm();
    const bool on_tune =
        std::abs(std::arg(d_turn)) * window.cols() < 2 * M_PI * fewest_beats * line_lag;
    found.unmixing = levels.cwiseInverse().asDiagonal() * unmixing;
    found.mixing = columns * levels.asDiagonal();
    found.kinds.resize(std::min(count, found.sources()));
    found.kinds.resize(count, component_traits(found.kinds[0]));
    for (component_traits& kind : found.kinds)
        kind = { true, on_tune, false, true, kind.signal, kind.line };
    found.leak = found.ghosts = 0;
    found.overloaded = false;
    return true;
}

} // namespace gr::sparsefusion
