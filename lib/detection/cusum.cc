#include "detection/cusum.h"

namespace gr::sparsefusion::events {

std::vector<cusum_test::run> cusum_test::runs_in(const float* ratios, size_t count) const
{
    // One value's evidence is bounded, so that the sum keeps its precision.
    constexpr float largest_ratio = 1e6;
    const double gain = observations * snr / (1 + snr), cost = observations * std::log1p(snr);
    const auto evidence_of = [&](size_t i) {
        return gain * std::min(ratios[i], largest_ratio) - cost;
    };

    std::vector<run> runs;
    for (size_t first = 0, next = 0; first < count; first = next) {
        double total = evidence_of(next++), most = total;
        size_t end = next;
        while (next < count && total > 0 && total > most - gap_evidence) {
            total += evidence_of(next++);
            end = total > most ? next : end;
            most = std::max(most, total);
        }
        if (most > start_evidence)
            runs.push_back({ { static_cast<int64_t>(first), static_cast<int64_t>(end) }, most });
    }
    return runs;
}

double gamma_quantile(double observations, double deviations)
{
    const double variance = 1 / (9 * observations);
    const double root = std::max(1 - variance + deviations * std::sqrt(variance), 0.0);
    return root * root * root;
}

} // namespace gr::sparsefusion::events
