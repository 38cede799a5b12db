#pragma once

#include "separation/stream/stream_separator.h"

#include <gnuradio/sparsefusion/antenna_array.h>
#include <pmt/pmt.h>

// The separator's `mixing` message, which docs/blocks.md describes. T is float or its complex.
namespace gr::sparsefusion {

/// The stream's estimate, which holds from `sample` on.
template <class T>
pmt::pmt_t mixing_message(const stream_separator<T>& stream, uint64_t sample);

/// The same message with a bearing for each live port.
pmt::pmt_t with_bearings(pmt::pmt_t message, const antenna_array& array, double frequency);

/// The estimate in such a message, of which only `unmixing` is required. Throws for other forms.
template <class T>
given_estimate<T> estimate_in(const pmt::pmt_t& message);

} // namespace gr::sparsefusion
