#include "instruction_sets.h"
#include "kernels/combine.h"
#include "kernels/fir.h"
#include "kernels/inner_products.h"
#include "kernels/line_products.h"
#include "random.h"

namespace gr::sparsefusion::testing {
namespace {

template <class Matrix>
auto row_starts(Matrix& rows, Eigen::Index from = 0)
{
    std::vector<decltype(rows.data())> starts;
    for (Eigen::Index i = 0; i < rows.rows(); ++i)
        starts.push_back(rows.data() + i * rows.cols() + from);
    return starts;
}

template <class T>
double tolerance(int terms)
{
    return 20 * std::numeric_limits<real_of<T>>::epsilon() * (terms + 1);
}

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(inner_products_match_a_plain_product, T, sample_types)
{
    std::mt19937 random(1);
    for (const int rows : { 1, 2, 3, 4, 5, 9 })
        for (const int length : { 0, 1, 15, 64, 2100 }) {
            const auto a = gaussian<T>(random, rows, length);
            const auto b = gaussian<T>(random, 10 - rows, length);
            const matrix<wide<T>> wide_a = a.template cast<wide<T>>();
            const matrix<wide<T>> cross = wide_a.lazyProduct(b.template cast<wide<T>>().adjoint());
            const matrix<wide<T>> own = wide_a.lazyProduct(wide_a.adjoint());
            on_every_instruction_set([&] {
                matrix<wide<T>> sums(rows, b.rows());
                kernels::inner_products(row_starts(a).data(), rows, row_starts(b).data(), b.rows(),
                                        length, sums.data());
                BOOST_TEST((sums - cross).norm() <= tolerance<T>(length));
                sums.resize(rows, rows);
                column<wide<T>> totals(rows);
                kernels::gram(row_starts(a).data(), rows, length, sums.data(), totals.data());
                BOOST_TEST((totals - wide_a.rowwise().sum()).norm() <= tolerance<T>(length));
                BOOST_TEST((sums - own).norm() <= tolerance<T>(length));
            });
        }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(line_products_keep_a_sum_for_each_place, T, sample_types)
{
    constexpr int line = line_length<T>, lines = 3;
    std::mt19937 random(3);
    for (const int rows : { 1, 2, 3, 4, 5, 9 }) {
        const auto a = gaussian<T>(random, rows, lines * line);
        const auto b = gaussian<T>(random, 10 - rows, lines * line);
        matrix<T> expected = matrix<T>::Zero(rows * b.rows(), line);
        for (int k = 0; k < expected.rows(); ++k)
            for (int t = 0; t < a.cols(); ++t)
                expected(k, t % line) += a(k / b.rows(), t) * conjugate(b(k % b.rows(), t));
        on_every_instruction_set([&] {
            matrix<T> sums(expected.rows(), line + 1);
            kernels::line_products(row_starts(a).data(), rows, row_starts(b).data(), b.rows(),
                                   lines, sums.data(), sums.cols());
            BOOST_TEST(sums.leftCols(line).isApprox(expected));
        });
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fir_matches_a_plain_sum_wherever_it_is_cut, T, sample_types)
{
    constexpr int length = 300, cut = 77;
    std::mt19937 random(4);
    const column<T> input = gaussian<T>(random, length + kernels::fir_taps - 1, 1);
    const column<real_of<T>> taps = gaussian<real_of<T>>(random, kernels::fir_taps, 1);
    column<T> expected = column<T>::Zero(length);
    for (int k = 0; k < taps.size(); ++k)
        expected += input.segment(k, length) * taps[k];
    on_every_instruction_set([&] {
        column<T> whole(length), parts(length);
        kernels::fir<T>(taps.data(), input.data(), whole.data(), length);
        kernels::fir<T>(taps.data(), input.data(), parts.data(), cut);
        kernels::fir<T>(taps.data(), &input[cut], &parts[cut], length - cut);
        BOOST_TEST((whole - expected).norm() <= tolerance<T>(length));
        BOOST_TEST((whole == parts));
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(combine_matches_a_plain_product_wherever_it_is_cut, T, sample_types)
{
    std::mt19937 random(2);
    for (const int outputs : { 1, 2, 3, 4, 7 })
        for (const int length : { 1, 15, 83, 2100 }) {
            const auto inputs = gaussian<T>(random, 8 - outputs, length);
            const auto weights = gaussian<T>(random, outputs, inputs.rows());
            const column<T> offsets = gaussian<T>(random, outputs, 1);
            const matrix<T> expected = weights.lazyProduct(inputs).colwise() + offsets;
            const auto combine = [&](matrix<T>& result, int from, int to) {
                kernels::combine(weights.data(), row_starts(inputs, from).data(), inputs.rows(),
                                 row_starts(result, from).data(), outputs, to - from,
                                 offsets.data());
            };
            on_every_instruction_set([&] {
                matrix<T> whole(outputs, length), cut(outputs, length);
                combine(whole, 0, length);
                combine(cut, 0, length / 3);
                combine(cut, length / 3, length);
                BOOST_TEST((whole - expected).norm() <= tolerance<T>(length));
                BOOST_TEST((whole == cut));
            });
        }
}

} // namespace gr::sparsefusion::testing
