#include "classifier/ridge_regression.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

#include <map>
#include <numeric>

namespace gr::sparsefusion::classification {
namespace {

/// Large beside a row's length, so that the intercept is all but free.
constexpr double intercept_constant = 10;

/// The examples, with those that any case hides last. Returns how many those are.
size_t hidden_last(const std::vector<held_out>& cases, std::vector<size_t>& order)
{
    std::vector<bool> is_hidden(order.size());
    for (const held_out& tried : cases)
        for (const size_t example : *tried.hidden)
            is_hidden[example] = true;
    std::iota(order.begin(), order.end(), 0);
    return order.end() - std::stable_partition(order.begin(), order.end(),
                                               [&](size_t n) { return !is_hidden[n]; });
}

/// Solves x L Lᵀ = b in place, for each row b.
void substitute(const matrix<double>& lower, matrix<double>& rows)
{
    lower.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(rows);
    lower.triangularView<Eigen::Lower>().solveInPlace<Eigen::OnTheRight>(rows);
}

} // namespace

ridge_regression::ridge_regression(const matrix<float>& features,
                                   const std::vector<size_t>& classes,
                                   const std::vector<double>& ridges,
                                   const std::vector<held_out>& cases)
{
    const size_t count = features.rows(), class_count = class_sizes(classes).size();
    std::vector<size_t> order(count), place(count);
    const size_t hidden = hidden_last(cases, order);
    std::vector<const float*> rows(count);
    matrix<double> system(count, count), duals = matrix<double>::Zero(class_count, count);
    for (size_t n = 0; n < count; ++n) {
        place[order[n]] = n;
        rows[n] = &features(order[n], 0);
        duals(classes[order[n]], n) = 1;
    }
    kernels::gram(rows.data(), count, features.cols(), system.data());
    system.array() += intercept_constant;
    for (size_t n = 0; n < count; ++n)
        system(n, n) += ridges[order[n]];
    auto lower = cholesky(system);
    if (!lower)
        throw std::invalid_argument("the ridge is too small for examples that are so alike");
    substitute(*lower, duals);

    intercepts = intercept_constant * duals.rowwise().sum();
    weights.resize(class_count, features.cols());
    const matrix<float> factors = duals.cast<float>();
    kernels::combine<float>(factors.data(), rows.data(), count, kernels::rows_of(weights),
                            class_count, weights.cols());

    // Without its group g an example's error is ([A⁻¹]_gg)⁻¹ α_g (An, Liu and Venkatesh 2007), and
    // the last block of A⁻¹ follows from the last block of A's Cholesky factor.
    held_out_scores.resize(cases.size(), class_count);
    matrix<double> precision = matrix<double>::Identity(hidden, hidden);
    substitute(lower->bottomRightCorner(hidden, hidden), precision);
    std::map<const void*, matrix<double>> errors;
    for (size_t n = 0; n < cases.size(); ++n) {
        const std::vector<size_t>& group = *cases[n].hidden;
        auto& own = errors[&group];
        if (own.size() == 0) {
            matrix<double> block(group.size(), group.size()), pulls(group.size(), class_count);
            for (size_t a = 0; a < group.size(); ++a) {
                pulls.row(a) = duals.col(place[group[a]]).transpose();
                for (size_t b = 0; b < group.size(); ++b)
                    block(a, b) = precision(place[group[a]] + hidden - count,
                                            place[group[b]] + hidden - count);
            }
            own = solve(block, pulls);
        }
        held_out_scores.row(n) =
            -own.row(std::find(group.begin(), group.end(), cases[n].example) - group.begin());
        held_out_scores(n, classes[cases[n].example]) += 1;
    }
}

} // namespace gr::sparsefusion::classification
