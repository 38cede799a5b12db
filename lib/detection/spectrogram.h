#pragma once

#include "detection/receiver_offset.h"
#include "detection/span.h"
#include "support/buffer.h"
#include "support/fourier.h"

namespace gr::sparsefusion::events {

/// The recent past of some channels, as short-time Fourier transforms.
///
/// Frame t is a Hann window on the samples from (t − 1) · hop to (t + 1) · hop. Bin b lies
/// b − bins / 2 bins from the centre frequency, and a frame's powers sum to that of a sample. The
/// windows sum to one, so the frames can be turned back into samples (Allen and Rabiner 1977).
///
/// The receiver's offset is subtracted first. Values that no receiver delivers become zeros.
class spectrogram
{
public:
    /// The most that Hann frames' correlation can raise the variance of a sum of cells: the largest
    /// eigenvalue of their correlation matrix. Tests count so many cells as one observation.
    static constexpr double cells_per_observation = 8.0 / 3;

    /// It keeps `kept_frames`, and the samples of the last `kept_hops`.
    spectrogram(int channels, int bins, int64_t kept_frames, int64_t kept_hops);

    int channels() const { return static_cast<int>(d_offsets.size()); }
    int bins() const { return d_bins; }
    int hop() const { return d_bins / 2; }
    int64_t received() const { return d_received; }
    span frames() const { return { std::max<int64_t>(d_frames - d_kept_frames, 0), d_frames }; }

    void restart();

    /// Takes samples, and leaves the work to transform().
    void append(const sample* const* input, size_t count);

    /// Makes the frames whose samples have all come or, `to_the_end`, all that hold any.
    void transform(bool to_the_end, size_t threads = 1);

    const sample* frame(int64_t index, int channel) const
    {
        return &d_spectra[frame_place(index, channel)];
    }

    /// Turns the unscaled inverse FFT of a frame's bins back into windowed samples.
    float inverse_scale() const { return d_inverse_scale; }

    /// The samples that are still kept as samples.
    span kept_samples() const;
    void read(int channel, const span& when, sample* output) const;

private:
    size_t frame_place(int64_t index, int channel) const
    {
        return (index % d_kept_frames * channels() + channel) * d_bins;
    }
    sample* hop_samples(int channel, int64_t index);
    void clean(int channel, const span& hops);
    void transform_channel(int channel, const span& hops);

    int d_bins;
    int64_t d_kept_frames;
    int64_t d_ring_length; ///< of each channel's samples
    fourier_transform d_transform;
    series d_window; ///< each weight twice, for I and Q
    float d_inverse_scale;
    buffer<sample> d_samples, d_spectra;
    std::vector<receiver_offset> d_offsets;
    int64_t d_received = 0;
    int64_t d_frames = 0;
};

} // namespace gr::sparsefusion::events
