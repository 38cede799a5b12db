#pragma once

#include "separation/components.h"

// Whose the channels' mean is. Removing it wrecks a keyed carrier that is exactly on tune;
// keeping it leaves a receiver's DC offsets in every source.
namespace gr::sparsefusion {

/// False when the mean lies in the span of the sources, and so is theirs. With as many sources
/// as channels every mean does, so that proves nothing.
template <class W>
bool may_have_offsets(const components<W>& found, const column<W>& mean, Eigen::Index length);

/// Whether `mean` is the carrier of a signal whose remainder, at unit power, is `centred`: one
/// that is keyed or modulated in amplitude, or whose envelope is constant only with it.
bool is_carrier(std::complex<double> mean, const std::complex<float>* centred, size_t length);

/// Real sensors have offsets, and no carriers.
inline bool is_carrier(double, const float*, size_t) { return false; }

} // namespace gr::sparsefusion
