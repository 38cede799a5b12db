#include "views/starter.h"

#include "model/radio_recipe.h"

#include <cmath>

namespace gr::sparsefusion::views {
namespace {

struct starter_example {
    const char* label;
    int hundredths[models::family_view_size];
};

constexpr starter_example starter_examples[] = {
#include "views/starter_examples.inc"
};

} // namespace

model starter_model()
{
    model starter;
    starter.recipe = { models::starter_recipe, 1, {} };
    starter.view_sizes = { models::family_view_size };
    starter.notes["view_names"] = { "family" };
    for (const starter_example& known : starter_examples) {
        example& added = starter.examples.emplace_back(example{ {}, known.label, "simulated" });
        for (const int value : known.hundredths)
            added.features.push_back(value / 100.0);
    }
    // The nearest example names an event, unless it is most of the way to another kind.
    constexpr double furthest = 0.8;
    starter.options.strangers = true;
    starter.settings = {
        1, kernel_type::gaussian, false, { 1 }, { 2 }, 0, 1 - std::exp(-furthest * furthest)
    };
    return starter;
}

} // namespace gr::sparsefusion::views
