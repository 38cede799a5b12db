#pragma once

#include "detection/series.h"

#include <optional>

namespace gr::sparsefusion::events {

/// The constant that a receiver adds to its samples: the spike at 0 Hz.
///
/// A high-pass filter would also bend a keyed carrier that is on tune. So the constant is read
/// from the first slice that holds nothing else near 0 Hz. After that it may drift or vanish, but a
/// jump is a transmission.
class receiver_offset
{
public:
    /// Subtracts it from a slice, except from zeros, which stand for no sample.
    void remove(sample* slice, size_t count) const;

    /// Takes a slice from which it was removed, and the noise power per sample. Returns whether it
    /// changed by much, in which case the slice has been corrected.
    bool update(sample* slice, size_t count, float noise);

    /// A stream that starts idle comes from a separator or a simulation, and has none.
    void note_idle() { d_value = d_value.value_or(0); }

private:
    std::optional<sample> d_value;
};

} // namespace gr::sparsefusion::events
