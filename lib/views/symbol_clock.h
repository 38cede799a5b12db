#pragma once

#include "views/lines.h"

// A signal's symbol rate, by the periodicity that each family of modulations has. Rates are in
// symbols per sample.
namespace gr::sparsefusion::views {

/// An unbroken stretch of a transmission, at unit power.
struct stretch {
    stretch(const prepared& signal, const run& pulse);

    samples values;
    double noise;
    double resolution; ///< the samples per independent value
    samples bins;      ///< the padded transform
    series bin_powers;
    double noise_per_bin; ///< in bin_powers, within the passband
    double centre;        ///< of the power, in cycles per sample
    double width;         ///< of a flat spectrum with the same RMS width, likewise
};

/// PSK, QAM and FSK: the power has a line at the symbol rate (Oerder and Meyr 1988). It comes from
/// the band's edges, and for FSK from its transitions, so the spectrum is whitened first.
std::optional<line> envelope_clock(const stretch& signal);

/// Smooth FSK, whose envelope shows little: the squared frequency dips between unlike symbols.
std::optional<line> frequency_clock(const stretch& signal);

/// Chirps: with y(t) = x(t) x*(t − τ), the phase of y(t) y*(t − τ) is 2π · slope · τ² (Peleg and
/// Porat 1991). A symbol is one sweep of the band.
std::optional<double> chirp_rate(const stretch& signal);

/// OFDM: the cyclic prefix makes x(t) x*(t − τ) periodic where τ is the useful part of a symbol
/// (van de Beek and others 1997).
std::optional<double> prefix_rate(const stretch& signal);

/// On-off keying: the longest period of which nearly all those between like edges are multiples.
std::optional<double> keying_rate(const std::vector<run>& pulses, double resolution);

} // namespace gr::sparsefusion::views
