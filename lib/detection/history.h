#pragma once

#include "detection/band.h"
#include "detection/noise_floor.h"
#include "detection/periodogram.h"
#include "detection/receiver_offset.h"

#include <memory>

namespace gr::sparsefusion::events {

/// The recent past of a stream, in slices: each one's samples, spectrum and noise floor.
///
/// Slices and samples count from the last restart. Values that no receiver delivers (NaN,
/// infinite, above 1e12 or below 1e-12) are read as zeros. A slice of zeros is idle: it is neither
/// transformed nor stored, so an idle stream costs little time and touches no memory.
class history
{
public:
    /// A slice is this many spectra long, and its spectrum the mean over twice as many frames.
    static constexpr int spectra_per_slice = 4;

    /// `bins` is a power of two, at least 32. The latest `capacity` slices are kept.
    history(int bins, int64_t capacity);

    int bins() const { return d_periodogram.size(); }
    int64_t slice_length() const { return spectra_per_slice * bins(); }

    span samples_of(const span& slices) const
    {
        return { slices.begin * slice_length(), slices.end * slice_length() };
    }

    /// The samples that the slice being filled still takes.
    size_t room() const { return slice_length() - d_filled; }

    /// Adds at most room() samples. Returns whether they completed a slice.
    bool append(const sample* input, size_t count);

    /// Completes the slice with zeros, which do not count as received.
    void pad();

    void restart();

    span slices() const { return { std::max<int64_t>(d_count - d_capacity, 0), d_count }; }
    int64_t received() const { return d_received; }

    /// The noise power per bin; 0 for a slice that is idle or not kept.
    float floor(int64_t slice) const
    {
        return slices().contains(slice) ? d_floors[slice % d_capacity] : 0;
    }

    bool is_live(int64_t slice) const { return floor(slice) > 0; }

    /// A live slice's power per bin, in the FFT's order.
    const float* spectrum(int64_t slice) const { return &d_spectra[slice % d_capacity * bins()]; }

    /// The power in a band, noise included; 0 for a slice that is not live.
    float power(int64_t slice, const band& where) const;

    /// The power above the noise in a band, slice by slice.
    series trace(const span& when, const band& where) const;

    /// Copies samples, with zeros for those that are not kept.
    void read(const span& when, sample* output) const;

private:
    void complete_slice();
    sample* stored(int64_t slice) const;

    periodogram d_periodogram;
    noise_floor d_noise;
    receiver_offset d_offset;
    int64_t d_capacity;
    int64_t d_count = 0;
    int64_t d_received = 0;
    size_t d_filled = 0;
    volk::vector<sample> d_staged; ///< half a frame of the last slice, then the one being filled
    series d_floors;
    // Left uninitialized, so that the system lends only the pages that get written.
    std::unique_ptr<float[]> d_spectra;
    std::unique_ptr<float[]> d_samples;
};

} // namespace gr::sparsefusion::events
