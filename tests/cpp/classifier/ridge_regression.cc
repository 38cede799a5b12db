#include "classifier/ridge_regression.h"

#include "kernels/instruction_sets.h"
#include "kernels/shares_above.h"
#include "random.h"

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_CASE(held_out_scores_are_those_of_a_fit_without_the_group)
{
    using namespace classification;
    std::mt19937 random(1);
    const matrix<float> features = gaussian<float>(random, 9, 6) / 2;
    const std::vector<size_t> classes{ 0, 1, 2, 0, 1, 2, 0, 1, 1 };
    const std::vector<double> ridges{ 0.1, 0.2, 0.3, 0.1, 0.2, 0.3, 0.1, 0.2, 0.3 };
    const auto first = std::make_shared<std::vector<size_t>>(std::vector<size_t>{ 0, 1 });
    const auto other = std::make_shared<std::vector<size_t>>(1, 5);
    const ridge_regression whole(features, classes, ridges, { { 1, first }, { 5, other } });
    const ridge_regression without(features.bottomRows(7), { classes.begin() + 2, classes.end() },
                                   { ridges.begin() + 2, ridges.end() }, {});
    for (int c = 0; c < 3; ++c)
        BOOST_TEST(std::abs(whole.held_out_scores(0, c) - without.intercepts[c] -
                            without.weights.row(c).dot(features.row(1))) < 1e-4);
}

BOOST_AUTO_TEST_CASE(shares_above_levels_match_a_plain_count_at_any_length)
{
    std::mt19937 random(2);
    const matrix<float> values = gaussian<float>(random, 1, 40 + kernels::shares_slack);
    on_every_instruction_set([&] {
        for (const int length : { 1, 15, 16, 17, 40 }) {
            const float levels[]{ -9, values(0), 0.3F };
            float shares[3];
            kernels::shares_above(values.data(), length, levels, 3, shares);
            for (int k = 0; k < 3; ++k)
                BOOST_TEST(std::lround(shares[k] * length) ==
                           (values.leftCols(length).array() > levels[k]).count());
        }
    });
}

} // namespace gr::sparsefusion::testing
