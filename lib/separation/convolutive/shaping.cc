#include "separation/convolutive/shaping.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// The beam's delay is sought this far from the strongest path's, in steps that leave an error
/// under −30 dB. Both are in samples.
constexpr double farthest_shift = 1.5, shift_step = 1.0 / 32;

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

column<wide_sample> shrunk_to_beam(const column<double>& gains, const column<double>& powers,
                                   const multichannel_filter& responses, Index delay,
                                   const whitened_rows& white)
{
    const Index bins = gains.size(), channels = responses.rows();
    matrix<wide_sample> paths(channels, bins);
    for (Index bin = 0; bin < bins; ++bin)
        paths.col(bin) = response_at(responses, double(bin) / bins);

    // On white rows, Wiener's weights are the rows' correlations with the shaped output.
    const column<double> weights = powers.cwiseProduct(gains) / powers.dot(gains.cwiseAbs2());
    column<wide_sample> beam = column<wide_sample>::Zero(channels), heard;
    for (double shift = -farthest_shift; shift <= farthest_shift; shift += shift_step) {
        const column<wide_sample> turns = advance_by(delay + shift, bins);
        const column<wide_sample> tried = paths.lazyProduct(turns.cwiseProduct(weights).eval());
        if (tried.squaredNorm() > beam.squaredNorm()) {
            beam = tried;
            heard = paths.transpose().lazyProduct(beam.conjugate()).cwiseProduct(turns) /
                    beam.squaredNorm();
        }
    }
    if (channels < 2 || heard.size() == 0)
        return gains;

    const matrix<wide_sample> image = product(white.colouring, paths);
    const column<wide_sample> axis = white.colouring.lazyProduct(beam).normalized();
    const double along = image.adjoint().lazyProduct(axis).cwiseAbs2().dot(powers);
    const double across = image.colwise().squaredNorm().dot(powers) - along;
    const double expected = across / along / (channels - 1);
    const double apart = (gains - heard).cwiseAbs2().dot(powers) / gains.cwiseAbs2().dot(powers);
    if (!(expected < apart))
        return gains;
    return heard + expected / apart * (gains - heard);
}

} // namespace gr::sparsefusion::convolutive
