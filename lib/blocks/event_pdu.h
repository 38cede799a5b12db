#pragma once

#include "detection/event.h"

#include <pmt/pmt.h>

namespace gr::sparsefusion {

/// The baseband as a PDU, whose metadata is `description` with `sample_rate`, `passband`,
/// `noise` (dB) and `continuous` added.
pmt::pmt_t make_event_pdu(pmt::pmt_t description, const events::baseband& signal);

/// The reverse. Only `sample_rate` must be there. Throws std::invalid_argument on a malformed PDU.
events::baseband read_event_pdu(const pmt::pmt_t& pdu);

} // namespace gr::sparsefusion
