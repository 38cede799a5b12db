#pragma once

#include <vector>

namespace gr::sparsefusion {

/// Powers are in dB, where 0 is the power of a sample of magnitude 1.
struct spectrum_reading {
    static constexpr float silence = -300; ///< stands for no power at all, as on an idle port

    std::vector<float> frequencies; ///< in Hz, rising; from 0 for a real stream
    std::vector<float> spectrum;    ///< the power in each bin
    std::vector<float> peaks;       ///< the same, falling back slowly so that bursts can be seen
    float level = silence;          ///< the power of the whole stream
};

} // namespace gr::sparsefusion
