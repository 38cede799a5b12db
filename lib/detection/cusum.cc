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
    const double notable = std::min(start_evidence, gap_evidence);
    for (size_t next = 0; next < count;) {
        // Until it is notable, the test's total is the sum's rise from its lowest point. Noise
        // stays in this loop, in which no branch depends on it.
        double sum = 0, lowest = 0;
        size_t first = next;
        while (next < count && sum - lowest <= notable) {
            sum += evidence_of(next++);
            first = sum > lowest ? first : next;
            lowest = std::min(lowest, sum);
        }
        double total = sum - lowest, most = total;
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
