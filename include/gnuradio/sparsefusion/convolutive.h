#pragma once

#include <gnuradio/sparsefusion/separation.h>

// Separating a whole recording through echoes: x(t) = Σ A(τ) s(t − τ). T is float, double or one of
// their complex types; the work is done in single precision. Any threads may make these calls.
namespace gr::sparsefusion {

/// The filters that make one output, a row per input. The middle tap, c = taps / 2, has no delay:
///
///     y(t) = Σᵢ Σⱼ filter(i, j) · xᵢ(t + c − j)
using multichannel_filter = matrix<std::complex<float>>;

/// One for each output, all of one shape. Those of real signals have no imaginary part.
using filter_bank = std::vector<multichannel_filter>;

struct convolutive_options {
    /// The filters' length. Zero chooses it, and whether to use filters at all.
    Eigen::Index taps = 0;
    /// Zero counts the sources of complex channels, and gives real ones a source per channel.
    Eigen::Index sources = 0;
    /// Of real channels, in hertz, so that the filters can span a room's echoes.
    double sample_rate = 16000;
};

/// sources = unmixing ∗ (channels − mean) + carriers, and
/// channels ≈ mixing ∗ (sources − carriers) + mean.
///
/// Sources come strongest first, in step with the channels and at the level at which those hear
/// them. A source's echoes are part of it.
template <class T>
struct SPARSEFUSION_API convolutive_separation {
    filter_bank unmixing, mixing;
    column<precise<T>> mean, carriers;
    /// The filters' responses at each source's centre frequency. Of real filters, their
    /// magnitudes with the sign of their real parts.
    matrix<precise<T>> unmixing_matrix, mixing_matrix;

    matrix<T> sources_of(const recording_view<T>& channels) const;
    matrix<T> channels_of(const recording_view<T>& sources) const;

    /// The channels less what the `unwanted` sources add to them. Everything else stays.
    matrix<T> without(const recording_view<T>& channels,
                      const std::vector<Eigen::Index>& unwanted) const;
};

/// Complex channels are taken for radio signals, and real ones for sound in a room. With `taps`
/// zero, gives nothing where one matrix serves as well or the recording is too short to tell.
/// Throws std::invalid_argument for bad options or NaN.
template <class T>
SPARSEFUSION_API std::optional<convolutive_separation<T>>
separate_convolutive(const recording_view<T>& channels, const convolutive_options& options = {});

} // namespace gr::sparsefusion
