#include "separation/estimation/enumeration.h"

#include "separation/estimation/motion.h"
#include "support/require.h"

namespace gr::sparsefusion {
namespace {

/// Ghosts are taken out in so many blocks. What is left of them falls with the square of that
/// number, so an axis that is mostly ghosts gets more.
constexpr Eigen::Index ghost_blocks = 8, fine_ghost_blocks = 64, shortest_ghost_block = 24;

/// An axis is faint while no more than this share of it lies above the noise: up to 5 dB.
constexpr double faint_axis_share = 0.7;

/// Beyond this share of ghosts, the rest is what blocks of finite length leave of them.
constexpr double all_ghosts = 0.95;

/// An axis without the ghosts that a moving channel puts on it.
struct cleaned_axis {
    signature signal;
    double ghosts = 0; ///< their share of the axis's power
    double gain = 1;   ///< that brings the rest back to unit power
};

template <class T>
cleaned_axis clean_axis(const whitened_channels<T>& whitened, const ghost_finder<T>& finder,
                        Eigen::Index axis)
{
    const double share = finder.share(axis);
    if (share == 0)
        return { signature_of(whitened.rows.row(axis).data(), whitened.rows.cols()) };
    const matrix<T> rest = finder.remainder(axis);
    return { signature_of(rest.data(), rest.size()), share,
             1 / std::sqrt(std::real(covariance<T>(rest)(0, 0)) + 1e-30) };
}

template <class T>
enumeration enumerate_with(const whitened_channels<T>& whitened, Eigen::Index blocks, bool moving,
                           bool& mostly_ghosts)
{
    const auto& axes = whitened.axes;
    const ghost_finder<T> finder(whitened, blocks, moving);
    std::vector<std::optional<cleaned_axis>> known(axes.rank);
    const auto at = [&](Eigen::Index axis) -> const cleaned_axis& {
        if (!known[axis])
            known[axis] = clean_axis(whitened, finder, axis);
        return *known[axis];
    };
    const auto weights_of = [&](Eigen::Index axis) -> matrix<wide<T>> {
        return axes.whitening.row(axis) * at(axis).gain;
    };
    enumeration found{ axes.rank };
    // A narrow spectrum shared by real sensors is more likely their sources'.
    const signature& weakest = at(axes.rank - 1).signal;
    const bool has_peer = is_complex<T> && axes.rank > 1 &&
                          !axes.stands_out(weights_of(axes.rank - 2)) &&
                          are_independent_noise(whitened.rows.row(axes.rank - 1).data(),
                                                whitened.rows.row(axes.rank - 2).data(), weakest);
    found.noise =
        has_peer ? noise_signature(weakest, at(axes.rank - 2).signal) : noise_signature(weakest);
    for (; found.axes > 0; --found.axes) {
        const Eigen::Index axis = found.axes - 1;
        // A noisy parent predicts its ghost only in part, and the rest is no source either.
        const double above_noise = 1 - axes.powers[axes.rank - 1] / axes.powers[axis];
        const bool is_faint_ghost = moving && above_noise > 0 && above_noise < faint_axis_share &&
                                    at(axis).ghosts > above_noise / 2;
        const bool is_all_ghost = moving && at(axis).ghosts > all_ghosts;
        if (!is_faint_ghost && !is_all_ghost &&
            is_source<wide<T>>(weights_of(axis), at(axis).signal, axes, found.noise)) {
            found.ghosts /= axes.powers[axis];
            mostly_ghosts = at(axis).ghosts > above_noise / 2 && at(axis).ghosts > 0;
            return found;
        }
        found.ghosts += at(axis).ghosts * axes.powers[axis];
    }
    return { 0, found.noise };
}

} // namespace

template <class T>
enumeration enumerate_sources(const whitened_channels<T>& whitened, bool moving)
{
    if (whitened.axes.rank == 0)
        return {};
    bool mostly_ghosts = false;
    const enumeration found = enumerate_with(whitened, ghost_blocks, moving, mostly_ghosts);
    const Eigen::Index finer =
        std::min(fine_ghost_blocks, whitened.rows.cols() / shortest_ghost_block);
    return mostly_ghosts && finer > ghost_blocks
               ? enumerate_with(whitened, finer, moving, mostly_ghosts)
               : found;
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
    template enumeration enumerate_sources(const whitened_channels<T>&, bool);                     \
    template size_t count_sources<T>(const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
