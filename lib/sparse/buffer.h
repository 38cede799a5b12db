#pragma once

#include <volk/volk_alloc.hh>

namespace gr::sparsefusion::sparse {

/// Samples that start on a vector boundary.
template <class T>
using buffer = volk::vector<T>;

} // namespace gr::sparsefusion::sparse
