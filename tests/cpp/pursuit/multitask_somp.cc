#include "kernels/instruction_sets.h"
#include "naive_somp.h"
#include "random.h"

namespace gr::sparsefusion::testing {
namespace {

template <class T>
std::vector<matrix<T>> random_views(std::mt19937& random, int rows, const std::vector<int>& sizes)
{
    std::vector<matrix<T>> views;
    views.reserve(sizes.size());
    for (const int size : sizes)
        views.push_back(gaussian<T>(random, rows, size));
    return views;
}

template <class T>
std::vector<matrix_view<T>> borrowed(const std::vector<matrix<T>>& views)
{
    return { views.begin(), views.end() };
}

template <class T>
void check_against_naive(const std::vector<int>& sizes, const somp_options& options)
{
    std::mt19937 random(1);
    const auto dictionaries = random_views<T>(random, 70, sizes);
    const auto events = random_views<T>(random, 2, sizes);
    const auto code = multitask_somp<T>(borrowed(dictionaries), options).encode(borrowed(events));
    const double tolerance = 300 * std::numeric_limits<real_of<T>>::epsilon();
    for (int e = 0; e < 2; ++e) {
        std::vector<matrix<exact>> atoms;
        std::vector<column<exact>> event;
        for (size_t q = 0; q < sizes.size(); ++q) {
            atoms.emplace_back(dictionaries[q].template cast<exact>());
            event.emplace_back(events[q].row(e).transpose().template cast<exact>());
        }
        const auto expected = naive_somp(atoms, event, options);
        double energy = 0;
        for (size_t q = 0; q < sizes.size(); ++q) {
            for (size_t k = 0; k < options.sparsity; ++k) {
                BOOST_TEST_REQUIRE(code.support(e, k) == expected.support[k]);
                event[q] -= exact(code.coefficients(e, k * sizes.size() + q)) *
                            atoms[q].row(code.support(e, k)).transpose();
            }
            BOOST_TEST((event[q] - expected.residuals[q]).norm() < tolerance);
            energy += event[q].squaredNorm();
        }
        BOOST_TEST(std::abs(code.residual(e) - std::sqrt(energy)) < tolerance);
    }
}

template <class T>
void check_alone(const multitask_somp<T>& somp, const std::vector<matrix<T>>& events,
                 const sparse_code<T>& batch, int e)
{
    const auto alone = somp.encode({ events[0].middleRows(e, 1), events[1].middleRows(e, 1) });
    BOOST_TEST((alone.support == batch.support.row(e)));
    BOOST_TEST((alone.coefficients == batch.coefficients.row(e)));
    BOOST_TEST(alone.residual(0) == batch.residual(e));
}

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(both_rules_match_a_naive_pursuit, T, sample_types)
{
    for (const double p : { 1.0, 1.5, 2.0, 3.0, double(INFINITY) }) {
        somp_options options{ 4, 0, { 1, 0.5, 2 }, p };
        check_against_naive<T>({ 9, 17, 12 }, options);
        options.gram_bytes = 0;
        check_against_naive<T>({ 9, 17, 12 }, options);
        options.rule = selection_rule::cross;
        check_against_naive<T>({ 11, 11, 11 }, options);
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(every_instruction_set_matches_a_naive_pursuit, T, sample_types)
{
    on_every_instruction_set([] { check_against_naive<T>({ 9, 17 }, { 4, 0, { 1, 2 }, 2 }); });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_code_depends_on_neither_batch_nor_threads, T, sample_types)
{
    std::mt19937 random(2);
    const auto dictionaries = random_views<T>(random, 131, { 7, 33 });
    const auto events = random_views<T>(random, 53, { 7, 33 });
    for (const size_t gram_bytes : { 0, 1 << 30 }) {
        const multitask_somp<T> somp(borrowed(dictionaries),
                                     { 9, 4.0, {}, 1, selection_rule::matched, gram_bytes });
        const auto batch = somp.encode(borrowed(events), 3);
        for (int e = 0; e < 53; ++e)
            check_alone(somp, events, batch, e);
    }
}

} // namespace gr::sparsefusion::testing
