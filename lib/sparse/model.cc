#include <gnuradio/sparsefusion/model.h>

#include "kernels/require.h"
#include "sparse/model_checks.h"

#include <numeric>
#include <unordered_set>

namespace gr::sparsefusion {

std::string kernel_name(kernel_type kernel)
{
    return kernel == kernel_type::linear ? "linear" : "gaussian";
}

kernel_type kernel_named(const std::string& name)
{
    require(name == "linear" || name == "gaussian", "kernel is '", name,
            "'; it must be 'linear' or 'gaussian'");
    return name == "linear" ? kernel_type::linear : kernel_type::gaussian;
}

void model::learn(example added)
{
    sparse::check_example(*this, added);
    sparse::check_example_count(*this, examples.size() + 1);
    examples.push_back(std::move(added));
    settings.reset();
}

size_t model::feature_count() const
{
    return (is_complex ? 2 : 1) * std::accumulate(view_sizes.begin(), view_sizes.end(), size_t(0));
}

std::vector<std::string> model::labels() const
{
    std::unordered_set<std::string_view> seen;
    std::vector<std::string> distinct;
    for (const auto& example : examples)
        if (seen.insert(example.label).second)
            distinct.push_back(example.label);
    return distinct;
}

} // namespace gr::sparsefusion
