#include "separation/stream/aligned_windows.h"

#include "separation/alignment/interpolation.h"
#include "separation/stream/repair.h"

namespace gr::sparsefusion {
namespace {

// Looking for delays costs as much as solving ten windows. So it happens a few times in a row at
// most, and seldom in a scene that never settles.
constexpr double most_credit = 4;
constexpr double credit_per_window = 1.0 / 128;
constexpr Eigen::Index most_samples_to_align = 1 << 16;

} // namespace

template <class T>
aligned_windows<T>::aligned_windows(Index channels, Index window, bool align)
    : buffer(channels, window, align ? interpolation_reach : 0),
      d_aligns(align && channels <= most_channels_to_align), d_delays(channels),
      d_credit(most_credit)
{
}

template <class T>
typename scratch_rows<T>::map aligned_windows<T>::in_step()
{
    const auto raw = this->samples();
    return any_delay(d_delays) ? d_aligned(raw.rows(), raw.cols()) : raw;
}

template <class T>
bool aligned_windows<T>::align_and_measure()
{
    auto raw = this->samples();
    d_begin = 0;
    d_end = d_look_back && !d_held.first ? raw.cols() : d_held.length;
    if (any_delay(d_delays)) {
        auto aligned = in_step();
        for (Index i = 0; i < raw.rows(); ++i)
            advance(&raw(i, 0), d_delays[i], &aligned(i, 0), d_held.length);
        // Near a stream's ends, the interpolator has read samples that never came.
        const Index edge = d_held.length > 2 * interpolation_reach ? interpolation_reach : 0;
        d_begin = d_held.first ? edge : 0;
        d_end = d_held.length - std::max<Index>(edge - d_held.samples_after, 0);
    }
    return d_moments.measure(evidence());
}

template <class T>
bool aligned_windows<T>::hold(bool look_back)
{
    d_look_back = look_back;
    d_held = buffer::hold();
    d_credit = std::min(d_credit + credit_per_window + d_held.first / 4.0, most_credit);
    const bool at_an_end = d_held.first || d_held.samples_after < interpolation_reach;
    if ((any_delay(d_delays) && at_an_end) || !align_and_measure()) {
        repair_samples<T>(this->with_margins());
        align_and_measure();
    }
    return d_held.first;
}

template <class T>
bool aligned_windows<T>::realign()
{
    if (!d_aligns || d_credit < 1 || d_held.length < fewest_samples_to_align)
        return false;
    d_credit -= 1;
    const bool repaired = repair_samples<T>(this->with_margins());
    d_settling = improve_delays<T>(
        this->samples().leftCols(std::min(d_held.length, most_samples_to_align)), d_delays);
    if (d_settling || repaired)
        align_and_measure();
    return d_settling;
}

template <class T>
void aligned_windows<T>::forget_delays()
{
    std::fill(d_delays.begin(), d_delays.end(), 0);
    d_credit = most_credit;
}

template class aligned_windows<float>;
template class aligned_windows<std::complex<float>>;

} // namespace gr::sparsefusion
