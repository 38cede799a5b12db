#pragma once

#include "jd/decompositions.h"
#include "jd/stack.h"
#include "jd/steps.h"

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

/// One sweep over all planes. It skips rotations whose sine is below `tolerance`.
template <class T>
double jacobi_step(estimate<T>& now, double tolerance);

/// A step that is below `tolerance` is measured but not taken, here and in the next two.
template <class T>
double gradient_step(estimate<T>& now, double tolerance);

/// The matrices are positive definite, and `shares` are their weights, which add up to one.
template <class T>
double pham_step(estimate<T>& now, const column<double>& shares, double tolerance);

template <class T>
double ffdiag_step(estimate<T>& now, double tolerance);

/// Improves `mixing`, the A of Cₖ ≈ A Λₖ Aᴴ, whose columns have unit length.
template <class T>
double acdc_step(const stack<T>& matrices, matrix<T>& mixing);

} // namespace gr::sparsefusion::jd
