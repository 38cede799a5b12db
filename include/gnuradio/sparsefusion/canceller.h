#pragma once

#include <gnuradio/sparsefusion/adaptive_block.h>

#include <string>

namespace gr::sparsefusion {

/// Gives the channels back without their strongest sources. All else stays, noise included, so a
/// signal below the noise survives beside a jammer. It streams as the separator does.
template <class T>
class SPARSEFUSION_API canceller : public adaptive_block<T>
{
public:
    using sptr = std::shared_ptr<canceller>;

    /// @param channels inputs, and outputs
    /// @param sources how many of the strongest to remove. 0 removes all that is 6 dB above the
    /// noise
    /// @param ports if given, it removes the sources that a separator with the same arguments puts
    ///     on these ports instead
    ///
    /// The other arguments are the separator's.
    /// @throws std::invalid_argument
    static sptr make(int channels, int sources = 0, const std::string& method = "auto",
                     int window = 16384, bool align = true, int taps = 0, bool causal = false,
                     const std::vector<int>& ports = {});
};

using canceller_cc = canceller<gr_complex>;
using canceller_ff = canceller<float>;

} // namespace gr::sparsefusion
