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

/// A solver may skip a move that is this share of the tolerance.
constexpr double negligible_move = 0.01;

/// One sweep of plane rotations, each of which minimizes Σₖ ‖off(B Cₖ Bᴴ)‖² (Cardoso and Souloumiac
/// 1993). It turns the principal axis of the plane's moments onto the first coordinate.
template <class T>
double jacobi_step(estimate<T>& now, double tolerance);

/// One gradient step on the same criterion, scaled by each plane's curvature and halved until it
/// helps. The Cayley transform keeps B unitary.
template <class T>
double gradient_step(estimate<T>& now, double tolerance);

/// Quasi-Newton descent on Σₖ shareₖ (log det diag(B Cₖ Bᴴ) − log det B Cₖ Bᴴ) (Pham 2001), with
/// the Hessian that holds at the solution (Ablin, Cardoso and Gramfort 2019). The matrices are
/// positive definite, and the `shares` add up to one.
///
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

/// B ← (I + E) B, where E minimizes Σₖ ‖off(Cₖ) + E Dₖ + Dₖ Eᴴ‖² and Dₖ is the diagonal of Cₖ
/// (Ziehe and others 2004).
template <class T>
double ffdiag_step(const stack<T>& matrices, matrix<T>& basis);

/// Lowers Σₖ ‖Cₖ − A Λₖ Aᴴ‖² by the best diagonals Λₖ, and then by each column of A in turn
/// (Yeredor 2002). A is `mixing`, and its columns have unit length.
template <class T>
double acdc_step(const stack<T>& matrices, matrix<T>& mixing);

} // namespace gr::sparsefusion::jd
