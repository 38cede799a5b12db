#include "separation/batch/input.h"

#include "kernels/gather.h"
#include "support/require.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::batch {

template <class T>
input<T>::input(const recording_view<T>& channels, size_t threads)
    : d_channels(channels), d_offsets(channels.rows()), d_gains(channels.rows()), d_work(threads)
{
    constexpr Index most_looked_at = 31; // enough for a median that spikes do not move
    constexpr double silent = 1e-12;     // such a channel needs a closer look
    const Index count = std::min(most_looked_at, samples());
    std::vector<T> values(count);
    for (Index i = 0; i < channels.rows() && count > 0; ++i) {
        for (Index k = 0; k < count; ++k)
            values[k] = channels(i, (2 * k + 1) * samples() / (2 * count));
        if (!column<T>::Map(values.data(), count).allFinite())
            require_finite();
        // A median is one of the samples, so a constant channel becomes exactly zero.
        std::nth_element(values.begin(), values.begin() + count / 2, values.end(),
                         [](T a, T b) { return std::real(a) < std::real(b); });
        d_offsets[i] = values[count / 2];
        const auto reach_of = [&](const auto& row) {
            return (row.array() - d_offsets[i]).abs().maxCoeff();
        };
        double reach = reach_of(column<T>::Map(values.data(), count));
        if (reach < silent)
            reach = reach_of(channels.row(i));
        constexpr int widest = std::numeric_limits<real_of<T>>::max_exponent - 2;
        d_gains[i] =
            reach > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(reach), -widest, widest)) : 1;
    }
}

template <class T>
void input<T>::read(Index start, matrix_span<T> rows) const
{
    kernels::gather<T>(d_channels.data() + start * d_channels.innerStride(),
                       d_channels.outerStride(), d_channels.innerStride(), d_offsets.data(),
                       d_gains.data(), kernels::rows_of(rows), rows.rows(), rows.cols());
}

template <class T>
void input<T>::require_finite() const
{
    for (Index t = 0; t < samples(); ++t)
        for (Index i = 0; i < channels(); ++i)
            if (const T value = d_channels(i, t); !Eigen::numext::isfinite(value))
                require(false, "the input contains ",
                        Eigen::numext::isnan(value) ? "NaN" : "infinity", " at sample ", t,
                        " of channel ", i, ", but must be finite");
}

template <class T>
typename input<T>::moments input<T>::measure(const matrix<wide<T>>& basis,
                                             const column<wide<T>>& shift)
{
    const Index size = channels();
    const bool turned = basis.size() > 0;
    const auto sums = d_work.sum(
        samples(), size + 1, size, [&](Index start, Index length, auto& scratch, auto& sum) {
            auto rows = scratch(turned ? 2 * size : size, length);
            read(start, rows.topRows(size));
            if (turned)
                apply_matrix<T>(basis, rows.topRows(size), rows.bottomRows(size), shift);
            sum += covariance_and_means<T>(rows.bottomRows(size)) * (double(length) / samples());
        });
    if (!sums.allFinite()) {
        require_finite();
        require(false,
                "the input holds samples so much larger than the rest that their squares overflow");
    }
    const column<wide<T>> mean = sums.row(size);
    return { mean, sums.topRows(size) - mean.lazyProduct(mean.adjoint()) };
}

template <class T>
template <class Out>
void input<T>::project(const matrix<wide<T>>& weights, const column<wide<T>>& shift,
                       matrix_span<Out> out)
{
    constexpr bool direct = std::is_same_v<Out, T>;
    d_work.for_each(samples(), [&](Index start, Index length, auto& scratch) {
        auto rows = scratch(channels() + (direct ? 0 : out.rows()), length);
        read(start, rows.topRows(channels()));
        if constexpr (direct) {
            apply_matrix<T>(weights, rows, out.middleCols(start, length), shift);
        } else {
            apply_matrix<T>(weights, rows.topRows(channels()), rows.bottomRows(out.rows()), shift);
            out.middleCols(start, length) = rows.bottomRows(out.rows()).template cast<Out>();
        }
    });
}

#define INSTANTIATE_PROJECT(T, Out)                                                                \
    template void input<T>::project<Out>(const matrix<wide<T>>&, const column<wide<T>>&,           \
                                         matrix_span<Out>);
#define INSTANTIATE(T)                                                                             \
    template class input<T>;                                                                       \
    INSTANTIATE_PROJECT(T, T)
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
INSTANTIATE_PROJECT(double, float)
INSTANTIATE_PROJECT(std::complex<double>, std::complex<float>)
#undef INSTANTIATE
#undef INSTANTIATE_PROJECT

} // namespace gr::sparsefusion::batch
