#include <gnuradio/sparsefusion/model.h>

#include "model/model_checks.h"
#include "model/radio_recipe.h"
#include "model/series_recipe.h"
#include "support/names.h"

#include <numeric>
#include <unordered_set>

namespace gr::sparsefusion {

constexpr std::array<std::string_view, 3> kernel_names{ "linear", "gaussian", "mean" };

std::string kernel_name(kernel_type kernel) { return std::string(kernel_names[size_t(kernel)]); }

kernel_type kernel_named(const std::string& name)
{
    return parse_name<kernel_type>("kernel", name, kernel_names);
}

void model::learn(example added)
{
    models::check_example(*this, added);
    models::check_example_count(*this, examples.size() + 1);
    models::match_lengths(*this, added);
    examples.push_back(std::move(added));
    settings.reset();
}

bool model::is_radio() const
{
    return recipe.name == models::radio_recipe || recipe.name == models::starter_recipe;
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
