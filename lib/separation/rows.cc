#include "separation/rows.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion {

using kernels::rows_of;

template <class T>
column<wide<T>> row_means(const matrix_view<T>& rows)
{
    constexpr Eigen::Index run = 1024;
    static const matrix<T> ones = matrix<T>::Ones(1, run);
    column<wide<T>> total = column<wide<T>>::Zero(rows.rows()), sums(rows.rows());
    for (Eigen::Index t = 0; t < rows.cols(); t += run) {
        const auto part = rows.middleCols(t, std::min(run, rows.cols() - t));
        kernels::inner_products<T>(rows_of(part), rows.rows(), rows_of(ones), 1, part.cols(),
                                   sums.data());
        total += sums;
    }
    return total / double(rows.cols());
}

template <class T>
matrix<wide<T>> cross_covariance(const matrix_view<T>& left, const matrix_view<T>& right)
{
    matrix<wide<T>> sums(left.rows(), right.rows());
    kernels::inner_products<T>(rows_of(left), left.rows(), rows_of(right), right.rows(),
                               left.cols(), sums.data());
    sums *= 1.0 / left.cols();
    return sums;
}

template <class T>
matrix<wide<T>> covariance(const matrix_view<T>& rows)
{
    matrix<wide<T>> sums(rows.rows(), rows.rows());
    kernels::gram<T>(rows_of(rows), rows.rows(), rows.cols(), sums.data());
    sums *= 1.0 / rows.cols();
    return sums;
}

template <class T>
matrix<wide<T>> covariance_and_means(const matrix_view<T>& rows)
{
    const Eigen::Index size = rows.rows();
    matrix<wide<T>> sums(size + 1, size);
    kernels::gram<T>(rows_of(rows), size, rows.cols(), sums.data(), sums.row(size).data());
    sums *= 1.0 / rows.cols();
    return sums;
}

template <class T>
matrix<wide<T>> lagged_covariance(const matrix_view<T>& rows, Eigen::Index lag)
{
    return cross_covariance<T>(rows.rightCols(rows.cols() - lag), rows.leftCols(rows.cols() - lag));
}

template <class T>
void apply_matrix(const matrix<wide<T>>& weights, const matrix_view<T>& rows, matrix_span<T> out,
                  const column<wide<T>>& offsets)
{
    const matrix<T>& narrow_weights = weights.template cast<T>();
    const column<T>& narrow_offsets = offsets.template cast<T>();
    kernels::combine<T>(narrow_weights.data(), rows_of(rows), rows.rows(), rows_of(out), out.rows(),
                        rows.cols(), offsets.size() > 0 ? narrow_offsets.data() : nullptr);
}

#define INSTANTIATE(T)                                                                             \
    template column<wide<T>> row_means<T>(const matrix_view<T>&);                                  \
    template matrix<wide<T>> cross_covariance<T>(const matrix_view<T>&, const matrix_view<T>&);    \
    template matrix<wide<T>> covariance<T>(const matrix_view<T>&);                                 \
    template matrix<wide<T>> covariance_and_means<T>(const matrix_view<T>&);                       \
    template matrix<wide<T>> lagged_covariance<T>(const matrix_view<T>&, Eigen::Index);            \
    template void apply_matrix<T>(const matrix<wide<T>>&, const matrix_view<T>&, matrix_span<T>,   \
                                  const column<wide<T>>&);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion
