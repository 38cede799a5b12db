#pragma once

#include <volk/volk_alloc.hh>

#include <complex>
#include <vector>

namespace gr::sparsefusion::scanning {

/// Changes a stream's rate by any ratio, with a polyphase bank of windowed sincs (Smith and Gossett
/// 1984). The first output is at the time of the first input. Equal rates are copied exactly.
///
/// It is flat to 0.41 of the lower rate, and from 0.59 of it rejects over 55 dB.
class resampler
{
public:
    using samples = std::vector<std::complex<float>>;

    /// `step` is the input's rate over the output's.
    explicit resampler(double step);

    /// Appends the outputs that these inputs complete.
    void push(const samples& input, samples& output);

    /// Appends the outputs up to the last input's time, and starts afresh.
    void flush(samples& output);

private:
    void produce(double end, samples& output);

    double d_step;
    size_t d_reach;  ///< inputs on either side of an output
    size_t d_phases; ///< steps between two inputs
    /// Each phase's taps are aligned, which VOLK 2.5's AVX2 kernel needs even in its unaligned
    /// form.
    volk::vector<float> d_taps;
    samples d_held;
    double d_next; ///< the next output's place in d_held
};

} // namespace gr::sparsefusion::scanning
