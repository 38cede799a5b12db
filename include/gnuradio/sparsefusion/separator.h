#pragma once

#include <gnuradio/sparsefusion/adaptive_block.h>

#include <string>

namespace gr::sparsefusion {

/// Separates the sources that several coherent channels hear at once, knowing nothing about them.
///
/// It looks ahead one window, so a burst is separated from its first sample. Output n belongs to
/// input n of channel 0; every sample and tag comes out, however the scheduler cuts the stream.
/// A source keeps its port, phase and level, and gets its port back after a pause.
template <class T>
class SPARSEFUSION_API separator : public adaptive_block<T>
{
public:
    using sptr = std::shared_ptr<separator>;

    /// @param channels inputs, 1 to 256
    /// @param sources outputs. With 0 it counts the sources, and has one output per channel
    /// @param method what tells the sources apart: "auto", "amuse", "sobi", "fobi", "jade",
    ///     "nonstationary" or "sparse"
    /// @param window samples per estimate, at least 256. It is also the latency, unless `causal`
    /// @param align whether to find and remove delays between the channels
    /// @param taps the length of the filters that undo echoes: 0 chooses, and 1 is one matrix
    /// @param causal whether to apply each estimate to the window after it, with no look-ahead
    /// @param idle what idle outputs carry: "zeros" or "noise"
    /// @param burst_tags whether to tag `burst`, true and false, where a source starts and stops
    /// @param array the antennas' geometry (see antenna_array::parse), for bearings on `mixing`
    /// @param frequency in Hz, for those bearings. With 0 it comes from `rx_freq` tags
    /// @throws std::invalid_argument
    static sptr make(int channels, int sources = 0, const std::string& method = "auto",
                     int window = 16384, bool align = true, int taps = 0, bool causal = false,
                     const std::string& idle = "zeros", bool burst_tags = false,
                     const std::string& array = "", double frequency = 0);
};

using separator_cc = separator<gr_complex>;
using separator_ff = separator<float>;

} // namespace gr::sparsefusion
