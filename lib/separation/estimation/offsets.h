#pragma once

#include "separation/estimation/components.h"

// Whose the channels' mean is. Removing it wrecks a keyed carrier that is exactly on tune;
// keeping it leaves a receiver's DC offsets in every source.
namespace gr::sparsefusion {

/// An output whose mean has more than this share of its power has a carrier on tune.
constexpr double carrier_share = 0.1;

/// Sets `owns_mean` and `has_carrier` of each component. `outputs` are the components, about the
/// channels' `mean`. T is float or its complex; real sensors have offsets, and no carriers.
template <class T>
void assign_mean(const column<wide<T>>& mean, const matrix_view<T>& outputs,
                 components<wide<T>>& found);

} // namespace gr::sparsefusion
