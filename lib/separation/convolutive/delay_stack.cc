#include "separation/convolutive/delay_stack.h"

#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "separation/convolutive/triangular_whitening.h"

#include <random>

namespace gr::sparsefusion::convolutive {
namespace {

/// Added to the covariance's diagonal, which is 1: above the rounding of its sums (−57 dB).
constexpr double stack_loading = 2e-6;

/// With no noise, an equalizer would build its output from a signal's faintest skirts, which the
/// statistics barely resolve. So the rows get a floor of seeded noise, which real noise nearly
/// always exceeds.
whitened_rows with_noise_floor(whitened_rows white)
{
    const column<double> powers = white.powers();
    constexpr double of_strongest = 3e-5, of_weakest = 5e-4; // −45 dB and −33 dB
    const double floor = std::min(of_strongest * powers.maxCoeff(), of_weakest * powers.minCoeff());
    std::minstd_rand random; // with a fixed seed, so that results repeat
    for (Index i = 0; i < white.rows.rows(); ++i) {
        const auto width = float(std::sqrt(1.5 * floor / powers[i]));
        const auto draw = [&] { return width * (float(random()) * 0x1p-30F - 1); };
        for (sample& value : white.rows.row(i))
            value += sample{ draw(), draw() };
    }
    return white;
}

Index slot_of(Index delay) { return delay > 0 ? 2 * delay - 1 : -2 * delay; }

} // namespace

delay_stack::delay_stack(const matrix_view<sample>& channels, Index first, Index count, Index reach,
                         Index longest_reach)
    : d_white(with_noise_floor(whitened_rows(channels).live())), d_first(first), d_count(count),
      d_reach(reach), d_blocks(d_white.rows, longest_reach)
{
    const triangular_whitening triangle(stack_covariance());
    d_factor = triangle.factor.cast<sample>();
    d_inverse_factor = triangle.inverse.cast<sample>();
}

// A Toeplitz matrix of correlations is wrong at the window's ends by more than a weak source's
// power beside a jammer. So each block is the one before it on its diagonal, with the product that
// enters the sum added and the one that leaves it taken off.
matrix<wide_sample> delay_stack::stack_covariance() const
{
    const Index rows = channels(), size = size_for(d_reach), end = d_first + d_count;
    const matrix<sample>& white = d_white.rows;
    std::vector<const sample*> delayed(size);
    for (Index k = 0; k < size; ++k)
        delayed[k] = &white(k % rows, d_first + d_reach - k / rows);
    matrix<wide_sample> earliest(rows, size), result(size, size);
    kernels::inner_products<sample>(delayed.data(), rows, delayed.data(), size, d_count,
                                    earliest.data());

    const auto product_at = [&](Index i, Index j, Index time, Index lag) {
        return wide_sample(white(i, time)) * std::conj(wide_sample(white(j, time - lag)));
    };
    for (Index k = 0; k < size; ++k)
        for (Index i = 0, j = k % rows, lag = k / rows; i < rows; ++i) {
            wide_sample sum = earliest(i, k);
            for (Index delay = -d_reach; delay + lag <= d_reach; ++delay) {
                if (delay > -d_reach)
                    sum +=
                        product_at(i, j, d_first - delay, lag) - product_at(i, j, end - delay, lag);
                const Index a = slot_of(delay) * rows + i, b = slot_of(delay + lag) * rows + j;
                result(a, b) = sum / double(d_count);
                result(b, a) = std::conj(result(a, b));
            }
        }
    result.diagonal().array() += stack_loading;
    return result;
}

column<sample> delay_stack::stacked(const multichannel_filter& filter) const
{
    column<sample> taps(filter.size());
    for (Index k = 0; k < taps.size(); ++k)
        taps[k] = filter(k % channels(), reach_of(filter) + delay_of(k / channels()));
    return taps;
}

multichannel_filter delay_stack::unstacked(const column<sample>& taps) const
{
    multichannel_filter filter(channels(), taps.size() / channels());
    for (Index k = 0; k < taps.size(); ++k)
        filter(k % channels(), reach_of(filter) + delay_of(k / channels())) = taps[k];
    return filter;
}

column<sample> delay_stack::taps_of(const column<sample>& coordinates) const
{
    return row_times(coordinates, d_inverse_factor, coordinates.size());
}

column<sample> delay_stack::coordinates_of(const column<sample>& taps) const
{
    return row_times(taps, d_factor, taps.size());
}

column<sample> delay_stack::gradient_of(const column<sample>& by_taps) const
{
    return conjugate_times(d_inverse_factor, by_taps, by_taps.size());
}

// (1 + c) σ² (R + c σ² I)⁻¹. The loading c bounds the gain where a receiver's filter has removed
// even the noise.
filter_bank delay_stack::inverting_filters(double noise) const
{
    constexpr double loading = 3;
    const Index size = size_for(d_reach);
    const column<double> powers = d_white.powers();
    matrix<wide_sample> loaded = stack_covariance();
    loaded.diagonal() += loading * noise * powers.cwiseInverse().replicate(size / channels(), 1);
    matrix<wide_sample> wanted = matrix<wide_sample>::Zero(size, d_white.mean.size());
    wanted.topRows(channels()) = (1 + loading) * noise * d_white.whitening;
    const matrix<sample> taps = solve(loaded, wanted).conjugate().cast<sample>();
    filter_bank bank;
    for (Index i = 0; i < taps.cols(); ++i)
        bank.push_back(through(d_white.whitening, unstacked(taps.col(i))));
    return bank;
}

filter_bank delay_stack::innovation_filters(Index reach) const
{
    filter_bank bank;
    for (Index k = size_for(reach) - channels(); k < size_for(reach); ++k)
        bank.push_back(unstacked(d_inverse_factor.row(k).head(size_for(reach)).transpose()));
    return bank;
}

} // namespace gr::sparsefusion::convolutive
