#pragma once

#include "support/scalars.h"

#include <cstddef>

namespace gr::sparsefusion::somp {

/// Σ |values[i]|², in T's precision and range. It does not depend on where `values` lies.
template <class T>
double squared_norm(const T* values, size_t count);

/// The Euclidean norm, at any scale. NaN or infinity if the values hold one.
template <class T>
double safe_norm(const T* values, size_t count);

} // namespace gr::sparsefusion::somp
