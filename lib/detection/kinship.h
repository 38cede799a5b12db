#pragma once

#include "detection/track.h"
#include "detection/tuner.h"

// One transmitter may leave several tracks. These tests tell them from two transmitters.
namespace gr::sparsefusion::events {

/// Whether `weak` is a by-product of `strong`: its sidebands, the clicks of its keying, or an
/// image or harmonic that the receiver made of it.
bool is_byproduct(const history& past, tuner& tune, const track& weak, const track& strong);

/// Whether `piece` lies on `whole`, at about its level: a packet that got a track of its own.
bool is_piece_of(const track& piece, const track& whole, int bins);

/// Whether two tracks are tones of one frequency-shift keyed signal: they last about as long and
/// take turns.
bool are_tones_of_one_signal(const history& past, tuner& tune, const track& a, const track& b);

} // namespace gr::sparsefusion::events
