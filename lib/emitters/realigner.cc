#include "emitters/realigner.h"

#include "kernels/inner_products.h"
#include "separation/alignment/alignment.h"
#include "separation/alignment/interpolation.h"
#include "separation/alignment/lag_vote.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::events {
namespace {

/// One channel may be early by the longest lag, and another late by it.
constexpr int64_t longest_hold = 2 * longest_lag + 2 * interpolation_reach;

/// An interpolator reads this far ahead.
constexpr int look_ahead = interpolation_reach - longest_delay;

/// A look costs about as much as a quiet block. It is repeated after so many blocks, or sooner in a
/// stretch that is louder by this power ratio, which noise alone never is.
constexpr int blocks_between_looks = 24;
constexpr double louder = 1.15;

/// A skew counts from this many samples, and this many of its standard errors.
constexpr double least_skew = 0.25, skew_deviations = 5;

/// find_delays costs some ten looks, so after it has been asked, this many skews are let pass.
constexpr int skews_between_fits = 15;

} // namespace

realigner::realigner(int channels, int64_t longest_block)
    : d_history(samples_for_lags + longest_hold + look_ahead),
      d_line(channels, d_history + std::max(longest_block, d_history) * 2), d_delays(channels)
{
    restart();
}

void realigner::restart()
{
    d_origin = -longest_hold - look_ahead;
    d_line.leftCols(-d_origin).setZero();
    d_block = {};
    d_has_started = false;
    d_tested_to = d_blocks_to_wait = d_skews_to_ignore = 0;
}

void realigner::append(const sample* const* input, size_t count)
{
    const auto length = static_cast<int64_t>(count);
    if (d_block.end + length - d_origin > d_line.cols()) {
        const int64_t first = d_block.begin - d_history;
        for (Eigen::Index channel = 0; channel < d_line.rows(); ++channel)
            std::copy_n(&d_line(channel, first - d_origin), d_block.end - first,
                        &d_line(channel, 0));
        d_origin = first;
    }
    for (Eigen::Index channel = 0; channel < d_line.rows(); ++channel)
        std::copy_n(input[channel], count, &d_line(channel, d_block.end - d_origin));
    d_block.end += length;
}

int64_t realigner::pass_on(spectrogram& past)
{
    if (const auto stretch = stretch_to_test())
        look_at(*stretch);
    const auto begun = std::llround(*std::max_element(d_delays.begin(), d_delays.end()));
    const int64_t left_out = d_has_started ? 0 : d_block.within({ 0, begun }).length();
    d_block.begin += left_out;
    d_has_started |= d_block.length() > 0;
    if (is_in_step())
        past.append(kernels::rows_of(d_line.rightCols(d_line.cols() - (d_block.begin - d_origin))),
                    d_block.length());
    else
        past.append(kernels::rows_of(delayed(d_block)), d_block.length());
    d_block.begin = d_block.end;
    return left_out;
}

bool realigner::is_in_step() const { return !any_delay(d_delays); }

matrix<sample> realigner::delayed(const span& when) const
{
    matrix<sample> rows(d_line.rows(), when.length());
    for (Eigen::Index channel = 0; channel < rows.rows(); ++channel) {
        const double whole = std::floor(d_delays[channel]);
        advance(&d_line(channel, when.begin - d_origin - static_cast<int64_t>(whole)),
                whole - d_delays[channel], rows.row(channel).data(), when.length());
    }
    return rows;
}

/// The loudest of those that end in this block, if a look is due.
std::optional<span> realigner::stretch_to_test()
{
    --d_blocks_to_wait;
    if (d_block.end < std::max(fewest_samples_for_lags,
                               d_tested_to + std::min(d_tested_to, samples_for_lags / 2)))
        return std::nullopt;
    span loudest;
    double most = 0;
    for (int64_t end = d_block.end; end > d_block.begin; end -= samples_for_lags) {
        const span stretch{ std::max<int64_t>(end - samples_for_lags, 0), end };
        const sample* first_channel = &d_line(0, stretch.begin - d_origin);
        std::complex<double> energy;
        kernels::gram<sample>(&first_channel, 1, stretch.length(), &energy);
        const double power = energy.real() / stretch.length();
        if (loudest.length() == 0 || (stretch.length() == samples_for_lags && power > most)) {
            loudest = stretch;
            most = power;
        }
    }
    const bool was_short = d_tested_to < samples_for_lags;
    if (loudest.length() == 0 ||
        !(was_short || d_blocks_to_wait < 0 || most > louder * d_tested_power))
        return std::nullopt;
    d_tested_to = d_block.end;
    d_tested_power = most;
    d_blocks_to_wait = blocks_between_looks;
    return loudest;
}

void realigner::look_at(const span& stretch)
{
    const std::vector<lag_estimate> found = vote_on_lags(delayed(stretch));
    std::vector<double> lags(found.size());
    std::transform(found.begin(), found.end(), lags.begin(),
                   [](const auto& each) { return each.lost; });
    const bool has_slipped = any_delay(lags);
    if (has_slipped) { // the channels now have all of the stretch in common, so the slope is finer
        add_lags(lags);
        const std::vector<lag_estimate> rest = vote_on_lags(delayed(stretch));
        for (size_t channel = 0; channel < lags.size(); ++channel)
            lags[channel] = lags[channel] != 0 ? std::round(rest[channel].skew) : 0;
        add_lags(lags);
    }
    const auto is_skewed = [](const lag_estimate& each) {
        return std::abs(each.skew) > std::max(least_skew, skew_deviations * each.skew_error);
    };
    if (has_slipped ||
        (std::any_of(found.begin(), found.end(), is_skewed) && d_skews_to_ignore-- == 0)) {
        const std::vector<double> fitted = find_delays<sample>(delayed(stretch));
        if (has_slipped || bears_out(found, fitted))
            add_lags(fitted);
        d_skews_to_ignore = skews_between_fits;
    }
}

/// Lags that the line cannot hold are left as they are.
void realigner::add_lags(const std::vector<double>& lags)
{
    const auto count = static_cast<Eigen::Index>(lags.size());
    Eigen::ArrayXd delays =
        Eigen::ArrayXd::Map(d_delays.data(), count) - Eigen::ArrayXd::Map(lags.data(), count);
    const bool has_fractions = (delays != delays.round()).any();
    delays += (has_fractions ? look_ahead : 0) - std::floor(delays.minCoeff());
    if (delays.maxCoeff() <= longest_hold)
        d_delays.assign(delays.begin(), delays.end());
}

} // namespace gr::sparsefusion::events
