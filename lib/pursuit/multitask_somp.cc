#include <gnuradio/sparsefusion/multitask_somp.h>

#include "model/model_checks.h"
#include "pursuit/batch_encoder.h"
#include "pursuit/batches.h"

namespace gr::sparsefusion {
namespace {

template <class T>
void check_dictionaries(const std::vector<matrix_view<T>>& dictionaries, selection_rule rule)
{
    require(!dictionaries.empty() && dictionaries.size() <= models::most_views, "dictionaries has ",
            dictionaries.size(), " entries; it must have one per view, from 1 to ",
            models::most_views);
    const auto& first = dictionaries.front();
    for (size_t q = 0; q < dictionaries.size(); ++q) {
        const auto& atoms = dictionaries[q];
        require(atoms.size() > 0, "dictionaries[", q, "] is empty; it must have an atom per row");
        require(atoms.rows() == first.rows(), "dictionaries[", q, "] has ", atoms.rows(),
                " atoms, but dictionaries[0] has ", first.rows(),
                "; all must have the same number of atoms, one per row");
        require(rule != selection_rule::cross || atoms.cols() == first.cols(),
                "rule 'cross' needs views of one size, but dictionaries[", q, "] has size ",
                atoms.cols(), " and dictionaries[0] has size ", first.cols());
    }
}

/// Also fills in the weights, with the largest at 1.
somp_options checked_options(somp_options options, size_t views)
{
    models::check_sparsity(options.sparsity);
    require(options.tolerance >= 0, "tolerance is ", options.tolerance, "; it must be at least 0");
    require(options.p >= 1, "p is ", options.p, "; it must be at least 1, or infinity");
    if (options.weights.empty())
        options.weights.assign(views, 1);
    models::check_weights(options.weights, views);
    const double largest = *std::max_element(options.weights.begin(), options.weights.end());
    for (double& weight : options.weights)
        weight /= largest;
    return options;
}

} // namespace

template <class T>
struct multitask_somp<T>::state {
    somp_options options;
    std::vector<somp::unit_atoms<T>> dictionaries;
};

template <class T>
multitask_somp<T>::multitask_somp(const std::vector<matrix_view<T>>& dictionaries,
                                  somp_options options)
{
    check_dictionaries(dictionaries, options.rule);
    auto made = std::make_shared<state>();
    made->options = checked_options(std::move(options), dictionaries.size());
    const size_t atoms = dictionaries.front().rows();
    const double gram_bytes =
        1.0 * sizeof(T) * dictionaries.size() * atoms * somp::padded<T>(atoms);
    const bool keep_gram = made->options.rule == selection_rule::matched &&
                           made->options.sparsity > 1 && gram_bytes <= made->options.gram_bytes;
    for (size_t q = 0; q < dictionaries.size(); ++q)
        made->dictionaries.emplace_back(dictionaries[q], q, keep_gram);
    d_state = std::move(made);
}

template <class T>
sparse_code<T> multitask_somp<T>::encode(const std::vector<matrix_view<T>>& views,
                                         size_t threads) const
{
    const auto& options = d_state->options;
    const auto& dictionaries = d_state->dictionaries;
    require(views.size() == dictionaries.size(), "views has ", views.size(),
            " entries; it must have one for each of the ", dictionaries.size(), " dictionaries");
    const size_t count = views.front().rows();
    for (size_t q = 0; q < views.size(); ++q) {
        require(size_t(views[q].cols()) == dictionaries[q].size(), "views[", q, "] has size ",
                views[q].cols(), ", but its dictionary's atoms have size ", dictionaries[q].size());
        require(size_t(views[q].rows()) == count, "views[", q, "] has ", views[q].rows(),
                " events, but views[0] has ", count);
    }

    sparse_code<T> code{ matrix<std::int64_t>::Constant(count, options.sparsity, -1),
                         matrix<T>::Zero(count, options.sparsity * views.size()),
                         column<double>(count) };
    const size_t rows = views.size() * (options.rule == selection_rule::cross ? views.size() : 1);
    const size_t batch = somp::batch_size(count, rows * dictionaries[0].stride() * sizeof(T));
    in_batches(count, batch, threads,
               [&] { return somp::batch_encoder<T>(dictionaries, options, views, batch, code); });
    return code;
}

#define INSTANTIATE(T) template class multitask_somp<T>;
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion
