#include "separation/stream/aligned_windows.h"

#include "separation/alignment/alignment.h"
#include "separation/alignment/interpolation.h"
#include "separation/alignment/lags.h"
#include "separation/stream/repair.h"

namespace gr::sparsefusion {
namespace {

// Looking for delays costs as much as solving ten windows. So it happens a few times in a row at
// most, and seldom in a scene that never settles.
constexpr double most_credit = 4;
// Under fading every window differs from the last, which is then no sign of a new delay.
constexpr double fading_price = 3;
constexpr double credit_per_window = 1.0 / 128, credit_per_stream = 1.0 / 4;
constexpr Eigen::Index most_samples_to_align = 1 << 16;

constexpr Eigen::Index interpolator_half = interpolation_reach - longest_delay;

} // namespace

template <class T>
aligned_windows<T>::aligned_windows(Index channels, Index window, bool align)
    : window_buffer<T>(channels, window, align ? interpolation_reach : 0),
      d_aligns(align && channels <= most_channels_to_align), d_delays(channels), d_lags(channels),
      d_credit(most_credit)
{
}

template <class T>
Eigen::Index aligned_windows<T>::reach_ahead() const
{
    const double latest = std::max(*std::max_element(d_delays.begin(), d_delays.end()), 0.0);
    return any_delay(d_delays) ? Index(std::ceil(latest)) + interpolator_half : 0;
}

template <class T>
Eigen::Index aligned_windows<T>::reach_back() const
{
    const double earliest = std::min(*std::min_element(d_delays.begin(), d_delays.end()), 0.0);
    return any_delay(d_delays) ? Index(std::ceil(-earliest)) + interpolator_half : 0;
}

template <class T>
typename window_buffer<T>::map aligned_windows<T>::in_step()
{
    const auto raw = this->samples();
    return any_delay(d_delays) ? d_aligned(raw.rows(), raw.cols()) : raw;
}

/// Beyond a stream's ends, each channel is taken to stay at its end value.
template <class T>
void aligned_windows<T>::pad_ends()
{
    auto rows = this->with_margins();
    const Index first = this->margin() - this->samples_before();
    const Index end = this->margin() + this->length() + this->samples_after();
    const Index missing = this->is_complete() ? reach_ahead() - this->samples_after() : 0;
    for (Index i = 0; i < rows.rows(); ++i) {
        std::fill_n(rows.row(i).data(), first, T(rows(i, first)));
        std::fill_n(rows.row(i).data() + end, missing, T(rows(i, end - 1)));
    }
}

template <class T>
bool aligned_windows<T>::align_and_measure(bool look_back)
{
    auto raw = this->samples();
    const Index length = this->length();
    d_begin = 0;
    d_end = look_back && !this->starts_a_stream() ? raw.cols() : length;
    if (any_delay(d_delays)) {
        pad_ends();
        auto aligned = in_step();
        for (Index i = 0; i < raw.rows(); ++i)
            sparsefusion::advance(&raw(i, 0), d_delays[i], &aligned(i, 0), length);
        // Near a stream's ends, the interpolator has read samples that never came.
        d_begin = std::max<Index>(reach_back() - this->samples_before(), 0);
        d_end = length - std::max<Index>(reach_ahead() - this->samples_after(), 0);
        if (d_end <= d_begin)
            std::tie(d_begin, d_end) = std::pair(0, length);
    }
    const bool all_are_measured = d_begin == 0 && d_end >= length;
    return d_moments.measure(snapshots()) && all_are_measured;
}

template <class T>
void aligned_windows<T>::measure(bool look_back)
{
    if (!align_and_measure(look_back) && repair_samples<T>(this->with_margins()))
        align_and_measure(look_back);
    d_measured = true;
}

template <class T>
bool aligned_windows<T>::realign(bool fading)
{
    const double price = fading && !d_settling ? fading_price : 1;
    if (!d_aligns || d_credit < price || this->length() < fewest_samples_to_align)
        return false;
    d_credit -= price;
    const bool repaired = repair_samples<T>(this->with_margins());
    const auto raw =
        this->samples().leftCols(std::min(this->length(), most_samples_to_align)).eval();

    // Only radios lose blocks of samples. Leads that share a converter cannot.
    std::vector<Index> lags = d_lags;
    const bool slipped = is_complex<T> && improve_lags<T>(raw, lags, longest_delay);
    const Index first = -std::min<Index>(*std::min_element(lags.begin(), lags.end()), 0);
    const Index end = raw.cols() - std::max<Index>(*std::max_element(lags.begin(), lags.end()), 0);
    matrix<T> overlap(raw.rows(), std::max<Index>(end - first, 0));
    std::vector<double> delays(lags.size());
    for (Index i = 0; i < raw.rows(); ++i) {
        if (overlap.size() > 0)
            overlap.row(i) = raw.row(i).segment(first + lags[i], overlap.cols());
        delays[i] = lags[i] == d_lags[i] ? d_delays[i] - lags[i] : 0;
    }
    d_settling = improve_delays<T>(overlap, delays) || slipped;
    d_lags = lags;
    std::transform(delays.begin(), delays.end(), lags.begin(), d_delays.begin(), std::plus<>());
    this->widen(std::max(reach_ahead(), reach_back()));
    return d_settling || repaired;
}

template <class T>
void aligned_windows<T>::set_delays(const std::vector<double>& delays)
{
    d_delays = delays;
    for (size_t i = 0; i < delays.size(); ++i)
        d_lags[i] = std::abs(delays[i]) > longest_delay ? std::lround(delays[i]) : 0;
    this->widen(std::max(reach_ahead(), reach_back()));
    d_credit = most_credit;
}

template <class T>
matrix_view<T> aligned_windows<T>::output(Index start, Index length)
{
    if (d_measured)
        return in_step().middleCols(start, length);
    auto raw = this->samples();
    if (!any_delay(d_delays) && !may_hold_bad_samples<T>(raw.middleCols(start, length)))
        return raw.middleCols(start, length);
    pad_ends();
    auto piece = d_aligned(raw.rows(), length);
    for (Index i = 0; i < raw.rows(); ++i)
        sparsefusion::advance(&raw(i, start), d_delays[i], &piece(i, 0), length);
    if (may_hold_bad_samples<T>(piece))
        piece = piece.unaryExpr([](T sample) { return is_good_sample(sample) ? sample : T(); });
    return piece;
}

template <class T>
void aligned_windows<T>::advance()
{
    d_credit += credit_per_window + (this->starts_a_stream() ? credit_per_stream : 0);
    d_credit = std::min(d_credit, most_credit);
    d_measured = false;
    window_buffer<T>::advance();
}

template class aligned_windows<float>;
template class aligned_windows<std::complex<float>>;

} // namespace gr::sparsefusion
