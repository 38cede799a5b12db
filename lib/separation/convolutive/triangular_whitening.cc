#include "separation/convolutive/triangular_whitening.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::convolutive {

// By bordering, a few rows at a time, so that nearly all the work is in the tuned kernels. For new
// rows [C D] of the covariance, the factor's are [B K] with B = C L⁻ᴴ and K Kᴴ = D − B Bᴴ, and the
// inverse's are K⁻¹ [−B L⁻¹ I]. With Eigen's LLT, a window's whole fit takes 1.3 to 1.6 times as
// long.
triangular_whitening::triangular_whitening(const matrix<wide_sample>& covariance)
    : factor(matrix<wide_sample>::Zero(covariance.rows(), covariance.rows())), inverse(factor)
{
    constexpr Index border = 8;
    for (Index done = 0; done < covariance.rows(); done += border) {
        const Index count = std::min(border, covariance.rows() - done);
        matrix<wide_sample> side(count, done), explained(count, count);
        matrix<wide_sample> rows = matrix<wide_sample>::Zero(count, done + count);
        explained.setZero();
        if (done > 0) {
            kernels::inner_products<wide_sample>(
                kernels::rows_of(covariance.middleRows(done, count)), count,
                kernels::rows_of(inverse), done, done, side.data());
            kernels::gram<wide_sample>(kernels::rows_of(side), count, done, explained.data());
            kernels::combine<wide_sample>(side.data(), kernels::rows_of(inverse), done,
                                          kernels::rows_of(rows), count, done);
        }
        const auto corner =
            cholesky<wide_sample>(covariance.block(done, done, count, count) - explained);
        if (!corner)
            throw singular_covariance();
        rows.rightCols(count).diagonal().setConstant(-1);
        factor.block(done, 0, count, done) = side;
        factor.block(done, done, count, count) = *corner;
        const matrix<wide_sample> scaling =
            sparsefusion::inverse(*corner).triangularView<Eigen::Lower>();
        inverse.block(done, 0, count, done + count) = -product(scaling, rows);
    }
}

} // namespace gr::sparsefusion::convolutive
