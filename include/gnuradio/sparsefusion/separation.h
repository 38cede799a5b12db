#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/joint_diagonalization.h>
#include <gnuradio/sparsefusion/method.h>

#include <optional>

// Separating a whole recording at once. T is float, double or one of their complex types.
// Calls share no state, so any threads may make them.
namespace gr::sparsefusion {

/// Samples that the caller owns, a row per channel. Any strides will do, so an array with a row
/// per sample needs no copy.
template <class T>
using recording_view =
    Eigen::Ref<const matrix<T>, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

struct separation_options {
    method condition = method::automatic;
    /// With both automatic, and no lags, blocks or groups, the likelihood refines the result.
    solver diagonalizer = solver::automatic;
    /// Zero means the channels' numerical rank.
    Eigen::Index sources = 0;
    /// Counts the sources that stand out from the noise, instead.
    bool count_sources = false;
    /// In samples; for mdsobi, the shifts along each axis. Empty means the method's own.
    std::vector<Eigen::Index> lags;
    /// For mdsobi: the sizes of the image or volume whose points the samples are, in row-major
    /// order.
    std::vector<Eigen::Index> shape;
    /// How many stretches of time `nonstationary` compares. Zero chooses.
    Eigen::Index blocks = 0;
    /// If set, sources are independent only between groups of these sizes. Empty finds the sizes.
    std::optional<std::vector<Eigen::Index>> groups;
    /// Finds each channel's delay against channel 0, and removes it first.
    bool align = false;
    /// Zero means one per core. The result does not depend on it.
    size_t threads = 1;
};

/// The double-precision type that goes with T.
template <class T>
using precise = std::conditional_t<Eigen::NumTraits<T>::IsComplex, std::complex<double>, double>;

/// sources = unmixing · (channels − mean), and channels = mixing · sources + mean + noise.
///
/// Sources have unit variance. They come in the order of the shares of the channels' variances
/// that they explain, and each is positive at the channel where its share is largest.
template <class T>
struct SPARSEFUSION_API separation {
    matrix<precise<T>> unmixing, mixing;
    column<precise<T>> mean;
    /// Each channel's noise variance; zeros when the sources account for everything.
    column<double> noise;
    /// The samples by which each channel lags channel 0; zeros unless aligned.
    std::vector<double> delays;
    /// The sizes of the groups of consecutive sources; ones unless groups were asked for.
    std::vector<Eigen::Index> group_sizes;
    int iterations = 0;
    bool converged = true;

    matrix<T> sources_of(const recording_view<T>& channels, size_t threads = 1) const;
    matrix<T> channels_of(const recording_view<T>& sources, size_t threads = 1) const;

    /// The channels less what the `unwanted` sources add to them. Everything else stays.
    matrix<T> without(const recording_view<T>& channels, const std::vector<Eigen::Index>& unwanted,
                      size_t threads = 1) const;
};

/// Throws std::invalid_argument for bad options, NaN, or fewer samples than channels.
template <class T>
SPARSEFUSION_API separation<T> separate(const recording_view<T>& channels,
                                        const separation_options& options = {});

} // namespace gr::sparsefusion
