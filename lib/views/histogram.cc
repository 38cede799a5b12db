#include "views/histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion::events {

double axis::position(double value) const
{
    if (!(value > 0))
        return 0;
    return std::min(std::log1p(value / knee) / std::log1p(most / knee), 1.0) * (bins - 1);
}

void histogram::add(double value, double weight)
{
    const double position = d_axis.position(value);
    const size_t below = std::min(static_cast<size_t>(position), d_axis.bins - 2);
    d_weights[below] += weight * (below + 1 - position);
    d_weights[below + 1] += weight * (position - below);
}

void histogram::fade(double kept)
{
    for (double& weight : d_weights) {
        d_nothing += (1 - kept) * weight;
        weight *= kept;
    }
}

void histogram::append_to(std::vector<double>& features, double scale) const
{
    // Weights may be negative where noise was subtracted from them.
    const size_t last = d_axis.bins - 1;
    std::vector<double> shares;
    for (size_t i = 0; i <= last; ++i)
        shares.push_back(std::max(d_weights[i > 0 ? i - 1 : 0] + 2 * d_weights[i] +
                                      d_weights[std::min(i + 1, last)],
                                  0.0));
    shares.push_back(std::max(4 * d_nothing, 0.0));
    if (!(std::accumulate(shares.begin(), shares.end(), 0.0) > 0)) {
        std::fill(shares.begin(), shares.end(), 0.0);
        shares.back() = 1;
    }
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (const double share : shares)
        features.push_back(scale * std::sqrt(share / total));
}

} // namespace gr::sparsefusion::events
