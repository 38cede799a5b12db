#include "separation/tracking/leak_equations.h"

#include "kernels/panel_products.h"
#include "kernels/spectral_products.h"
#include "separation/tracking/small_inverse.h"

#include <volk/volk.h>

namespace gr::sparsefusion {
namespace {

/// Where every envelope is steady, the limiter says far more than the spectra. These cost most, and
/// are then measured on at most so many samples in the middle of a block.
constexpr Eigen::Index steady_spectra_length = 256;

/// A block's weight in an output's averaged spectrum.
constexpr float newest_shape = 0.12F;

/// No bin of a spectrum is trusted below this share of its mean (-25 dB), where the taper leaks.
constexpr float deepest_bin = 0.003F;

/// A bin counts by half where an output is this far above its noise (13 dB). Bins of noise alone
/// would mislead, since the weights make the outputs' noises correlated.
constexpr double occupied_bin = 20;

/// Added to the variance of the limiter's own part, which trusts no envelope beyond about -20 dB.
constexpr double steadiest_envelope = 0.0005;

/// That part is wider in band than the output, so it has about twice the independent samples.
constexpr double limiter_widening = 2;

/// Singular equations are raised to this contrast.
constexpr double least_contrast = 0.02;

/// Chance and unequal noise give like Gaussians a contrast of up to the first. A pair below it is
/// unresolved until it has passed the second. Contrasts are averaged over the third, in samples.
constexpr double lost_contrast = 0.15, regained_contrast = 0.22, contrast_memory = 8192;

/// The product of a pair's two leaks in one step, beyond which the equations are not linear.
constexpr double longest_leak_step = 0.1;

} // namespace

void leak_equations::pair_record::add(double latest, Index length)
{
    samples = std::min(samples + length, contrast_memory);
    contrast += std::min(length / samples, 1.0) * (std::min(latest, 1.0) - contrast);
    resolved = contrast > (resolved ? lost_contrast : regained_contrast);
}

leak_equations::leak_equations() : d_transform(bins, bins)
{
    static_assert(kernels::panel<T> == bins);
    for (Index t = 0; t < bins; ++t)
        for (Index f = 0; f < bins; ++f)
            d_transform(t, f) =
                std::polar(std::sin(M_PI * (t + 0.5) / bins) * std::sqrt(2.0 / bins),
                           -2 * M_PI * double(t * f) / bins);
}

void leak_equations::measure_spectra(const separated_block& block)
{
    const Index count = block.count();
    Index length = std::min(block.length(), steady_spectra_length);
    for (Index i = 0; i < count; ++i)
        if (!block.signal(i).has_steady_envelope())
            length = block.length();
    const Index frames = length / bins, first = (block.length() - length) / 2;
    d_frames.resize(count, frames * bins);
    d_conjugates.resize(count, frames * bins);
    d_spectra.resize(count);
    const float share = d_shapes.empty() ? 1 : newest_shape;
    d_shapes.resize(count, spectrum::Zero());
    for (Index i = 0; i < count; ++i) {
        kernels::panel_products<T>(block.outputs().row(i).data() + first, frames, bins,
                                   d_transform.data(), bins, &d_frames(i, 0), bins);
        volk_32fc_conjugate_32fc(&d_conjugates(i, 0), &d_frames(i, 0), d_frames.cols());
        d_spectra[i] = cross(i, i).real() + 1e-20F;
        d_shapes[i] += share * (d_spectra[i] / d_spectra[i].mean() - d_shapes[i]);
    }
}

leak_equations::cross_spectrum leak_equations::cross(Index i, Index j) const
{
    const Index frames = d_frames.cols() / bins;
    cross_spectrum sums;
    kernels::spectral_products(&d_frames(i, 0), &d_conjugates(j, 0), frames, bins, sums.data());
    return sums * (1 / float(frames));
}

// The terms are scaled so that the gradient's variance is `own` over the block's length.
leak_equations::equation leak_equations::equation_for(const separated_block& block, Index i,
                                                      Index j, const spectrum& band,
                                                      const cross_spectrum& between) const
{
    spectrum score = band / (d_shapes[i] + deepest_bin);
    score *= band.mean() / (score * d_spectra[i]).sum();

    // The part of φ(y) that is uncorrelated with y answers a leak by E φ′ less φ's linear gain.
    const double power = block.power(i);
    const double gain = std::real(block.limited_on_output(i, i)) / power;
    const double answer = block.limiter(i).slope - gain;
    const double variance = std::max(block.limiter(i).power / power - gain * gain, 0.0);
    const double correlation_time =
        std::min(d_shapes[i].square().mean(), d_shapes[j].square().mean());
    const double trust =
        limiter_widening * answer / (variance + steadiest_envelope) / correlation_time / power;
    const W limited = block.limited_on_output(i, j) - gain * block.output_covariance()(i, j);
    return { W((score * between).sum()) + trust * limited,
             (score * d_spectra[j]).sum() + trust * answer * block.power(j) };
}

void leak_equations::solve_within_span(const separated_block& block, const column_filter& filter)
{
    measure_spectra(block);
    const Index count = block.count();

    const column<double> noise_gains = filter.weights().rowwise().squaredNorm();
    // Only a share √-κ of an output can give it a kurtosis κ < 0, which shows a white source too.
    double noise_by_envelope = INFINITY;
    for (Index i = 0; i < count; ++i) {
        const double clear = std::sqrt(std::clamp(-block.signal(i).kurtosis, 0.0, 1.0));
        noise_by_envelope =
            std::min(noise_by_envelope, (1 - clear) * block.power(i) / noise_gains[i]);
    }
    // With no residual to show the noise, the emptiest bin of any output does.
    if (count == filter.columns().rows()) {
        d_noise = INFINITY;
        for (Index i = 0; i < count; ++i)
            d_noise = std::min(d_noise, d_shapes[i].minCoeff() * block.power(i) / noise_gains[i]);
    }
    const double noise = std::exchange(d_noise, std::min(d_noise, noise_by_envelope));
    const auto occupied = [&](Index i) -> spectrum {
        const float level = occupied_bin * noise * noise_gains[i] / block.power(i);
        return d_shapes[i].square() / (d_shapes[i].square() + level * level + 1e-20F) + 1e-20F;
    };

    const matrix<double> per_sample =
        block.length() * noise_gains.asDiagonal() * filter.variances();
    for (Index i = 0; i < count; ++i)
        for (Index j = 0; j < i; ++j) {
            spectrum band = occupied(i).max(occupied(j));
            band *= float(d_frames.cols()) / float(block.length()) / band.maxCoeff();
            const cross_spectrum between = cross(i, j);
            const equation first = equation_for(block, i, j, band, between);
            const equation second = equation_for(block, j, i, band, between.conjugate());
            const double shared = band.mean();
            const double raised =
                std::max(shared * std::sqrt((1 + least_contrast) / (first.own * second.own)), 1.0);
            d_pairs[i][j].add(first.own * second.own / (shared * shared) - 1, block.length());
            const double a = raised * first.own + 1 / per_sample(i, j);
            const double b = raised * second.own + 1 / per_sample(j, i);
            const double determinant = a * b - shared * shared;
            const W into_i = (b * first.gradient - shared * conj(second.gradient)) / determinant;
            const W into_j = (a * second.gradient - shared * conj(first.gradient)) / determinant;
            const double step =
                std::sqrt(longest_leak_step /
                          std::max(std::sqrt(std::norm(into_i * into_j)), longest_leak_step));
            d_errors.leaks(i, j) = step * into_i;
            d_errors.leaks(j, i) = step * into_j;
            d_errors.variances(i, j) *= b / determinant / per_sample(i, j);
            d_errors.variances(j, i) *= a / determinant / per_sample(j, i);
        }
}

void leak_equations::solve_outside_span(const separated_block& block, const column_filter& filter)
{
    const double error = (block.noise() + 1e-20) / block.length();
    d_loaded = block.output_covariance();
    d_loaded.diagonal() += error * filter.variances().diagonal().cwiseInverse();
    d_errors.variances.diagonal() = error * d_loaded.diagonal().real().cwiseInverse();
    invert_definite(d_loaded);
    d_errors.outside = block.residual_on_outputs().lazyProduct(d_loaded);
}

// Every output changes with the columns, so the spectra are averaged afresh.
void leak_equations::add_output()
{
    d_shapes.clear();
    d_pairs.emplace_back(d_pairs.size());
}

void leak_equations::remove_output(Index i)
{
    d_shapes.clear();
    for (auto later = d_pairs.erase(d_pairs.begin() + i); later != d_pairs.end(); ++later)
        later->erase(later->begin() + i);
}

bool leak_equations::is_resolved(Index i) const
{
    for (Index j = 0; j < Index(d_pairs.size()); ++j)
        if (j != i && !d_pairs[std::max(i, j)][std::min(i, j)].resolved)
            return false;
    return true;
}

const column_errors& leak_equations::solve(const separated_block& block,
                                           const column_filter& filter)
{
    const Index count = block.count(), channels = filter.columns().rows();
    d_errors.leaks.setZero(count, count);
    d_errors.outside.setZero(channels, count);
    d_errors.variances = filter.variances();
    d_noise = block.noise();

    if (count > 1)
        solve_within_span(block, filter);
    if (count < channels)
        solve_outside_span(block, filter);
    else // there is no outside, but there will be when a source stops
        d_errors.variances.diagonal() = d_errors.variances.colwise().minCoeff().transpose().eval();
    return d_errors;
}

} // namespace gr::sparsefusion
