#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// Whether one matrix fails to describe these channels.
///
/// Under x = A s + noise, one basis leaves the components uncorrelated at every lag. This finds
/// the best such basis, and applies the portmanteau test of cross-correlation (Haugh 1976) to
/// each pair: Σ_τ |ρᵢⱼ(τ)|² must stay within chance, and a margin that is too small to matter.
bool shows_echoes(const matrix_view<sample>& channels);

} // namespace gr::sparsefusion::convolutive
