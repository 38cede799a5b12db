#pragma once

#include "detection/spectrogram.h"

#include <gnuradio/sparsefusion/matrix.h>

#include <optional>

namespace gr::sparsefusion::events {

/// A delay line that puts channels back in step after their receivers have lost sync, by holding
/// the early ones back. Channels in step pass unchanged.
///
/// It looks for lags at the start, about twice a second, and whenever the band grows louder than it
/// was at the last look.
class realigner
{
public:
    /// A block has at most `longest_block` samples.
    realigner(int channels, int64_t longest_block);

    /// Takes some of a block's samples.
    void append(const sample* const* input, size_t count);

    /// Ends the block: looks for lags if that is due, and gives the block to `past` in step.
    ///
    /// A stream starts once every channel has begun: a signal at some antennas alone would pass for
    /// another emitter's. Returns how many samples were left out for that.
    int64_t pass_on(spectrogram& past);

    /// What comes next is unrelated to the past, though the delays stay.
    void restart();

    /// The samples by which each channel is held back.
    const std::vector<double>& delays() const { return d_delays; }

private:
    bool is_in_step() const;
    matrix<sample> delayed(const span& when) const;
    std::optional<span> stretch_to_test();
    void look_at(const span& stretch);
    void add_lags(const std::vector<double>& lags);

    int64_t d_history; ///< samples that are kept before a block
    matrix<sample> d_line;
    int64_t d_origin = 0; ///< the sample in the line's first column
    span d_block;
    bool d_has_started = false;
    std::vector<double> d_delays;
    int64_t d_tested_to = 0; ///< a sample
    double d_tested_power = 0;
    int d_blocks_to_wait = 0;
    int d_skews_to_ignore = 0;
};

} // namespace gr::sparsefusion::events
