#include "instruction_sets.h"
#include "kernels/sloped_combine.h"
#include "kernels/soft_limit.h"
#include "random.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_CASE(sloped_weights_follow_their_lines_wherever_a_call_begins)
{
    using T = std::complex<float>;
    constexpr int length = 77, cut = 13;
    std::mt19937 random(1);
    const matrix<T> lines = gaussian<T>(random, 2, 8), inputs = gaussian<T>(random, 3, length);
    const matrix<T> bases = gaussian<T>(random, 2, length);
    matrix<T> expected = bases * 0.5F;
    for (int t = 0; t < length; ++t) {
        const matrix<T> weights =
            lines.leftCols(4) + lines.rightCols(4) * std::clamp(t - 40.5F, -30.0F, 30.0F);
        expected.col(t) += weights.leftCols(3).lazyProduct(inputs.col(t)) + weights.col(3);
    }
    on_every_instruction_set([&] {
        matrix<T> outputs(2, length);
        const auto write_from = [&](int first) {
            const int count = length - first;
            kernels::sloped_combine({ lines.data(), kernels::rows_of(inputs.rightCols(count)), 3,
                                      kernels::rows_of(outputs.rightCols(count)), 2, size_t(count),
                                      first - 40.5F, 30, kernels::rows_of(bases.rightCols(count)),
                                      0.5F });
            return outputs;
        };
        const matrix<T> whole = write_from(0);
        BOOST_TEST(whole.isApprox(expected));
        BOOST_TEST((write_from(cut) == whole));
    });
}

BOOST_AUTO_TEST_CASE(the_soft_limiter_matches_its_formula)
{
    using T = std::complex<float>;
    std::mt19937 random(2);
    const Eigen::ArrayXcf in = gaussian<T>(random, 77, 1);
    const Eigen::ArrayXf gains = 0.7F / (in.abs2() + 0.7F);
    on_every_instruction_set([&] {
        Eigen::ArrayXcf out(in.size());
        const auto means = kernels::soft_limit(out.data(), in.data(), 0.7F, in.size());
        BOOST_TEST(out.isApprox(in * gains));
        BOOST_TEST(means.slope == gains.square().mean(), boost::test_tools::tolerance(1e-5));
        BOOST_TEST(means.power == out.abs2().mean(), boost::test_tools::tolerance(1e-5));
    });
}

} // namespace gr::sparsefusion::testing
