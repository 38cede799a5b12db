#include "detection/cusum.h"

namespace gr::sparsefusion::events {

std::vector<cusum_test::run> cusum_test::runs_in(const float* ratios, size_t count) const
{
    // One value's evidence is bounded, so that the sum keeps its precision.
    constexpr float largest_ratio = 1e6;
    const double gain = observations * snr / (1 + snr), cost = observations * std::log1p(snr);

    std::vector<run> runs;
    run best;
    double total = 0;
    for (size_t i = 0; i < count; ++i) {
        total += gain * std::min(ratios[i], largest_ratio) - cost;
        const auto next = static_cast<int64_t>(i + 1);
        const bool rose = total > best.evidence;
        best.place.end = rose ? next : best.place.end;
        best.evidence = std::max(best.evidence, total);
        if (total <= std::max(best.evidence - gap_evidence, 0.0)) {
            if (best.evidence > start_evidence)
                runs.push_back(best);
            best = { { next, next } };
            total = 0;
        }
    }
    if (best.evidence > start_evidence)
        runs.push_back(best);
    return runs;
}

double gamma_quantile(double observations, double deviations)
{
    const double variance = 1 / (9 * observations);
    const double root = std::max(1 - variance + deviations * std::sqrt(variance), 0.0);
    return root * root * root;
}

} // namespace gr::sparsefusion::events
