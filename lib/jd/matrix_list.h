#pragma once

#include "kernels/memory_pool.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion {

/// Matrices as the library keeps them, which a stream can do without the heap.
template <class T>
using matrix_list = pooled_vector<matrix<T>>;

template <class T>
diagonalization<T> joint_diagonalize(const matrix_list<T>& matrices,
                                     const diagonalization_options<T>& options);

} // namespace gr::sparsefusion
