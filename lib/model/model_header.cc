#include "model/model_header.h"

#include "model/model_checks.h"
#include "support/require.h"

#include <nlohmann/json.hpp>

namespace gr::sparsefusion {

using nlohmann::json;

void to_json(json& name, kernel_type kernel) { name = kernel_name(kernel); }

void from_json(const json& name, kernel_type& kernel) { kernel = kernel_named(name); }

namespace models {
namespace {

template <class T>
json or_null(const std::optional<T>& value)
{
    return value ? json(*value) : json();
}

template <class T>
std::optional<T> unless_null(const json& value)
{
    return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

/// The library would convert a fraction or a negative number without a word.
size_t whole_number(const json& value)
{
    require(value.is_number_unsigned(), "it is damaged: a count is not a whole number");
    return value;
}

json write_settings(const classifier_settings& settings)
{
    return { { "sparsity", settings.sparsity },       { "kernel", settings.kernel },
             { "standardize", settings.standardize }, { "weights", settings.weights },
             { "widths", settings.widths },           { "ridge", settings.ridge },
             { "threshold", settings.threshold },     { "sharpness", settings.sharpness },
             { "size_bias", settings.size_bias } };
}

classifier_settings read_settings(const json& fields)
{
    return { whole_number(fields.at("sparsity")),
             fields.at("kernel"),
             fields.at("standardize"),
             fields.at("weights"),
             fields.at("widths"),
             fields.at("ridge"),
             fields.at("threshold"),
             fields.value("sharpness", 0.0),
             fields.value("size_bias", 0.0) };
}

json write_options(const classifier_options& options)
{
    return { { "sparsity", or_null(options.sparsity) },
             { "kernel", or_null(options.kernel) },
             { "standardize", or_null(options.standardize) },
             { "weights", options.weights },
             { "widths", options.widths },
             { "ridge", or_null(options.ridge) },
             { "strangers", options.strangers },
             { "least_threshold", options.least_threshold },
             { "most_threshold", options.most_threshold },
             { "view_limits", options.view_limits },
             { "preferred_sparsity", or_null(options.preferred_sparsity) },
             { "preferred_weights", options.preferred_weights } };
}

classifier_options read_options(const json& fields)
{
    const auto count = [](const json& value) {
        return value.is_null() ? std::nullopt : std::optional(whole_number(value));
    };
    return { count(fields.at("sparsity")),
             unless_null<kernel_type>(fields.at("kernel")),
             unless_null<bool>(fields.at("standardize")),
             fields.at("weights"),
             fields.at("widths"),
             unless_null<double>(fields.at("ridge")),
             fields.at("strangers"),
             fields.at("least_threshold"),
             fields.at("most_threshold"),
             fields.value("view_limits", std::vector<double>()),
             count(fields.value("preferred_sparsity", json())),
             fields.value("preferred_weights", std::vector<double>()) };
}

std::vector<example> read_examples(const json& labels, const json& groups)
{
    require(labels.size() == groups.size() && labels.size() <= most_examples,
            "it is damaged: it has ", labels.size(), " labels and ", groups.size(), " groups");
    std::vector<example> examples;
    examples.reserve(labels.size());
    for (size_t n = 0; n < labels.size(); ++n)
        examples.push_back({ {}, labels.at(n), groups.at(n) });
    return examples;
}

/// Stops at more nesting or values than a model has, before they take the memory.
json parse_within_limits(std::string_view text)
{
    // A model has 6 objects, and lists of texts in one of them. Room is left for later fields.
    constexpr size_t deepest = 3, most_objects = 16;
    constexpr size_t most_values = 3 * most_examples + most_notes + 10 * most_views;
    size_t objects = 0, values = 0;
    return json::parse(text, [&](int depth, json::parse_event_t event, const json&) {
        objects += event == json::parse_event_t::object_start;
        values += event == json::parse_event_t::value || event == json::parse_event_t::array_start;
        require(size_t(depth) <= deepest && objects <= most_objects && values <= most_values,
                "it is damaged: its header holds more than a model's can");
        return true;
    });
}

model read_fields(const json& fields)
{
    model loaded;
    for (const auto& size : fields.at("view_sizes"))
        loaded.view_sizes.push_back(whole_number(size));
    loaded.is_complex = fields.at("complex");
    loaded.examples = read_examples(fields.at("labels"), fields.at("groups"));
    if (const auto weights = fields.find("example_weights"); weights != fields.end())
        for (size_t n = 0; n < loaded.examples.size(); ++n)
            loaded.examples[n].weight = weights->at(n);
    loaded.sample_rate = fields.at("sample_rate");
    const json& recipe = fields.at("recipe");
    require(recipe.at("version").is_number_integer(), "it is damaged: a version is not an integer");
    loaded.recipe = { recipe.at("name"), recipe.at("version"), recipe.at("settings") };
    fields.at("notes").get_to(loaded.notes);
    loaded.options = read_options(fields.at("options"));
    if (const json& settings = fields.at("settings"); !settings.is_null())
        loaded.settings = read_settings(settings);
    return loaded;
}

} // namespace

std::string write_model_header(const model& saved)
{
    json labels = json::array(), groups = json::array();
    for (const auto& example : saved.examples) {
        labels.push_back(example.label);
        groups.push_back(example.group);
    }
    const json recipe{ { "name", saved.recipe.name },
                       { "version", saved.recipe.version },
                       { "settings", saved.recipe.settings } };
    json fields{ { "view_sizes", saved.view_sizes },
                 { "complex", saved.is_complex },
                 { "labels", labels },
                 { "groups", groups },
                 { "sample_rate", saved.sample_rate },
                 { "recipe", recipe },
                 { "notes", saved.notes },
                 { "options", write_options(saved.options) },
                 { "settings", saved.settings ? write_settings(*saved.settings) : json() } };
    if (std::any_of(saved.examples.begin(), saved.examples.end(),
                    [](const example& known) { return known.weight != 1; }))
        for (const auto& example : saved.examples)
            fields["example_weights"].push_back(example.weight);
    return fields.dump();
}

model read_model_header(std::string_view text)
{
    try {
        return read_fields(parse_within_limits(text));
    } catch (const json::exception& error) {
        // The library's own words may quote bytes that are not text.
        const std::string code = "(JSON error " + std::to_string(error.id) + ")";
        throw std::invalid_argument("it is damaged: its header lacks a field or is malformed " +
                                    code);
    }
}

} // namespace models
} // namespace gr::sparsefusion
