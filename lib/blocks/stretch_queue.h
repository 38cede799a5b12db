#pragma once

#include <gnuradio/gr_complex.h>
#include <gnuradio/tags.h>
#include <gnuradio/thread/thread.h>

#include <atomic>
#include <deque>
#include <optional>

namespace gr::sparsefusion {

/// A stretch of every input, with all that is to be known before its first sample.
struct stretch {
    std::optional<double> sample_rate, frequency;   ///< that the user has just set
    std::vector<std::pair<size_t, gr::tag_t>> tags; ///< on its first sample, each with its stream
    uint64_t dropped = 0;                           ///< samples at its start that were left out
    std::vector<std::vector<gr_complex>> samples;   ///< the rest, per input
    bool ends_stream = false;

    size_t length() const { return samples.empty() ? 0 : samples[0].size(); }
};

/// Carries stretches from a block's thread to its worker. The block's waits end, as the scheduler's
/// do, when the flowgraph is stopped.
class stretch_queue
{
public:
    /// In samples of one input.
    void set_capacity(size_t capacity) { d_capacity = capacity; }

    /// The share of the capacity that is taken. A push may take it past 1.
    double fill() const { return static_cast<double>(d_held) / d_capacity; }

    void push(stretch next);
    void wait_for_room();
    void wait_until_done();

    /// For the worker: marks the last stretch as done and waits for the next. Gives nothing once
    /// the queue is paused, and keeps what it holds.
    std::optional<stretch> next();

    /// For the worker: whether there is no stretch after its own.
    bool is_empty() const { return d_held == d_in_work; }

    void pause(bool is_paused);
    const std::atomic<bool>& is_paused() const { return d_is_paused; }

private:
    gr::thread::mutex d_mutex;
    gr::thread::condition_variable d_has_work, d_has_room;
    std::deque<stretch> d_stretches;
    std::atomic<size_t> d_capacity{ 1 };
    std::atomic<size_t> d_held{ 0 }; ///< with the stretch that the worker has
    size_t d_in_work = 0;
    std::atomic<bool> d_is_paused{ false };
};

} // namespace gr::sparsefusion
