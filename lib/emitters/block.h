#pragma once

#include "detection/tuner.h"
#include "emitters/response.h"

#include <optional>

namespace gr::sparsefusion::events {

/// The silence, in samples, that ends a transmission.
struct pause_rule {
    double sample_rate = 0;
    double bin_width = 0;        ///< Hz
    std::optional<double> given; ///< seconds
    double longest = 0;          ///< seconds

    /// For a signal of so many bins. Narrow senders repeat their packets within 60 ms. Wide ones,
    /// such as aircraft, radars and Wi-Fi, share their channel packet by packet.
    int64_t operator()(double width) const
    {
        constexpr double narrow = 300e3, wide = 1e6, narrow_pause = 0.06, wide_pause = 1e-4;
        const double place = std::log(width * bin_width / narrow) / std::log(wide / narrow);
        const double usual =
            narrow_pause * std::pow(wide_pause / narrow_pause, std::clamp(place, 0.0, 1.0));
        return std::llround(given.value_or(std::min(usual, longest)) * sample_rate);
    }

    /// Shorter gaps are keying, and count in a transmission's level.
    int64_t keying_gap() const
    {
        constexpr double longest_space = 8e-3; // seconds, between the pulses of a slow sensor
        return std::llround(longest_space * sample_rate);
    }
};

/// The stretch of the stream that is being looked at, some 30 ms, and what is known of the
/// receiver.
struct block {
    /// Hops that it shares with its neighbour, on either side of its fresh samples.
    static constexpr int64_t margin_hops = 3;

    const spectrogram& past;
    pause_rule pause;
    span frames;
    span heard; ///< the samples that those frames give
    /// Those less a margin on either side. Blocks' fresh samples follow each other, and the margins
    /// let each block see the whole of a short packet.
    span fresh;
    row_array floor; ///< a channel's noise in each bin
    /// The gain that gives each channel that noise. Responses are those of the scaled channels.
    column<double> gains;
    team threads; ///< for work on it that can be done side by side

    /// The beams of a block may miss so many samples of a signal whose column moves.
    int64_t longest_dropout() const { return heard.length() / 2; }

    int bins() const { return past.bins(); }

    /// The beam that gives wᴴ x of the scaled channels.
    beam beam_of(const spatial_vector& weights) const
    {
        beam result(weights.size());
        for (size_t i = 0; i < result.size(); ++i)
            result[i] = sample(std::conj(weights[i]) * gains[i]);
        return result;
    }

    /// The power of a channel's noise after a filter.
    double noise_in(const passband& filter) const
    {
        return (filter.gains.square() * values_in(floor, filter.bins)).sum();
    }

    /// The independent values of a signal of `width` bins in some samples: time times bandwidth.
    double observations(double width, const span& when) const
    {
        return width * static_cast<double>(when.length()) / bins();
    }

    /// The reverse: the samples in which it has so many.
    int64_t samples_for(double width, double observations) const
    {
        return std::lround(observations * bins() / width);
    }

    /// The frames that hold any of some samples, as rows of this block's planes.
    span rows_for(const span& when) const
    {
        const int64_t hop = past.hop();
        return span{ when.begin / hop, when.end / hop + 2 }.within(frames).shifted(-frames.begin);
    }
};

/// The mean power of the scaled channels in each cell.
plane_array mean_powers(const block& now);

/// Gains that would give each channel the same noise, measured where the band is quiet. They are
/// `now`'s own, unless those are wrong by more than matters.
column<double> levelling_gains(const block& now, const row_array& mean_power);

} // namespace gr::sparsefusion::events
