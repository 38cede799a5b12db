#include "emitters/scene.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::events {

matrix<sample> scene::outputs(const spatial_matrix& weights, const span& values) const
{
    const matrix<sample> conjugates = weights.adjoint().cast<sample>();
    matrix<sample> result(weights.cols(), values.length());
    kernels::combine<sample>(conjugates.data(),
                             kernels::rows_of(rows.middleCols(values.begin, values.length())),
                             rows.rows(), kernels::rows_of(result), result.rows(), result.cols());
    return result;
}

spatial_matrix scene::covariance(const span& values) const
{
    spatial_matrix sums(rows.rows(), rows.rows());
    kernels::gram<sample>(kernels::rows_of(rows.middleCols(values.begin, values.length())),
                          rows.rows(), values.length(), sums.data());
    sums *= 1 / static_cast<double>(values.length());
    return sums;
}

} // namespace gr::sparsefusion::events
