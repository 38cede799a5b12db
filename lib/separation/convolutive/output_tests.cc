#include "separation/convolutive/output_tests.h"

#include "separation/convolutive/source_image.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// Standard errors by which held-out samples must differ from Gaussian noise.
constexpr double significance = 4;
/// An estimated correlation time may make a block's observations seem so many times more.
constexpr double observations_slack = 1.5;
/// Lags over which an output's correlation time is summed.
constexpr Index correlation_lags = 64;

} // namespace

output_tests::output_tests(const delay_stack& stack, Index block)
    : d_whole(stack.first(), block, block, stack.count() / block),
      d_fitted(stack.first(), block - block / 4, block, stack.count() / block),
      d_held_out(stack.first() + block - block / 4, block / 4, block, stack.count() / block),
      d_total_powers(column<double>::Zero(d_held_out.blocks()))
{
    for (Index i = 0; i < stack.channels(); ++i)
        d_total_powers +=
            stack.white().powers()[i] * d_whole.moments_of(stack.white().rows.row(i)).second;
    d_total_powers /= d_total_powers.mean();
}

double output_tests::observations_per_block(const column<sample>& output) const
{
    return d_held_out.block_length() /
           correlation_time_of(autocorrelation_sums(output, correlation_lags));
}

// With n independent observations in all and k in a block, the kurtosis of Gaussian noise within
// blocks is 2k / (k + 1) ± 2/√n. Over all blocks it is 2, which suits narrow signals better.
bool output_tests::has_steady_envelope(const column<sample>& output) const
{
    const double k = observations_per_block(output);
    const auto moments = d_held_out.moments_of(output);
    const column<double> weights = moments.steady_weights();
    const double busy_blocks = 1 / weights.squaredNorm();
    const double scatter = significance * 2 / std::sqrt(k * busy_blocks);
    return moments.kurtosis() < 2 * k / (k + 1) - scatter ||
           std::exp(2 * d_held_out(output)) < 2 - scatter;
}

// Bartlett's (1937) test of equal variances.
bool output_tests::is_uneven(const column<sample>& output, const column<double>& against) const
{
    const double k = observations_per_block(output), freedom = d_held_out.blocks() / 2.0;
    const column<double> powers = d_held_out.moments_of(output).second.cwiseQuotient(against);
    const double statistic = -k * (powers.array() / powers.mean()).log().sum();
    return statistic > observations_slack * freedom + significance * std::sqrt(freedom);
}

bool output_tests::is_uneven(const column<sample>& output) const
{
    return is_uneven(output, column<double>::Ones(d_held_out.blocks()));
}

// Pauses that all the channels share tell nothing apart.
bool output_tests::has_pauses(const column<sample>& output) const
{
    return is_uneven(output) && is_uneven(output, d_total_powers);
}

trait output_tests::trait_of(const column<sample>& output) const
{
    if (has_steady_envelope(output))
        return trait::envelope;
    return has_pauses(output) ? trait::pauses : trait::none;
}

double output_tests::held_out_cost(const column<sample>& output) const
{
    return is_uneven(output) ? d_held_out.moments_of(output).likelihood_cost() : d_held_out(output);
}

// A block that is quiet in all the channels is less of a pause.
column<double> output_tests::pause_depths(const column<sample>& output) const
{
    return d_whole.moments_of(output).inverse_powers().cwiseProduct(d_total_powers.cwiseMin(1));
}

// The likelihood weights a block by its inverse power. But a signal's own dips would then shape
// the filter too, so only blocks at least half as deep as the deepest, in decibels, count.
column<double> output_tests::pause_weights(const column<sample>& output) const
{
    const column<double> depths = pause_depths(output);
    return (depths.array() - std::sqrt(std::max(depths.maxCoeff(), 1.0))).max(0);
}

} // namespace gr::sparsefusion::convolutive
