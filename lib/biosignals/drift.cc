#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "support/require.h"
#include "support/row_pointers.h"

#include <gnuradio/sparsefusion/drift.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gr::sparsefusion {
namespace {

using Eigen::Index;

/// The share of a dimension's variance from which its slow part steers a fit. White noise at 100
/// S/s has 2% below 1 Hz, and a train of short pulses up to 15%.
constexpr double steering_share = 0.25;
/// The correlation that shows a common source. Sensors' own noises stay far below it.
constexpr double mixed_correlation = 0.5;
/// The share of the largest variance below which a dimension holds only rounding errors.
constexpr double empty_dimension = 1e-10;
/// Periods of the cutoff in which the filter forgets its start, to e^(-√2 π · 3) = 2 · 10⁻⁶.
constexpr double settling_periods = 3;

/// A recursive filter cannot be vectorized over time, so it takes several channels at once.
constexpr Index lanes = 8;
using lane_values = Eigen::Array<double, lanes, 1>;
using lane_series = Eigen::Array<double, lanes, Eigen::Dynamic>;

/// The bilinear transform of s² / (s² + √2 s + 1), in the first direct form.
class butterworth_high_pass
{
public:
    explicit butterworth_high_pass(double cutoff)
    {
        const double k = std::tan(M_PI * cutoff);
        d_gain = 1 / (1 + M_SQRT2 * k + k * k);
        d_feedback_1 = 2 * (k * k - 1) * d_gain;
        d_feedback_2 = (1 - M_SQRT2 * k + k * k) * d_gain;
    }

    /// In place, as if the first value had been there for ever.
    template <class Series>
    void operator()(Series series) const
    {
        lane_values x1 = series.col(0), x2 = x1, y1 = lane_values::Zero(), y2 = y1;
        for (Index t = 0; t < series.cols(); ++t) {
            const lane_values x = series.col(t);
            const lane_values y =
                d_gain * (x - 2 * x1 + x2) - d_feedback_2 * y2 - d_feedback_1 * y1;
            series.col(t) = y;
            x2 = std::exchange(x1, x);
            y2 = std::exchange(y1, y);
        }
    }

private:
    double d_gain, d_feedback_1, d_feedback_2;
};

/// The stretch is mirrored through its end points, so that a slope goes on and leaves no transient.
template <class T>
void filter_stretch(const recording_view<T>& stretch, double cutoff, Eigen::Block<matrix<T>> fast)
{
    const butterworth_high_pass filter(cutoff);
    const Index length = stretch.cols();
    const auto margin = Index(std::min(double(length - 1), settling_periods / cutoff));
    lane_series series = lane_series::Zero(lanes, length + 2 * margin);
    for (Index first = 0; first < stretch.rows(); first += lanes) {
        const Index count = std::min(lanes, stretch.rows() - first), last = margin + length - 1;
        series.block(0, margin, count, length) =
            stretch.middleRows(first, count).template cast<double>();
        for (Index t = 1; t <= margin; ++t) {
            series.col(margin - t) = 2 * series.col(margin) - series.col(margin + t);
            series.col(last + t) = 2 * series.col(last) - series.col(last - t);
        }
        filter(series.leftCols(series.cols()));
        filter(series.rowwise().reverse());
        fast.middleRows(first, count) = series.block(0, margin, count, length).cast<T>();
    }
}

/// The covariance, up to a factor, of the rows that `part(start, count)` gives block by block.
/// Blocks spread over a long recording tell as much as all of it.
template <class Part>
matrix<double> scatter(Index channels, Index length, const Part& part)
{
    constexpr Index block_length = 512, most_blocks = 128;
    const Index step = std::max(block_length, length / most_blocks);
    Index taken = 0;
    const column<double> origin = part(0, 1); // an offset would swallow the digits
    matrix<double> block(channels, block_length), products(channels, channels);
    matrix<double> result = matrix<double>::Zero(channels, channels);
    column<double> sums(channels), total = column<double>::Zero(channels);
    for (Index start = 0; start < length; start += step) {
        const Index count = std::min(block_length, length - start);
        block.leftCols(count) = part(start, count).colwise() - origin;
        kernels::gram<double>(kernels::rows_of(block), channels, count, products.data(),
                              sums.data());
        result += products;
        total += sums;
        taken += count;
    }
    return result - total.lazyProduct(total.transpose()) / double(taken);
}

/// The diagonal matrix that gives each channel unit variance, or none to a constant one.
matrix<double> standardizer(const matrix<double>& covariance)
{
    const auto scale = [](double variance) { return variance > 0 ? 1 / std::sqrt(variance) : 0.0; };
    return covariance.diagonal().unaryExpr(scale).asDiagonal();
}

/// The slow part's share of the variance in each dimension: the generalized eigenvalues of the slow
/// and the whole covariance, as in slow feature analysis (Wiskott and Sejnowski 2002).
column<double> slow_shares(const matrix<double>& slow, const matrix<double>& fast)
{
    const matrix<double> whole = slow + fast, scales = standardizer(whole);
    const eigensystem<double> axes = hermitian_eigen(congruence(scales, whole));
    const Index rank = (axes.values.array() > empty_dimension * axes.values[0]).count();
    if (rank == 0)
        return {};
    const matrix<double> whitener = axes.values.head(rank).cwiseSqrt().cwiseInverse().asDiagonal() *
                                    axes.vectors.leftCols(rank).transpose();
    return hermitian_eigen(congruence(product(whitener, scales), slow)).values;
}

double largest_correlation(const matrix<double>& covariance)
{
    matrix<double> correlations = congruence(standardizer(covariance), covariance);
    correlations.diagonal().setZero();
    return correlations.cwiseAbs().maxCoeff();
}

} // namespace

template <class T>
drift_split<T> split_drift(const recording_view<T>& channels, const std::vector<Index>& lengths,
                           double cutoff)
{
    const Index count = channels.rows(), length = channels.cols();
    require(cutoff > 0 && cutoff < 0.5, "the cutoff is ", cutoff,
            " cycles per sample, but must lie between 0 and 0.5");
    require(count > 0 && length > 1, "a filter needs a channel of at least 2 samples");
    require(std::all_of(lengths.begin(), lengths.end(), [](Index n) { return n > 0; }) &&
                std::accumulate(lengths.begin(), lengths.end(), Index(0)) == length,
            "the stretches' lengths must be above 0, and add up to the ", length, " samples");

    drift_split<T> split{ matrix<T>(count, length) };
    Index first = 0;
    for (const Index own : lengths) {
        filter_stretch<T>(channels.middleCols(first, own), cutoff,
                          split.fast.block(0, first, count, own));
        first += own;
    }
    const auto fast_part = [&](Index start, Index n) {
        return split.fast.middleCols(start, n).template cast<double>();
    };
    const auto slow_part = [&](Index start, Index n) {
        return channels.middleCols(start, n).template cast<double>() - fast_part(start, n);
    };
    const matrix<double> fast = scatter(count, length, fast_part);
    require(fast.allFinite(), "the channels hold NaN or infinity");
    const column<double> shares = slow_shares(scatter(count, length, slow_part), fast);
    split.rank = shares.size();
    split.slow_dimensions = (shares.array() > steering_share).count();
    // Steps from sample to sample, since what the filter leaves of a slow source is mixed too.
    const auto steps = [&](Index start, Index n) {
        return fast_part(start + 1, n) - fast_part(start, n);
    };
    split.fast_part_is_mixed =
        largest_correlation(scatter(count, length - 1, steps)) > mixed_correlation;
    return split;
}

template drift_split<float> split_drift(const recording_view<float>&, const std::vector<Index>&,
                                        double);
template drift_split<double> split_drift(const recording_view<double>&, const std::vector<Index>&,
                                         double);

} // namespace gr::sparsefusion
