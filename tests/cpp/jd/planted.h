#pragma once

#include "linalg/decompositions.h"
#include "random.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

#include <boost/test/unit_test.hpp>

#include <numeric>

namespace gr::sparsefusion::testing {

using Eigen::Index;

template <class T>
matrix<T> random_hermitian(std::mt19937& random, Index size, bool definite)
{
    const matrix<T> factor = gaussian<T>(random, size, definite ? size + 2 : size);
    return definite ? product<T>(factor, factor.adjoint()) : matrix<T>(factor + factor.adjoint());
}

/// Matrices A Dₖ Aᴴ, where each Dₖ has random blocks of the given sizes on its diagonal.
template <class T>
struct planted {
    planted(std::mt19937& random, const std::vector<Index>& blocks, int count, bool unitary,
            bool definite, double noise = 0)
    {
        const Index size = std::accumulate(blocks.begin(), blocks.end(), Index(0));
        mixing = unitary ? hermitian_eigen(random_hermitian<T>(random, size, false)).vectors
                         : gaussian<T>(random, size, size);
        for (int k = 0; k < count; ++k) {
            matrix<T> inner = noise * random_hermitian<T>(random, size, false);
            Index first = 0;
            for (const Index block : blocks) {
                inner.block(first, first, block, block) +=
                    random_hermitian<T>(random, block, definite);
                first += block;
            }
            matrices.push_back(congruence(mixing, inner));
        }
    }

    double error_of(const diagonalization<T>& found) const
    {
        return amari_index(found.diagonalizer, mixing);
    }

    matrix<T> mixing;
    std::vector<matrix<T>> matrices;
};

inline std::vector<Index> singles(Index size) { return std::vector<Index>(size, 1); }

inline bool is_unitary(solver method)
{
    return method == solver::jacobi || method == solver::gradient;
}

template <class T>
diagonalization_options<T> using_solver(solver method)
{
    diagonalization_options<T> options;
    options.method = method;
    return options;
}

} // namespace gr::sparsefusion::testing
