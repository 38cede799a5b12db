#pragma once

#include "support/scalars.h"

#include <gnuradio/sparsefusion/multitask_somp.h>

namespace gr::sparsefusion::testing {

using exact = std::complex<double>;

struct naive_code {
    std::vector<std::int64_t> support;
    std::vector<column<exact>> residuals;
};

/// The pursuit as its definition reads, with residuals kept orthogonal by Gram-Schmidt.
inline naive_code naive_somp(const std::vector<matrix<exact>>& dictionaries,
                             const std::vector<column<exact>>& event, const somp_options& options)
{
    const size_t views = event.size();
    naive_code code{ {}, event };
    const auto p_norm = [&](const auto& entry) {
        double result = 0;
        for (size_t q = 0; q < views; ++q)
            result = std::isinf(options.p) ? std::max(result, entry(q))
                                           : result + std::pow(entry(q), options.p);
        return std::isinf(options.p) ? result : std::pow(result, 1 / options.p);
    };
    const auto score = [&](Eigen::Index j) {
        const auto meets = [&](size_t q, size_t residual) {
            const column<exact> atom = dictionaries[q].row(j).transpose();
            return options.weights[q] * std::abs(atom.dot(code.residuals[residual])) / atom.norm();
        };
        if (options.rule == selection_rule::matched)
            return p_norm([&](size_t q) { return meets(q, q); });
        double sum = 0;
        for (size_t q = 0; q < views; ++q)
            sum += p_norm([&](size_t residual) { return meets(q, residual); });
        return sum;
    };

    std::vector<std::vector<column<exact>>> bases(views);
    while (code.support.size() < options.sparsity) {
        std::vector<double> scores(dictionaries[0].rows());
        for (size_t j = 0; j < scores.size(); ++j)
            scores[j] = std::count(code.support.begin(), code.support.end(), j) ? -1 : score(j);
        code.support.push_back(std::max_element(scores.begin(), scores.end()) - scores.begin());
        for (size_t q = 0; q < views; ++q) {
            column<exact> direction = dictionaries[q].row(code.support.back()).transpose();
            for (const auto& earlier : bases[q])
                direction -= earlier.dot(direction) * earlier;
            direction.normalize();
            code.residuals[q] -= direction.dot(code.residuals[q]) * direction;
            bases[q].push_back(direction);
        }
    }
    return code;
}

} // namespace gr::sparsefusion::testing
