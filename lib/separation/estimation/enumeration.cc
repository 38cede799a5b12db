#include "separation/estimation/enumeration.h"

#include "support/require.h"

namespace gr::sparsefusion {

template <class T>
enumeration enumerate_sources(const whitened_channels<T>& whitened)
{
    const auto& axes = whitened.axes;
    std::vector<std::optional<signature>> known(axes.rank);
    const auto signature_at = [&](Eigen::Index axis) {
        if (!known[axis])
            known[axis] = signature_of(whitened.rows.row(axis).data(), whitened.rows.cols());
        return *known[axis];
    };
    Eigen::Index count = axes.rank;
    if (count == 0)
        return {};
    const signature weakest = signature_at(count - 1);
    // A narrow spectrum shared by real sensors is more likely their sources'.
    const bool has_peer =
        is_complex<T> && count > 1 && !axes.stands_out(axes.whitening.row(count - 2));
    const signature noise =
        has_peer ? noise_signature(weakest, signature_at(count - 2)) : noise_signature(weakest);
    while (count > 0 &&
           !is_source<wide<T>>(axes.whitening.row(count - 1), signature_at(count - 1), axes, noise))
        --count;
    return { count, noise };
}

template <class T>
size_t count_sources(const matrix_view<T>& channels)
{
    moments<T> measured;
    scratch_rows<T> memory;
    require(measured.measure(channels), "the channels hold NaN, infinity or values above 1e17");
    return enumerate_sources(whiten<T>(channels, measured, channels.rows(), memory)).axes;
}

#define INSTANTIATE(T)                                                                             \
    template enumeration enumerate_sources(const whitened_channels<T>&);                           \
    template size_t count_sources<T>(const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
