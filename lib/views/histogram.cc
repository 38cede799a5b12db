#include "views/histogram.h"

#include <Eigen/Core>

namespace gr::sparsefusion::views {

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
    const size_t last = d_axis.bins - 1, first = features.size();
    features.resize(first + d_axis.bins + 1);
    for (size_t i = 0; i <= last; ++i)
        features[first + i] =
            d_weights[i > 0 ? i - 1 : 0] + 2 * d_weights[i] + d_weights[std::min(i + 1, last)];
    features.back() = 4 * d_nothing;
    auto shares = Eigen::ArrayXd::Map(&features[first], features.size() - first);
    shares = shares.max(0);
    if (const double total = shares.sum(); total > 0) {
        shares = (shares * (scale * scale / total)).sqrt();
    } else {
        shares = 0;
        features.back() = scale;
    }
}

} // namespace gr::sparsefusion::views
