#pragma once

#include "separation/estimation/components.h"

namespace gr::sparsefusion {

/// A column that turns within a stretch, a + t a′, is also two still ones, a − a′ and a + a′, with
/// sources that fade out and in. Statistics that look for changes of power prefer that reading,
/// which splits one source into an early and a late half, each far worse than an antenna.
///
/// The halves come from nearly one direction. Mixing independent sources makes them more Gaussian
/// and more alike, but the halves' sum and difference are less so. This turns such a pair onto
/// those, its principal axes. `separating` · `outputs` are the sources.
void join_split_sources(const matrix_view<std::complex<float>>& outputs,
                        const matrix<std::complex<double>>& separating,
                        components<std::complex<double>>& found);

} // namespace gr::sparsefusion
