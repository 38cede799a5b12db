#pragma once

#include "separation/convolutive/frequency_bin.h"

namespace gr::sparsefusion::convolutive {

/// Puts each source on the same output in every bin. A source dominates the same frames at all its
/// frequencies, so its share of a bin's power over time is matched with that in the whole band and
/// in the bins nearby (Sawada, Araki and Makino 2007).
void match_orders(std::vector<frequency_bin>& bins);

} // namespace gr::sparsefusion::convolutive
