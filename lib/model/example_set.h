#pragma once

#include <gnuradio/sparsefusion/model.h>

#include <set>
#include <string_view>
#include <tuple>

// Comparing what two models hold.
namespace gr::sparsefusion::models {

/// An example's features, in a form in which a missing view equals itself.
inline std::string_view bytes_of(const example& known)
{
    return { reinterpret_cast<const char*>(known.features.data()),
             known.features.size() * sizeof(double) };
}

/// A model's examples, by label, group and features. The model must stay as it is.
class example_set
{
public:
    explicit example_set(const model& taught)
    {
        for (const example& known : taught.examples)
            d_examples.emplace(known.label, known.group, bytes_of(known));
    }

    bool holds(const example& other) const
    {
        return d_examples.count({ other.label, other.group, bytes_of(other) }) > 0;
    }

private:
    std::set<std::tuple<std::string_view, std::string_view, std::string_view>> d_examples;
};

/// Those of the `wanted` labels that are not among the `present`.
inline std::vector<std::string> missing_from(const std::vector<std::string>& present,
                                             const std::vector<std::string>& wanted)
{
    const std::set<std::string_view> has(present.begin(), present.end());
    std::vector<std::string> missing;
    for (const std::string& label : wanted)
        if (!has.count(label))
            missing.push_back(label);
    return missing;
}

/// The first few labels, for a message.
inline std::string listed(const std::vector<std::string>& labels)
{
    constexpr size_t most = 12;
    std::string text;
    for (size_t n = 0; n < labels.size() && n <= most; ++n)
        text += (n ? ", " : "") + (n < most ? labels[n] : "...");
    return text;
}

} // namespace gr::sparsefusion::models
