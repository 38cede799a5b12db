#include "jd/stack.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "kernels/row_pointers.h"

namespace gr::sparsefusion::jd {

using kernels::row_pointers;
using kernels::rows_of;

template <class T>
stack<T>::stack(Index size, Index count) : d_size(size), d_count(count)
{
    constexpr Index line = 64, per_line = line / sizeof(T);
    d_depth = (count + per_line - 1) / per_line * per_line;
    const size_t bytes = size * size * d_depth * sizeof(T);
    size_t room = bytes + line;
    d_memory.reset(new char[room]);
    void* first = d_memory.get();
    d_entries = static_cast<T*>(std::align(line, bytes, first, room));
}

template <class T>
stack<T>::stack(const stack& other) : stack(other.d_size, other.d_count)
{
    std::copy_n(other.d_entries, d_size * d_size * d_depth, d_entries);
}

template <class T>
void stack<T>::transform(const matrix<T>& basis)
{
    // B C is one long product. Its adjoint is C Bᴴ, and of B C Bᴴ one triangle is enough.
    const Index row = d_size * d_depth;
    stack half(d_size, d_count);
    kernels::combine<T>(basis.data(), row_pointers(d_entries, d_size, row), d_size,
                        row_pointers(half.d_entries, d_size, row), d_size, row);
    for (Index i = 0; i < d_size; ++i)
        for (Index j = 0; j < d_size; ++j)
            std::transform(half.run(i, j), half.run(i, j + 1), run(j, i), conjugate<T>);
    constexpr Index band = 8;
    for (Index i = 0; i < d_size; i += band) {
        const Index rows = std::min(band, d_size - i);
        kernels::combine<T>(&basis(i, 0), row_pointers(run(0, i), d_size, row), d_size,
                            row_pointers(half.run(i, i), rows, row), rows, row - i * d_depth);
    }
    *this = std::move(half);
    mirror();
}

template <class T>
void stack<T>::mirror()
{
    for (Index i = 0; i < d_size; ++i)
        for (Index j = i + 1; j < d_size; ++j)
            std::transform(run(i, j), run(i, j + 1), run(j, i), conjugate<T>);
}

template <class T>
matrix<T> stack<T>::layer(Index k) const
{
    matrix<T> result(d_size, d_size);
    for (Index entry = 0; entry < result.size(); ++entry)
        result.data()[entry] = d_entries[entry * d_depth + k];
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
