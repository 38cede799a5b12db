#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/matrix.h>

#include <string_view>
#include <vector>

// Joint diagonalization: one B that makes every B Cₖ Bᴴ nearly diagonal. T is double or
// std::complex<double>. Calls share no state, so any threads may make them.
namespace gr::sparsefusion {

enum class solver {
    automatic, ///< pham for positive definite matrices, else ffdiag
    jacobi,    ///< Givens rotations. B is unitary
    gradient,  ///< descent over the unitary group. B is unitary
    pham,      ///< the logarithmic criterion, for positive definite matrices only
    acdc,      ///< fits Cₖ = A Λₖ Aᴴ, alternating between A's columns and the diagonals
    ffdiag,    ///< linear least squares at each step
};

/// "auto", "jacobi", "gradient", "pham", "acdc" or "ffdiag". Else throws std::invalid_argument.
SPARSEFUSION_API solver parse_solver(std::string_view name);
SPARSEFUSION_API std::string_view name_of(solver method);

template <class T>
struct diagonalization_options {
    solver method = solver::automatic;
    /// One per matrix, none negative. Empty means all ones.
    std::vector<double> weights;
    /// An earlier diagonalizer to go on from. Empty lets the solver find its own start.
    matrix<T> start;
    /// Converged once a step, taken or foreseen, mixes no row into another by more than this.
    double tolerance = 1e-4;
    int max_iterations = 1000;
};

template <class T>
struct diagonalization {
    /// B, with rows of unit length.
    matrix<T> diagonalizer;
    /// Σₖ weightₖ ‖off(B Cₖ Bᴴ)‖²
    double criterion = 0;
    /// Zero when the answer has a closed form: one matrix, or two with a definite combination.
    int iterations = 0;
    bool converged = false;
    /// The solver that ran.
    solver method = solver::automatic;
};

/// A matrix that is not Hermitian counts as its Hermitian and anti-Hermitian parts.
/// Throws std::invalid_argument for bad arguments. Not converging is a result, not an error.
template <class T>
SPARSEFUSION_API diagonalization<T>
joint_diagonalize(const std::vector<matrix<T>>& matrices,
                  const diagonalization_options<T>& options = {});

/// The same, with no copy, for `count` row-major matrices that lie one after another.
template <class T>
SPARSEFUSION_API diagonalization<T>
joint_diagonalize(const T* entries, Eigen::Index count, Eigen::Index rows, Eigen::Index columns,
                  const diagonalization_options<T>& options = {});

template <class T>
struct block_diagonalization : diagonalization<T> {
    /// The blocks, in the order of B's rows. The criterion counts what lies outside them.
    std::vector<Eigen::Index> block_sizes;
};

/// One B that makes every B Cₖ Bᴴ nearly block diagonal. The blocks come in the order of
/// `block_sizes`. If that is empty they are found, and come largest first. `options.method` is
/// the solver that gives the start; with a unitary one, B stays unitary.
template <class T>
SPARSEFUSION_API block_diagonalization<T>
joint_block_diagonalize(const std::vector<matrix<T>>& matrices,
                        const std::vector<Eigen::Index>& block_sizes = {},
                        const diagonalization_options<T>& options = {});

/// How far `unmixing` · `mixing` is from a scaled permutation: 0 is perfect, 1 the worst (Amari,
/// Cichocki and Yang 1996).
template <class T>
SPARSEFUSION_API double amari_index(const matrix<T>& unmixing, const matrix<T>& mixing);

} // namespace gr::sparsefusion
