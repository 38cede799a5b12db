#pragma once

#include "emitters/scene.h"
#include "emitters/signal_subspace.h"

namespace gr::sparsefusion::events {

/// Fits the columns of packets that overlap to all their segments at once, by maximum likelihood.
///
/// Short packets are correlated by chance, which regression takes for a part of their columns.
/// Keyed ones show the truth between their pulses. So each output y_k is given a variance v_k(t)
/// that follows |y_k(t)|², and the covariances weighted by 1 / v_k are diagonalized together (Pham
/// and Cardoso 2001; Ono and Miyabe 2010). A column a_j minimizes, over its segments,
///
///     n p_j ‖a_j outside the signal subspace‖² + Σ_k h_kj |w_kᴴ a_j − ε_kj w_jᴴ a_j|²
///
/// with h_kj = Σ_t |y_j|² / v_k, and the crosstalk ε_kj = Σ_t y_k y_j* / v_k / h_kj.
///
/// `known` are the first emitters as they were before this block.
void polish_columns(scene& resolved, const std::vector<std::optional<occupied_subspace>>& subspaces,
                    const std::vector<response>& known);

} // namespace gr::sparsefusion::events
