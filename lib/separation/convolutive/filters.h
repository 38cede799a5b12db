#pragma once

#include <gnuradio/sparsefusion/convolutive.h>

// The algebra of centred multichannel filters.
namespace gr::sparsefusion::convolutive {

using Eigen::Index;
using sample = std::complex<float>;
using wide_sample = std::complex<double>;

/// How many samples a filter looks ahead, which is no fewer than it looks back.
inline Index reach_of(const multichannel_filter& filter) { return filter.cols() / 2; }

/// A Tukey window over `place` from −1 to 1: flat over the middle half, and 0 at the ends.
inline double tukey_window(double place)
{
    return std::pow(std::sin(M_PI * std::min(1 - std::abs(place), 0.5)), 2);
}

/// The same filter with 2 · `reach` + 1 taps: padded with zeros, or cut.
multichannel_filter with_reach(const multichannel_filter& filter, Index reach);

/// `filter`, and then the one-row filter `after` on its output. Both have odd lengths.
multichannel_filter cascade(const multichannel_filter& filter, const multichannel_filter& after);

/// The filter on x that does what `filter` does on `weights` · x.
multichannel_filter through(const matrix<wide_sample>& weights, const multichannel_filter& filter);

/// Each row's gain at `frequency`, in cycles per sample.
column<wide_sample> response_at(const multichannel_filter& filter, double frequency);

/// The same in a column for each of so many bins, evenly around the circle from frequency 0 on.
matrix<wide_sample> binned_response(const multichannel_filter& filter, Index bins);

/// `row`ᵀ · the leading rows and `columns` of a matrix.
column<sample> row_times(const column<sample>& row, const matrix<sample>& right, Index columns);
/// Its adjoint: the conjugate of a matrix's leading `rows` and columns · `values`.
column<sample> conjugate_times(const matrix<sample>& left, const column<sample>& values,
                               Index rows);

/// The bank whose filter i has, as its row k, row i of filter k.
filter_bank transposed(const filter_bank& bank);

} // namespace gr::sparsefusion::convolutive
