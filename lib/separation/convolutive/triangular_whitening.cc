#include "separation/convolutive/triangular_whitening.h"

#include "kernels/combine.h"
#include "linalg/decompositions.h"
#include "support/require.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::convolutive {

triangular_whitening::triangular_whitening(const matrix<wide_sample>& covariance)
    : factor(cholesky(covariance).value_or(matrix<wide_sample>())),
      inverse(matrix<wide_sample>::Zero(factor.rows(), factor.rows()))
{
    require(factor.size() > 0, "the samples are too degenerate to fit filters to");
    // Forward substitution, with each row made from those above it.
    const auto rows = kernels::rows_of(inverse);
    for (Index i = 0; i < factor.rows(); ++i) {
        kernels::combine<wide_sample>(&factor(i, 0), rows, i, &rows[i], 1, i);
        inverse(i, i) = -1;
        inverse.row(i).head(i + 1) /= -factor(i, i).real();
    }
}

} // namespace gr::sparsefusion::convolutive
