#include "emitters/envelopes.h"

#include "detection/bursts.h"
#include "linalg/decompositions.h"
#include "separation/rows.h"

namespace gr::sparsefusion::events {
namespace {

/// A steady envelope reaches this kurtosis with noise and crosstalk 8 dB under it. Filtered PSK,
/// which has 1.2 when it is clean, gains too.
constexpr double most_steady_kurtosis = 1.27;

/// Each round leaves about a quarter of the crosstalk.
constexpr int projection_rounds = 4;

/// The determinant of the sources' correlations. Under this, two have come to be the same one.
constexpr double least_independence = 0.3;

/// Brings each row to unit power, and the steady ones to unit magnitude. Returns their number.
Eigen::Index project(matrix<sample>& sources)
{
    constexpr float softening = 0.01; // as a share of the power, so that 0 stays 0
    Eigen::Index steady = 0;
    for (auto source : sources.rowwise()) {
        const row_array power = source.array().abs2();
        if (kurtosis(power) < most_steady_kurtosis) {
            source.array() *= (power + softening * power.mean()).rsqrt();
            ++steady;
        } else {
            source /= std::sqrt(power.mean());
        }
    }
    return steady;
}

} // namespace

bool fit_to_envelopes(const matrix<sample>& rows, spatial_matrix& mixing)
{
    matrix<sample> sources(rows.rows(), rows.cols());
    apply_matrix<sample>(inverse(mixing), rows, sources);
    Eigen::Index steady = project(sources);
    if (steady == 0)
        return false;
    const spatial_matrix precision = inverse(covariance<sample>(rows));
    for (int round = 0; round < projection_rounds; ++round) {
        apply_matrix<sample>(product(cross_covariance<sample>(sources, rows), precision), rows,
                             sources);
        steady = project(sources);
    }
    const spatial_matrix correlation = covariance<sample>(sources);
    if (!(log_determinant(correlation) > std::log(least_independence)))
        return false;
    mixing = product(cross_covariance<sample>(rows, sources), inverse(correlation));
    return steady == rows.rows();
}

} // namespace gr::sparsefusion::events
