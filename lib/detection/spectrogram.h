#pragma once

#include "detection/frame_store.h"
#include "detection/receiver_offset.h"
#include "support/fourier.h"
#include "support/team.h"

namespace gr::sparsefusion::events {

/// The recent past of some channels, as short-time Fourier transforms.
///
/// Frame t is a Hann window on the samples from (t − 1) · hop to (t + 1) · hop. Bin b lies
/// b − bins / 2 bins from the centre frequency, and a frame's powers sum to that of a sample. The
/// windows sum to one, so the frames can be turned back into samples (Allen and Rabiner 1977).
///
/// The receiver's offset is subtracted first. Values that no receiver delivers become zeros.
///
/// What append() and transform() add is not seen until publish(), so one thread may do those while
/// another reads.
class spectrogram
{
public:
    /// The most that Hann frames' correlation can raise the variance of a sum of cells: the largest
    /// eigenvalue of their correlation matrix. Tests count so many cells as one observation.
    static constexpr double cells_per_observation = 8.0 / 3;

    /// It keeps up to `kept_frames`. At most `step` hops are added between two calls of publish(),
    /// and at least the last `step` are kept as samples too.
    spectrogram(int channels, int bins, int64_t kept_frames, int64_t step);

    int channels() const { return static_cast<int>(d_offsets.size()); }
    int bins() const { return d_bins; }
    int hop() const { return d_bins / 2; }
    int64_t received() const { return d_seen_samples.end; }
    span frames() const { return d_seen_frames; }

    void restart();

    /// Takes samples, and leaves the work to transform().
    void append(const sample* const* input, size_t count);

    /// Makes the frames whose samples have all come or, `to_the_end`, all that hold any.
    void transform(bool to_the_end, const team& threads = {});

    /// Lets readers see what was transformed, and forgets the frames before `first_needed`.
    void publish(int64_t first_needed = 0);

    const sample* frame(int64_t index, int channel) const
    {
        return d_spectra[index] + channel * d_bins;
    }

    /// Turns the unscaled inverse FFT of a frame's bins back into windowed samples.
    float inverse_scale() const { return d_inverse_scale; }

    /// The samples that are still kept as samples.
    span kept_samples() const { return d_seen_samples.within({ 0, d_seen_frames.end * hop() }); }
    void read(int channel, const span& when, sample* output) const;

private:
    sample* hop_samples(int channel, int64_t index);
    void clean(int channel, const span& hops);
    void transform_frames(const span& frames);

    int d_bins;
    int64_t d_kept_frames;
    int64_t d_step;
    int64_t d_ring_length; ///< of each channel's samples
    fourier_transform d_transform;
    series d_window; ///< each weight twice, for I and Q
    float d_inverse_scale;
    buffer<sample> d_samples;
    frame_store d_spectra;
    std::vector<receiver_offset> d_offsets;
    int64_t d_received = 0;
    int64_t d_frames = 0;
    span d_seen_samples, d_seen_frames;
};

} // namespace gr::sparsefusion::events
