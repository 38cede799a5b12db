#include "separation/convolutive/shaping.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// The beam's delay is sought this far from the strongest path's, in steps that leave an error
/// under −30 dB. Both are in samples.
constexpr double farthest_shift = 1.5, shift_step = 1.0 / 32;

/// A path under this share of the strongest (−35 dB) is lost in the responses' own errors.
constexpr double faintest_path = 3e-4;

/// e^(j 2π f · samples) in each bin, with f from −½ to ½.
column<wide_sample> advance_by(double samples, Index bins)
{
    const wide_sample step = std::polar(1.0, 2 * M_PI * samples / bins);
    column<wide_sample> turns = column<wide_sample>::Ones(bins);
    for (Index bin = 1; bin <= bins / 2; ++bin) {
        turns[bin] = turns[bin - 1] * step;
        turns[bins - bin] = std::conj(turns[bin]);
    }
    return turns;
}

/// The mean of `gains` and their mirror image about `centre`, in cycles per sample.
column<double> symmetric_about(double centre, const column<double>& gains)
{
    const Index bins = gains.size();
    const double twice = 2 * (centre + 1) * bins, share = twice - std::floor(twice);
    return column<double>::NullaryExpr(bins, [&](Index bin) {
        const Index mirror = Index(twice) + bins - bin;
        return (gains[bin] + (1 - share) * gains[mirror % bins] +
                share * gains[(mirror + 1) % bins]) /
               2;
    });
}

} // namespace

multichannel_filter shaping_filter(const column<wide_sample>& gains, Index delay, Index reach)
{
    const Index span = reach - std::abs(delay), bins = gains.size();
    multichannel_filter filter = multichannel_filter::Zero(1, 2 * reach + 1);
    for (Index lag = -span; lag <= span; ++lag)
        filter(0, reach + delay + lag) = sample(gains.cwiseProduct(advance_by(lag, bins)).mean() *
                                                tukey_window(double(lag) / (span + 1)));
    return filter;
}

column<wide_sample> least_distorting_gains(matrix<wide_sample> paths, const column<double>& powers,
                                           double centre, Index delay)
{
    const Index bins = powers.size();
    const column<double> guess = symmetric_about(centre, paths.colwise().norm());
    const column<double> wanted = powers.cwiseProduct(guess);

    // Once the paths are white, the least-squares weights are their correlations with the guess.
    const auto spread = product<wide_sample>(paths * powers.asDiagonal(), paths.adjoint());
    paths = product(hermitian_power(spread, -0.5, faintest_path), paths);
    column<wide_sample> gains = column<wide_sample>::Ones(bins);
    double best = 0;
    for (double shift = -farthest_shift; shift <= farthest_shift; shift += shift_step) {
        const column<wide_sample> turns = advance_by(delay + shift, bins);
        const column<wide_sample> beam = paths.lazyProduct(turns.cwiseProduct(wanted).eval());
        if (beam.squaredNorm() > best) {
            best = beam.squaredNorm();
            gains = paths.transpose().lazyProduct(beam.conjugate()).cwiseProduct(turns);
        }
    }
    return gains * std::sqrt(powers.sum() / gains.cwiseAbs2().dot(powers));
}

} // namespace gr::sparsefusion::convolutive
