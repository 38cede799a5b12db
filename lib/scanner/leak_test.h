#pragma once

#include "scanner/listener.h"

#include <deque>

namespace gr::sparsefusion::scanning {

/// Tells whether an event on one of several streams is a faint copy of what others carry, as a
/// separator always lets through.
///
/// The test is of the magnitude-squared coherence (Carter, Knapp and Nuttall 1973) over the event's
/// time and band: |Σ x y*|² / (Σ|x|² Σ|y|²), where x and y are two streams' short-time spectra. It
/// is the share of x that y explains.
class leak_test
{
public:
    using rows = std::vector<std::vector<std::complex<float>>>;

    /// `interval` is the listeners'.
    explicit leak_test(double interval) : d_interval(interval) {}

    /// Keeps the samples of every stream that this listener and its fellows are about to be fed.
    void remember(const listener& first, rows samples);

    /// The event's source is its stream.
    bool is_leak(const scan_event& event) const;

private:
    struct piece {
        uint64_t first;
        rows samples;

        uint64_t end() const { return first + samples[0].size(); }
    };

    void copy(size_t stream, uint64_t first, std::vector<std::complex<float>>& frame) const;

    double d_interval;
    uint64_t d_reach = 0; ///< samples before an event's end that are sure to be kept
    std::deque<piece> d_pieces;
};

} // namespace gr::sparsefusion::scanning
