#include "separation/tracking/moving.h"

#include "separation/tracking/scene_tracker.h"
#include "separation/tracking/weight_path.h"
#include "support/require.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion {

template <class T>
matrix<T> separate_moving(const matrix_view<T>& channels, Eigen::Index sources)
{
    using Eigen::Index;
    constexpr Index usual_window = 16384;
    require(sources >= 1 && sources <= channels.rows(), "sources is ", sources,
            ", but must be from 1 to ", channels.rows());
    scene_tracker<T> scene(channels.rows(), sources, method::automatic);
    weight_path<T> weights(sources, passing_weights<T>(channels.rows(), sources));
    matrix<T> outputs(sources, channels.cols());
    const Index windows = std::max<Index>(channels.cols() / usual_window, 1);
    for (Index w = 0; w < windows && channels.cols() > 0; ++w) {
        const matrix_view<T> window = time_block<T>(channels, w, windows);
        moments<T> measured;
        if (window.cols() > channels.rows() && measured.measure(window) &&
            scene.follow(window, measured, scene.is_steady(measured), window.cols())) {
            std::vector<typename weight_path<T>::segment> path;
            for (const auto& [begin, end, estimate, continues] : scene.segments())
                path.push_back({ begin, end, separating_weights(estimate), continues });
            weights.set(std::move(path));
        }
        weights.apply(
            window, 0,
            kernels::rows_of(outputs.middleCols(window.data() - channels.data(), window.cols())),
            [](int, T* out, Index, Index count) { std::fill_n(out, count, T()); });
        weights.advance(window.cols());
    }
    return outputs;
}

template matrix<float> separate_moving<float>(const matrix_view<float>&, Eigen::Index);
template matrix<std::complex<float>>
separate_moving<std::complex<float>>(const matrix_view<std::complex<float>>&, Eigen::Index);

} // namespace gr::sparsefusion
