#pragma once

#include "separation/alignment/lags.h"

// Finds the whole samples by which receivers have lost sync, among any number of sources.
//
// Two channels' cross spectrum is whitened (the phase transform; Knapp and Carter 1976) and cut
// into subbands, so that each mostly holds one source. A subband's phases add up at the true lag,
// whatever that source's direction, and the subbands then vote.
namespace gr::sparsefusion {

/// The samples that finding the longest lag takes. Fewer find a quarter of their number.
constexpr Eigen::Index samples_for_lags = 4 * longest_lag;
constexpr Eigen::Index fewest_samples_for_lags = 2048;

/// By how many samples a channel lags the first live one.
struct lag_estimate {
    /// Whole samples, and 0 unless the vote is clear. It cannot see a lag of under some 30 samples,
    /// or the inverse of the signals' bandwidth.
    double lost = 0;
    /// What is left, by the slope of the phases. Two sources that overlap give a slope too, so in
    /// a channel that lost nothing this is only a reason to ask find_delays.
    double skew = 0;
    double skew_error = HUGE_VAL; ///< one standard deviation
};

/// Looks at the last samples of `channels`, a power of two of them.
std::vector<lag_estimate> vote_on_lags(const matrix_view<std::complex<float>>& channels);

/// A crowded band can mislead the vote, and find_delays, but seldom both alike. So a fit counts
/// only if it takes away most of the vote's χ².
bool bears_out(const std::vector<lag_estimate>& vote, const std::vector<double>& fitted);

} // namespace gr::sparsefusion
