#pragma once

#include <gnuradio/sparsefusion/scan_event.h>
#include <pmt/pmt.h>

namespace gr::sparsefusion {

/// An event as a dictionary: `id`, `sample`, `continuous` and its fields. A field with no value is
/// left out, but a verdict's is nil. Unless the event `is_named`, it has none of the verdict's.
pmt::pmt_t describe_event(const scan_event& event, bool is_named);

/// The reverse. What is missing or malformed has no value.
event_fields fields_in(const pmt::pmt_t& description);

/// The event's signal as a PDU, whose metadata is `description` with `sample_rate`, `passband` and
/// `noise` (dB) added.
pmt::pmt_t make_event_pdu(pmt::pmt_t description, const scan_event& event);

/// The reverse, as far as playing it needs. Only `sample_rate` must be there. Throws
/// std::invalid_argument on a malformed PDU.
scan_event read_event_pdu(const pmt::pmt_t& pdu);

/// The features of a PDU's samples, to learn from.
std::vector<double> features_in_pdu(const pmt::pmt_t& pdu);

} // namespace gr::sparsefusion
