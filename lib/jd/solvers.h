#pragma once

#include "jd/stack.h"
#include "jd/steps.h"
#include "linalg/decompositions.h"

// Each solver is one step, which improves an estimate and returns how much it mixed one row into
// another. joint_diagonalize starts them, repeats them and stops them.
namespace gr::sparsefusion::jd {

/// A diagonalizer B, and the matrices B Cₖ Bᴴ.
template <class T>
struct estimate {
    matrix<T> basis;
    stack<T> matrices;

    void apply(const matrix<T>& step)
    {
        basis = product(step, basis);
        matrices.transform(step);
    }
};

/// One sweep over all planes. Rotations far below `tolerance` are skipped.
template <class T>
double jacobi_step(estimate<T>& now, double tolerance);

/// One scaled gradient step, halved until it helps. Steps far below `tolerance` are not tried.
template <class T>
double gradient_step(estimate<T>& now, double tolerance);

/// Pham's criterion on positive definite matrices, whose weights `shares` add up to one.
/// It and ffdiag_step change only the basis, which is cheaper than changing the matrices.
template <class T>
class pham_descent
{
public:
    pham_descent(const stack<T>& matrices, column<double> shares, matrix<T> start);
    double step();
    const matrix<T>& basis() const { return d_basis; }

private:
    const stack<T>& d_matrices;
    column<double> d_shares;
    matrix<T> d_basis;
    std::optional<typename stack<T>::sums> d_sums; ///< in d_basis, if a line search left them
};

template <class T>
double ffdiag_step(const stack<T>& matrices, matrix<T>& basis);

/// Improves `mixing`, the A of Cₖ ≈ A Λₖ Aᴴ, whose columns have unit length.
template <class T>
double acdc_step(const stack<T>& matrices, matrix<T>& mixing);

} // namespace gr::sparsefusion::jd
