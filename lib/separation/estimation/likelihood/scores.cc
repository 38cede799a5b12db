#include "separation/estimation/likelihood/scores.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "kernels/score_features.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::likelihood {
namespace {

using Eigen::Index;

constexpr Index innovation_order = 4;

/// The floor under the spectrum that innovations are taken from (-17 dB), for the sensors' noise.
constexpr double innovation_floor = 0.02;

/// Filtering raises that noise, so innovations must carry so many times the information.
constexpr double innovations_advantage = 1.5;

/// They are for sources that show little without them: less than this gain, and in robust use less
/// than the second.
constexpr double little_gain = 1, robust_little_gain = 0.05;

/// In samples: the correlation time that so short a filter leaves in its innovations.
constexpr double innovations_correlation_time = 1.5;

/// In lag spacings: the blocks whose power is a feature, and the room for the filters' memory.
/// kernels::score_features takes multiples of 16.
constexpr Index power_block = 32, filter_reach = 16;

/// Ridges on the features' moments, which are about 1: one that rules a feature out, one that only
/// keeps a silent source finite, and, as a share, one that covers the rounding of sums of floats.
constexpr double ruling_ridge = 1e12, least_ridge = 1e-12, rounding_ridge = 3e-6;

/// The two gentlest of kernels::score_features.
constexpr Index tanh_like = 3, cubic_like = 4;

template <class T>
constexpr Index feature_count = kernels::score_feature_count<T>;

/// One source's sums: its features' products with each other, then their slopes.
template <class T>
constexpr Index feature_sum_count = (feature_count<T> + 1) * feature_count<T>;

/// Writes the score of `source`, and adds to its `sums`.
template <class T, class Sums>
void evaluate_score(const T* source, Index length, Index block, float feedback,
                    const float* coefficients, matrix_span<T> features, T* score, Sums sums)
{
    // The coefficients are real, so from here on a complex sample is just two floats.
    constexpr Index count = feature_count<T>, parts = is_complex<T> ? 2 : 1;
    const kernels::row_pointers lanes(reinterpret_cast<const float*>(features.data()), count,
                                      features.outerStride() * parts);
    Eigen::Matrix<double, 1, feature_sum_count<T>> found;
    for (Index t = 0; t < length; t += features.cols()) {
        const Index part = std::min(features.cols(), length - t);
        kernels::score_features<T>(source + t, part, block, feedback, kernels::rows_of(features),
                                   &found[count * count]);
        kernels::gram<float>(lanes, count, part * parts, found.data());
        sums += found;
        auto* out = reinterpret_cast<float*>(score + t);
        kernels::combine<float>(coefficients, lanes, count, &out, 1, part * parts);
    }
}

/// out[t] = Σₖ taps[k] · in[t + k · step]
template <class T>
void filter_row(const T* taps, const T* in, Index step, T* out, Index length)
{
    constexpr Index count = innovation_order + 1;
    kernels::combine<T>(taps, kernels::row_pointers(in, count, step), count, &out, 1, length);
}

/// The means of one source's features. Feature 0 is the signal itself.
struct feature_means {
    template <class Row>
    feature_means(const Row& means, Index count)
    {
        const column<double> own = means.tail(count * (count + 1)).real();
        moments = matrix<double>::Map(own.data(), count, count);
        moments(0, 0) += least_ridge;
        slopes = own.tail(count) - moments.col(0) / moments(0, 0);
    }

    double linear_part(const column<double>& score) const
    {
        return moments.col(0).dot(score) / moments(0, 0);
    }

    /// The coefficients of the best score that has no linear part, out of one feature.
    column<double> smooth_score(Index feature) const
    {
        column<double> ridge = column<double>::Constant(slopes.size(), ruling_ridge);
        ridge[0] = ridge[feature] = 0;
        return fit(ridge);
    }

    /// The same out of all features. A feature's slope is measured with an error that grows with
    /// its sharpness, so it is held back until the samples and the source's gain warrant it.
    column<double> best_score(double samples) const
    {
        constexpr std::array<double, 9> slope_variances{ 0, 300, 3, 0, 0, 3, 10, 0.03, 0 };
        constexpr double caution = 20; // less follows sharp densities sooner, and noise too
        const double information = samples * std::abs(slopes.dot(smooth_score(tanh_like))) + 1;
        return fit(column<double>::Map(slope_variances.data(), slopes.size()) *
                   (caution / information));
    }

    column<double> fit(const column<double>& ridge) const
    {
        matrix<double> regular = moments;
        regular.diagonal().array() =
            regular.diagonal().array() * (1 + rounding_ridge) + ridge.array() + least_ridge;
        column<double> score = solve<double>(regular, slopes);
        score[0] -= linear_part(score);
        return score;
    }

    matrix<double> moments;
    column<double> slopes; ///< of what is left of each feature without its linear part
};

} // namespace

template <class T>
matrix<wide<T>> score_model<T>::filters(const second_order<W>& second) const
{
    matrix<W> taps = second.whitening_filters(innovation_order, innovation_floor);
    for (Index i = 0; i < taps.rows(); ++i)
        if (!d_innovations[i])
            taps.row(i) = column<W>::Unit(taps.cols(), 0);
    return second.filtered_powers(taps).diagonal().cwiseSqrt().cwiseInverse().asDiagonal() * taps;
}

template <class T>
matrix<wide<T>> score_model<T>::means(const excerpt<T>& part, const matrix<W>& basis,
                                      const second_order<W>& second)
{
    // A run reads `reach` samples more than it scores, for the filters to look back on.
    const Index size = basis.rows(), spacing = second.spacing, block = power_block * spacing;
    const Index reach = d_innovations.any() ? filter_reach * spacing : 0;
    const Index samples =
        part.is_whole() ? (part.samples() - reach) / block * block : part.samples();
    const matrix<T> taps = filters(second).template cast<T>(), reversed = taps.conjugate();
    // How many successive samples count as one in a block's power.
    const Eigen::ArrayXd correlation_times =
        spacing *
        d_innovations.select(innovations_correlation_time,
                             1 + 2 * second.autocorrelations().rowwise().squaredNorm().array());

    const auto add_stretch = [&](Index start, Index length, auto& scratch, auto& sum) {
        auto spare = scratch(2 * size + 2 + feature_count<T>, length + 2 * reach);
        auto sources = spare.topLeftCorner(size, length + reach);
        auto scores = spare.block(size, 0, size, length + reach);
        T *innovations = &spare(2 * size, 0), *padded = &spare(2 * size + 1, 0);
        spare.row(2 * size + 1).setZero();
        scores.leftCols(reach).setZero();
        // The features of a short stretch stay in the first-level cache.
        auto features = spare.bottomLeftCorner(
            feature_count<T>, std::min(length, std::max<Index>(block, 4096 / sizeof(T))));

        apply_matrix<T>(basis, part.rows().middleCols(start, length + reach), sources);
        for (Index i = 0; i < size; ++i) {
            const bool filtered = d_innovations[i];
            if (filtered)
                filter_row(&taps(i, 0), &sources(i, reach), -spacing, innovations, length);
            evaluate_score<T>(filtered ? innovations : &sources(i, reach), length, block,
                              (is_complex<T> ? 1 : 2) * std::min(1.0, correlation_times[i] / block),
                              &d_coefficients(i, 0), features,
                              filtered ? padded + reach : &scores(i, reach),
                              sum.row(i).tail(feature_sum_count<T>));
            if (filtered)
                filter_row(&reversed(i, 0), padded, spacing, &scores(i, 0), length + reach);
        }
        sum.leftCols(size) += cross_covariance<T>(scores, sources) * double(length + reach);
    };
    const auto add_run = [&](Index start, Index length, auto& scratch, auto& sum) {
        part.locate(start, length,
                    [&](Index first, Index count) { add_stretch(first, count, scratch, sum); });
    };
    return d_work.sum(samples, size, size + feature_sum_count<T>, add_run) / double(samples);
}

template <class T>
column<double> score_model<T>::refit(const matrix<W>& means, Index samples)
{
    column<double> gains(means.rows());
    for (Index i = 0; i < means.rows(); ++i) {
        const feature_means features(means.row(i), feature_count<T>);
        const column<double> score =
            d_use == score_use::exact
                ? features.best_score(samples)
                : features.smooth_score(d_use == score_use::search ? cubic_like : tanh_like);
        gains[i] = features.slopes.dot(score);
        d_coefficients.row(i) = score.cast<float>();
    }
    return gains;
}

template <class T>
void score_model<T>::start(const excerpt<T>& part, const matrix<W>& basis,
                           const second_order<W>& second, score_use use)
{
    d_use = use;
    d_coefficients.setZero(basis.rows(), feature_count<T>);
    d_innovations.setConstant(basis.rows(), false);
    Eigen::ArrayXd plain = refit(means(part, basis, second), part.samples() / second.spacing);
    if (second.lagged.empty())
        return;

    const matrix<float> plain_coefficients = d_coefficients;
    d_innovations.setConstant(true);
    Eigen::ArrayXd filtered = refit(means(part, basis, second), part.samples() / second.spacing);
    if (use == score_use::search) { // mixtures are too alike to choose one by one
        plain += plain.mean();
        filtered += filtered.mean();
    }
    d_innovations = filtered.min(use == score_use::robust ? robust_little_gain : little_gain) >
                    innovations_advantage * plain;
    for (Index i = 0; i < basis.rows(); ++i)
        if (!d_innovations[i])
            d_coefficients.row(i) = plain_coefficients.row(i);
}

template <class T>
score_statistics<wide<T>> score_model<T>::measure(const excerpt<T>& part, const matrix<W>& basis,
                                                  const second_order<W>& second)
{
    const Index size = basis.rows();
    const matrix<W> found = means(part, basis, second), taps = filters(second);
    const matrix<W> covariance = second.filtered_covariance(taps);
    const matrix<double> powers = second.filtered_powers(taps);

    // Correlation in time raises a mean's variance, but a score forgets faster than its source.
    const matrix<W> own_lags = second.autocorrelations();
    const matrix<W> score_correlations =
        d_innovations.select(0, Eigen::ArrayXd::Ones(size)).matrix().asDiagonal() *
        own_lags.cwiseProduct(own_lags.cwiseAbs());
    const matrix<double> repeats = second.variance_inflation(score_correlations);

    score_statistics<W> measured{ matrix<W>(size, size), column<double>(size),
                                  matrix<double>(size, size) };
    for (Index i = 0; i < size; ++i) {
        const feature_means features(found.row(i), feature_count<T>);
        column<double> score = d_coefficients.row(i).cast<double>();
        // The source has changed since its score was fitted, which leaves a linear part.
        const double linear = features.linear_part(score);
        score[0] -= linear;
        const double gain = measured.gains[i] = features.slopes.dot(score);
        const double variance =
            std::abs(score.dot(features.moments.lazyProduct(score))) + least_ridge;
        const double trust = std::max(0.0, 1 - chance_gain * repeats(i, i) /
                                                   (part.samples() * std::abs(gain) + 1e-9));
        measured.leaks.row(i) = (found.row(i).head(size) - linear * covariance.row(i) -
                                 gain * taps.row(i).squaredNorm() * second.noise.row(i))
                                    .cwiseQuotient(powers.row(i));
        measured.precisions.row(i) =
            powers.row(i).cwiseQuotient(repeats.row(i)) * (trust / variance);
    }
    measured.leaks.diagonal().setZero();
    refit(found, part.samples() / second.spacing);
    return measured;
}

template class score_model<float>;
template class score_model<std::complex<float>>;

} // namespace gr::sparsefusion::likelihood
