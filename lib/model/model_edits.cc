#include <gnuradio/sparsefusion/model.h>

#include "model/example_set.h"
#include "model/model_checks.h"
#include "model/series_recipe.h"
#include "support/require.h"

#include <algorithm>

namespace gr::sparsefusion {
namespace {

std::vector<size_t> examples_of(const model& taught, const std::string& label)
{
    std::vector<size_t> numbers;
    for (size_t n = 0; n < taught.examples.size(); ++n)
        if (taught.examples[n].label == label)
            numbers.push_back(n);
    require(!numbers.empty(), "the model has no label '", label, "'; it has ",
            taught.examples.empty() ? "none" : models::listed(taught.labels()));
    return numbers;
}

/// SompClassifier lists its classes in a note, where a label that has gone must not linger.
void finish_edit(model& taught, const std::vector<std::string>& earlier_labels)
{
    taught.settings.reset();
    const auto note = taught.notes.find("classes");
    if (note == taught.notes.end())
        return;
    auto& classes = note->second;
    for (const std::string& gone : models::missing_from(taught.labels(), earlier_labels))
        classes.erase(std::remove(classes.begin(), classes.end(), gone), classes.end());
}

void require_same_views(const model& ours, const model& theirs)
{
    const auto source = [](const model& taught) {
        return taught.recipe.name.empty() ? "feature vectors" : taught.recipe.name;
    };
    require(ours.recipe.name == theirs.recipe.name, "a model of ", source(theirs),
            " cannot be merged into one of ", source(ours));
    const bool have_one_layout = ours.is_series()
                                     ? ours.view_sizes.size() == theirs.view_sizes.size()
                                     : ours.view_sizes == theirs.view_sizes;
    require(ours.recipe.version == theirs.recipe.version && have_one_layout &&
                ours.is_complex == theirs.is_complex,
            "the models' views differ in number, size or type");
    for (const char* note : { "view_names", "feature_names" }) {
        const auto a = ours.notes.find(note), b = theirs.notes.find(note);
        require(a == ours.notes.end() || b == theirs.notes.end() || a->second == b->second,
                "the models' ", note, " differ, in name or order");
    }
}

} // namespace

void model::teach(example added)
{
    models::check_example(*this, added);
    models::match_lengths(*this, added);
    const auto earlier_labels = labels();
    bool is_known = false;
    for (example& known : examples)
        if (models::bytes_of(known) == models::bytes_of(added)) {
            known.label = added.label;
            is_known = true;
        }
    if (!is_known)
        learn(std::move(added));
    finish_edit(*this, earlier_labels);
}

void model::rename(const std::string& from, const std::string& to)
{
    require(!to.empty(), "the new label is empty");
    models::check_text(to, "the label");
    const auto earlier_labels = labels();
    for (const size_t n : examples_of(*this, from))
        examples[n].label = to;
    finish_edit(*this, earlier_labels);
}

void model::remove_label(const std::string& label) { remove_examples(examples_of(*this, label)); }

void model::remove_examples(const std::vector<size_t>& numbers)
{
    std::vector<bool> goes(examples.size());
    for (const size_t n : numbers) {
        require(n < examples.size(), "there is no example ", n, "; the model has ", examples.size(),
                ", numbered from 0");
        goes[n] = true;
    }
    const auto earlier_labels = labels();
    std::vector<example> kept;
    for (size_t n = 0; n < examples.size(); ++n)
        if (!goes[n])
            kept.push_back(std::move(examples[n]));
    examples = std::move(kept);
    finish_edit(*this, earlier_labels);
}

void model::merge(const model& other)
{
    require_same_views(*this, other);
    std::vector<example> added = other.examples;
    for (example& theirs : added)
        models::match_lengths(*this, theirs);
    const models::example_set ours(*this);
    added.erase(std::remove_if(added.begin(), added.end(),
                               [&](const example& theirs) { return ours.holds(theirs); }),
                added.end());
    models::check_example_count(*this, examples.size() + added.size());
    std::move(added.begin(), added.end(), std::back_inserter(examples));
    settings.reset();
}

} // namespace gr::sparsefusion
