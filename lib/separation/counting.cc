#include "separation/counting.h"

#include "support/require.h"

namespace gr::sparsefusion {

template <class T>
census take_census(const whitened_channels<T>& whitened)
{
    const auto& axes = whitened.axes;
    std::vector<std::optional<profile>> known(axes.rank);
    const auto profile_at = [&](Eigen::Index axis) {
        if (!known[axis])
            known[axis] = profile_of(whitened.rows.row(axis).data(), whitened.rows.cols());
        return *known[axis];
    };
    Eigen::Index count = axes.rank;
    if (count == 0)
        return {};
    const profile weakest = profile_at(count - 1);
    // A narrow colour shared by real sensors is more likely their sources'.
    const bool has_peer =
        is_complex<T> && count > 1 && !axes.stands_out(axes.whitening.row(count - 2));
    const profile noise =
        has_peer ? noise_profile(weakest, profile_at(count - 2)) : noise_profile(weakest);
    while (count > 0 &&
           !is_source<wide<T>>(axes.whitening.row(count - 1), profile_at(count - 1), axes, noise))
        --count;
    return { count, noise };
}

template <class T>
size_t count_sources(const matrix_view<T>& channels)
{
    moments<T> measured;
    scratch_rows<T> memory;
    require(measured.measure(channels), "the channels hold NaN, infinity or values above 1e17");
    return take_census(whiten<T>(channels, measured, memory)).signal_axes;
}

#define INSTANTIATE(T)                                                                             \
    template census take_census(const whitened_channels<T>&);                                      \
    template size_t count_sources<T>(const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
