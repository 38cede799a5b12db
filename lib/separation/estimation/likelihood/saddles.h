#pragma once

#include "separation/rows.h"

#include <optional>

namespace gr::sparsefusion::likelihood {

/// An even mixture of two like sources is a saddle of any contrast, where steps stall. Its two
/// outputs peak together as much as each peaks alone. Returns the rotation that separates all
/// such pairs of the white sources `basis` · `rows`, if there are any.
/// T is float or std::complex<float>.
template <class T>
std::optional<matrix<wide<T>>> escape_from_saddles(const matrix_view<T>& rows,
                                                   const matrix<wide<T>>& basis);

} // namespace gr::sparsefusion::likelihood
