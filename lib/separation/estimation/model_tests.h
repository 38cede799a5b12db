#pragma once

#include "separation/estimation/components.h"

namespace gr::sparsefusion {

/// Tests whether the samples support a separation of IQ: that one still matrix fits, that there
/// are no more sources than channels, and that something tells each two apart. It sets `leak`,
/// `overloaded` and each component's `line` and `resolved`.
///
/// The rows of `reading` gave the first of `all_outputs`. Pauses make the powers of sources vary
/// together, so where there are some the second test is left out.
void test_model(const matrix_view<std::complex<float>>& all_outputs,
                const matrix<std::complex<double>>& reading, bool has_pauses,
                components<std::complex<double>>& found);

/// Steady Gaussian sources of one spectrum are as independent after any rotation, so nothing can
/// tell them apart (Comon 1994). This turns such components onto their principal axes, which holds
/// them still and parts those that differ much in power, and marks the others as unresolved.
void settle_like_gaussians(components<std::complex<double>>& found);

} // namespace gr::sparsefusion
