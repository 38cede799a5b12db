#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>

#include <string>

namespace gr::sparsefusion {

/// Separates the sources that several coherent channels hear at once, knowing nothing about them.
///
/// It looks ahead one window, so a burst is separated from its first sample. Output n belongs to
/// input n of channel 0; every sample and tag comes out, however the scheduler cuts the stream.
/// A source keeps its port, phase and level, and gets its port back after a pause.
///
/// Each new estimate is published on `mixing`. The port `command` takes the symbols `freeze`,
/// `unfreeze` and `reset`, or a pair or dictionary such as (`freeze` . true). See docs/blocks.md.
///
/// Any thread may call any method while the flowgraph runs.
template <class T>
class SPARSEFUSION_API separator : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<separator>;

    /// @param channels inputs, 1 to 256
    /// @param sources outputs. With 0 it counts the sources, has one output per channel, and
    ///     writes zeros to the idle ones
    /// @param method what tells the sources apart: "auto", "amuse", "sobi", "fobi", "jade",
    ///     "nonstationary" or "sparse"
    /// @param window samples per estimate, at least 256. It is also the latency
    /// @param align whether to find and remove delays of up to 64 samples between the channels
    /// @throws std::invalid_argument
    static sptr make(int channels, int sources = 0, const std::string& method = "auto",
                     int window = 16384, bool align = true);

    /// While frozen, the block goes on applying its last estimate (or its first, if it has none).
    virtual void set_frozen(bool frozen) = 0;
    virtual bool frozen() const = 0;

    /// Forgets sources, ports and delays, from the next window on.
    virtual void reset() = 0;
};

using separator_cc = separator<gr_complex>;
using separator_ff = separator<float>;

} // namespace gr::sparsefusion
