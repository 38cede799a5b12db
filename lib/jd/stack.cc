#include "jd/stack.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "kernels/line_products.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::jd {

using kernels::row_pointers;
using kernels::rows_of;

namespace {

/// Entry (i, j) of one cache line's worth of the matrices.
template <class T>
using line = Eigen::Array<T, line_length<T>, 1>;

template <class T>
void copy_run(const T* from, Index depth, T* to, bool conjugated = false)
{
    for (Index k = 0; k < depth; k += line_length<T>)
        if (conjugated)
            line<T>::Map(to + k) = line<T>::Map(from + k).conjugate();
        else
            line<T>::Map(to + k) = line<T>::Map(from + k);
}

} // namespace

template <class T>
stack<T>::stack(Index rows, Index columns, Index count) : d_size(rows), d_count(count)
{
    // Rows lie an odd number of lines apart, so that they do not all share one cache set.
    constexpr Index per_line = line_length<T>;
    const Index lines = (count + per_line - 1) / per_line;
    d_depth = lines * per_line;
    d_stride = (columns * lines | 1) * per_line;
    d_entries.resize(rows * d_stride);
}

template <class T>
void stack<T>::transform(const matrix<T>& basis)
{
    // First B C, a few columns at a time. Then B (B C)ᴴ, of which one triangle is enough.
    constexpr Index band = 4;
    stack in(d_size, band, d_count), out(d_size, band, d_count);
    const auto multiply = [&](const T* rows, Index stride, Index first, Index width) {
        kernels::combine<T>(&basis(first, 0), row_pointers(rows, d_size, stride), d_size,
                            row_pointers(out.run(first, 0), d_size - first, out.d_stride),
                            d_size - first, width * d_depth);
    };
    for (Index j = 0; j < d_size; j += band) {
        const Index width = std::min(band, d_size - j);
        multiply(run(0, j), d_stride, 0, width);
        for (Index i = 0; i < d_size; ++i)
            copy_run(out.run(i, 0), width * d_depth, run(i, j));
    }
    for (Index i = 0; i < d_size; i += band) {
        const Index width = std::min(band, d_size - i);
        for (Index r = 0; r < width; ++r)
            for (Index j = 0; j < d_size; ++j)
                copy_run(run(i + r, j), d_depth, in.run(j, r), true);
        multiply(in.run(0, 0), in.d_stride, i, width);
        for (Index r = 0; r < width; ++r)
            for (Index j = i + r; j < d_size; ++j)
                copy_run(out.run(j, r), d_depth, run(i + r, j), true);
    }
    mirror();
}

template <class T>
typename stack<T>::sums stack<T>::sums_in(const matrix<T>& basis,
                                          const column<double>& shares) const
{
    // Row i of B C gives diagonal i and then row i of the sums, all before the last factor Bᴴ.
    const Index band = std::min<Index>(d_size, 16); // rows of B C that are held at once
    const matrix<T>& conjugated = basis.conjugate();
    stack half(band, d_size, d_count);
    sums found{ matrix<T>(d_size, d_depth), matrix<T>::Zero(d_size, d_depth),
                matrix<T>(d_size, d_size) };
    for (Index i = 0; i < d_size; ++i) {
        if (i % band == 0)
            kernels::combine<T>(&basis(i, 0), row_pointers(run(0, 0), d_size, d_stride), d_size,
                                row_pointers(half.run(0, 0), band, half.d_stride),
                                std::min(band, d_size - i), d_size * d_depth);
        const row_pointers<const T> runs(half.run(i % band, 0), d_size, d_depth);
        T *diagonal = &found.diagonals(i, 0), *factors = &found.factors(i, 0);
        kernels::combine<T>(&conjugated(i, 0), runs, d_size, &diagonal, 1, d_depth);
        for (Index k = 0; k < d_count; ++k) {
            const double value = std::real(diagonal[k]);
            diagonal[k] = value;
            factors[k] = shares.size() > 0 ? shares[k] / value : value;
        }
        kernels::inner_products<T>(runs, d_size, &factors, 1, d_depth, &found.row_sums(i, 0));
    }
    found.row_sums = product<T>(found.row_sums, conjugated.transpose());
    return found;
}

// Cholesky's L, a column at a time, for a line's worth of matrices at once. Eigen's, on each matrix
// in turn, would add a fifth to a whole diagonalization.
template <class T>
std::optional<Index> stack<T>::first_indefinite() const
{
    constexpr Index per_line = line_length<T>;
    constexpr double rounded_pivot = 1e-14; // of the diagonal: only rounding kept it above zero
    stack lower(d_size, per_line), explained(1, d_size, per_line);
    for (Index first = 0; first < d_count; first += per_line) {
        Index failed = d_count;
        for (Index j = 0; j < d_size; ++j) {
            const row_pointers<const T> rows(lower.run(j, 0), d_size - j, lower.d_stride);
            kernels::line_products<T>(rows, d_size - j, rows, 1, j, explained.run(0, j), per_line);
            const auto rest = [&](Index i) {
                return line<T>::Map(run(j, i) + first).conjugate() -
                       line<T>::Map(explained.run(0, i));
            };
            const auto pivots = rest(j).real().eval();
            for (Index k = first; k < std::min(failed, first + per_line); ++k)
                if (!(pivots[k - first] > rounded_pivot * std::abs(std::real(run(j, j)[k]))))
                    failed = k;
            const auto scales = pivots.rsqrt().eval();
            for (Index i = j + 1; i < d_size; ++i)
                line<T>::Map(lower.run(i, j)) = rest(i) * scales;
        }
        if (failed < d_count)
            return failed;
    }
    return std::nullopt;
}

template <class T>
void stack<T>::mirror()
{
    for (Index i = 0; i < d_size; ++i) {
        std::transform(run(i, i), run(i, i + 1), run(i, i), [](T v) { return std::real(v); });
        for (Index j = i + 1; j < d_size; ++j)
            copy_run(run(i, j), d_depth, run(j, i), true);
    }
}

template <class T>
matrix<T> stack<T>::layer(Index k) const
{
    matrix<T> result(d_size, d_size);
    for (Index i = 0; i < d_size; ++i)
        for (Index j = 0; j < d_size; ++j)
            result(i, j) = run(i, j)[k];
    return result;
}

template <class T>
matrix<T> stack<T>::diagonals() const
{
    matrix<T> result(d_size, d_depth);
    for (Index i = 0; i < d_size; ++i)
        std::transform(run(i, i), run(i, i + 1), &result(i, 0), [](T v) { return std::real(v); });
    return result;
}

template <class T>
matrix<T> stack<T>::combination(const column<double>& factors) const
{
    matrix<T> padded = matrix<T>::Zero(d_size, d_depth);
    padded.leftCols(d_count).rowwise() = factors.transpose().cast<T>();
    return row_sums(padded);
}

template <class T>
matrix<T> stack<T>::row_sums(const matrix<T>& factors) const
{
    matrix<T> sums(d_size, d_size);
    for (Index i = 0; i < d_size; ++i) {
        const T* row = &factors(i, 0);
        kernels::inner_products<T>(row_pointers(run(i, 0), d_size, d_depth), d_size, &row, 1,
                                   d_depth, &sums(i, 0));
    }
    return sums;
}

template <class T>
matrix<double> stack<T>::energies() const
{
    matrix<double> result(d_size, d_size);
    for (Index i = 0; i < d_size; ++i)
        for (Index j = i; j < d_size; ++j)
            result(i, j) = result(j, i) = column<T>::Map(run(i, j), d_count).squaredNorm();
    return result;
}

template <class T>
matrix<double> row_products(const matrix<T>& left, const matrix<T>& right)
{
    matrix<T> sums(left.rows(), right.rows());
    kernels::inner_products<T>(rows_of(left), left.rows(), rows_of(right), right.rows(),
                               left.cols(), sums.data());
    return sums.real();
}

double off_diagonal_sum(matrix<double> entries)
{
    entries.diagonal().setZero();
    return entries.sum();
}

#define INSTANTIATE(T)                                                                             \
    template class stack<T>;                                                                       \
    template matrix<double> row_products(const matrix<T>&, const matrix<T>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::jd
