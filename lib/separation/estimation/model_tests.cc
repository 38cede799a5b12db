#include "separation/estimation/model_tests.h"

#include "linalg/decompositions.h"
#include "separation/estimation/motion.h"
#include "separation/estimation/split_sources.h"

namespace gr::sparsefusion {
namespace {

/// Whether `outputs`, one per channel, still share a source, as they must if there are more
/// sources than channels. Their powers then rise and fall together, or against each other.
bool share_a_source(const matrix_view<std::complex<float>>& outputs,
                    const std::vector<component_traits>& kinds)
{
    constexpr double least_shared = 0.04; // a cross-kurtosis: a source 7 dB down in both
    constexpr double significance = 4;    // standard errors
    double correlation_time = 1, kurtosis = -1;
    for (const component_traits& kind : kinds) {
        correlation_time = std::max(correlation_time, kind.signal.correlation_time());
        kurtosis = std::max(kurtosis, kind.signal.kurtosis);
    }
    const double error = (1 + kurtosis) * std::sqrt(correlation_time / outputs.cols());
    return cross_kurtosis<std::complex<float>>(outputs).cwiseAbs().maxCoeff() >
           std::max(least_shared, significance * error);
}

/// On-off keying at half duty has a Gaussian's kurtosis, but not its mean magnitude (Geary 1935).
/// Against the rms, that is 0.71 where a Gaussian has 0.89 and a mixture of two keyed signals 0.82.
bool is_keyed(const matrix_view<std::complex<float>>& output, const signature& signal)
{
    constexpr double keyed_ratio = 0.8;
    constexpr double chance = 0.3; // two standard errors, for one observation
    const column<float> powers = output.cwiseAbs2().transpose();
    return powers.cwiseSqrt().mean() / std::sqrt(powers.mean()) <
           keyed_ratio - chance * std::sqrt(signal.correlation_time() / output.cols());
}

} // namespace

void settle_like_gaussians(components<std::complex<double>>& found)
{
    // Principal axes that differ by this ratio (10 dB) are each mostly one source.
    constexpr double distinct_powers = 10;
    // A short stretch cannot prove a kurtosis, but one beyond this still guides the solver.
    constexpr double faint_kurtosis = 0.25;
    // Spectra that differ by this many times their variance part the two by about 13 dB.
    constexpr double spectra_by_chance = 40;
    std::vector<bool> settled(found.size());
    for (Eigen::Index first = 0; first < found.size(); ++first) {
        std::vector<Eigen::Index> group;
        for (Eigen::Index i = first; i < found.size(); ++i) {
            const component_traits& kind = found.kinds[i];
            if (!settled[i] && kind.is_source && kind.signal.gaussian &&
                kind.pause_group == found.kinds[first].pause_group &&
                std::abs(kind.signal.kurtosis) < faint_kurtosis &&
                kind.signal.distance_to(found.kinds[first].signal) <
                    spectra_by_chance * kind.signal.correlation_time() / kind.signal.length)
                group.push_back(i);
        }
        if (group.size() < 2 || group[0] != first)
            continue;
        const matrix<std::complex<double>> columns = found.mixing(Eigen::indexing::all, group);
        const auto [powers, turn] =
            hermitian_eigen(product<std::complex<double>>(columns.adjoint(), columns));
        found.mixing(Eigen::indexing::all, group) = product(columns, turn);
        found.unmixing(group, Eigen::indexing::all) = product<std::complex<double>>(
            turn.adjoint(), found.unmixing(group, Eigen::indexing::all));
        for (const auto member : group)
            settled[member] = true;
        // What lies far below the strongest is more likely its echoes than further sources.
        for (size_t k = 1; k < group.size() && powers[k - 1] < distinct_powers * powers[k]; ++k)
            found.kinds[group[k - 1]].resolved = found.kinds[group[k]].resolved = false;
    }
}

void test_model(const matrix_view<std::complex<float>>& all_outputs,
                const matrix<std::complex<double>>& reading, bool has_pauses,
                components<std::complex<double>>& found)
{
    using T = std::complex<float>;
    using W = std::complex<double>;
    Eigen::Index count = reading.rows();
    while (count > 0 && !found.kinds[count - 1].is_source)
        --count;
    if (count < 2)
        return;
    const matrix_view<T> outputs = all_outputs.topRows(count);
    const column<W> lines = line_correlations<T>(outputs);
    for (Eigen::Index i = 0; i < count; ++i)
        found.kinds[i].line = lines[i];
    const auto separating = [&] {
        return inverse(product<W>(reading.topRows(count), found.mixing.leftCols(count)));
    };
    join_split_sources(outputs, separating(), found);
    found.leak = moving_leak<T>(outputs, separating(), found.kinds);
    found.overloaded = !has_pauses && found.sources() == found.axes.rank && !found.incoherent &&
                       share_a_source(outputs, found.kinds);
    for (Eigen::Index i = 0; i < count; ++i)
        if (signature& signal = found.kinds[i].signal; signal.gaussian)
            signal.gaussian = !is_keyed(outputs.row(i), signal);
    settle_like_gaussians(found);
}

} // namespace gr::sparsefusion
