#pragma once

#include "support/buffer.h"
#include "support/scalars.h"

#include <gnuradio/sparsefusion/matrix.h>

#include <optional>

namespace gr::sparsefusion::jd {

using Eigen::Index;

/// Hermitian matrices of one size, stored so that entry (i, j) of all of them is one run. Solvers
/// treat every matrix alike, so their loops run along those runs, however small the matrices are.
/// Zeros pad each run to whole cache lines.
template <class T>
class stack
{
public:
    /// The entries are left unset.
    stack(Index size, Index count) : stack(size, size, count) {}

    Index size() const { return d_size; }
    Index count() const { return d_count; }
    /// The length of a run with its padding.
    Index depth() const { return d_depth; }

    /// From one row of runs to the next.
    Index stride() const { return d_stride; }

    T* run(Index i, Index j) { return d_entries.data() + i * d_stride + j * d_depth; }
    const T* run(Index i, Index j) const { return d_entries.data() + i * d_stride + j * d_depth; }

    /// Every Cₖ becomes `basis` Cₖ `basis`ᴴ.
    void transform(const matrix<T>& basis);

    /// Makes the matrices exactly Hermitian from their upper triangles.
    void mirror();

    matrix<T> layer(Index k) const;

    /// Row i holds entry (i, i) of each matrix, and the padding.
    matrix<T> diagonals() const;

    /// Σₖ factors[k] Cₖ
    matrix<T> combination(const column<double>& factors) const;

    /// Entry (i, j) is Σₖ Cₖ(i, j) · factors(i, k), for real factors laid out as diagonals().
    matrix<T> row_sums(const matrix<T>& factors) const;

    /// diagonals() and row_sums() as they would be after transform(`basis`), at half its cost.
    /// Each factor is the diagonal entry itself or, if `shares` are given, its share over it.
    struct sums {
        matrix<T> diagonals, factors, row_sums;
    };
    sums sums_in(const matrix<T>& basis, const column<double>& shares = {}) const;

    /// The first matrix that is not positive definite, if any.
    std::optional<Index> first_indefinite() const;

    /// Entry (i, j) is Σₖ |Cₖ(i, j)|².
    matrix<double> energies() const;

private:
    stack(Index rows, Index columns, Index count);

    Index d_size, d_count, d_depth, d_stride;
    buffer<T> d_entries;
};

/// Entry (i, j) is the inner product of row i of `left` and row j of `right`, which are real.
template <class T>
matrix<double> row_products(const matrix<T>& left, const matrix<T>& right);

/// The sum of what lies off the diagonal.
double off_diagonal_sum(matrix<double> entries);

} // namespace gr::sparsefusion::jd
