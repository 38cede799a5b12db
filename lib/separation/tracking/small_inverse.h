#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <utility>

namespace gr::sparsefusion {

/// Inverts a positive definite matrix in place, by Gauss-Jordan elimination, which needs no
/// pivoting for one. For the few rows that tracks have, `inverse` spends its time on the heap.
inline void invert_definite(matrix<std::complex<double>>& square)
{
    for (Eigen::Index k = 0; k < square.rows(); ++k) {
        const double pivot = square(k, k).real();
        square(k, k) = 1;
        square.row(k) *= 1 / pivot;
        for (Eigen::Index i = 0; i < square.rows(); ++i)
            if (i != k)
                square.row(i) -= square.row(k) * std::exchange(square(i, k), 0);
    }
}

} // namespace gr::sparsefusion
