#include "classifier/class_pursuit.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::classification {
namespace {

/// Later steps choose near the first one's leaders: a longer list hardly changes a verdict.
constexpr size_t least_shortlist = 128;

size_t shortlist_length(size_t sparsity)
{
    return sparsity == 1 ? 1 : least_shortlist + 2 * sparsity;
}

} // namespace

template <class T>
class_pursuit<T>::class_pursuit(const std::vector<view_space<T>>& spaces,
                                const std::vector<handicap>& handicaps,
                                const std::vector<size_t>& classes, size_t class_count,
                                const classifier_settings& settings)
    : d_spaces(spaces), d_handicaps(handicaps), d_classes(classes), d_class_count(class_count),
      d_settings(settings),
      d_atoms(spaces.front().has_gram()
                  ? classes.size()
                  : std::min(classes.size(), shortlist_length(settings.sparsity))),
      d_pursuit(d_atoms, spaces.size(), 1)
{
    if (!spaces.front().has_gram()) {
        d_everyone.emplace(classes.size(), 1);
        d_squares.assign(spaces.size(), std::vector<double>(d_atoms));
    }
}

template <class T>
void class_pursuit<T>::set_view(size_t q, const T* similarities, bool present)
{
    d_pursuit.views[q] = { similarities,          d_spaces[q].squares(),
                           double(present),       present ? d_settings.weights[q] : 0,
                           present ? d_atoms : 0, d_settings.ridge };
}

template <class T>
void class_pursuit<T>::pursue(const std::vector<size_t>& hidden)
{
    d_pursuit.start();
    d_total_weight = 0;
    for (const auto& view : d_pursuit.views)
        d_total_weight += view.weight;
    if (d_everyone)
        narrow_to_shortlist(hidden);
    else
        weigh_examples(d_pursuit.candidates(), hidden);
    for (size_t k = 0; k < d_settings.sparsity; ++k)
        if (!d_pursuit.step([this](size_t q, size_t atom) { return row(q, atom); }))
            break;
}

/// The weight of the views that the event and the example both have.
template <class T>
double class_pursuit<T>::shared_weight(size_t example) const
{
    double weight = 0;
    for (size_t q = 0; q < d_spaces.size(); ++q)
        weight += d_spaces[q].has(example) ? d_pursuit.views[q].weight : 0;
    return weight;
}

/// The same for the chosen examples of one class, which is that of the support's atom k.
template <class T>
double class_pursuit<T>::class_weight_at(size_t k) const
{
    if (d_handicaps.empty())
        return d_total_weight;
    const auto& support = d_pursuit.support();
    double weight = 0;
    for (size_t q = 0; q < d_spaces.size(); ++q) {
        bool is_shared = false;
        for (size_t a = 0; a < support.size() && !is_shared; ++a)
            is_shared = class_at(a) == class_at(k) && d_spaces[q].has(example_of(support[a]));
        weight += is_shared ? d_pursuit.views[q].weight : 0;
    }
    return weight;
}

template <class T>
void class_pursuit<T>::weigh_examples(somp::selector<T>& among_all,
                                      const std::vector<size_t>& hidden)
{
    for (const auto& [example, gain] : d_handicaps)
        if (const double shared = shared_weight(example); shared > 0)
            among_all.set_gain(example, gain * d_total_weight / shared);
    for (const size_t example : hidden)
        among_all.rule_out(example);
}

template <class T>
void class_pursuit<T>::narrow_to_shortlist(const std::vector<size_t>& hidden)
{
    std::vector<kernels::score_term<T>> terms;
    terms.reserve(d_spaces.size());
    for (const auto& view : d_pursuit.views)
        terms.push_back({ view.correlations, float(view.weight) });
    d_everyone->allow_all();
    weigh_examples(*d_everyone, hidden);
    d_shortlist = d_everyone->leaders(terms, d_atoms);
    for (size_t atom = 0; atom < d_shortlist.size() && !d_handicaps.empty(); ++atom)
        d_pursuit.candidates().set_gain(atom, d_everyone->gain(d_shortlist[atom]));

    d_rows_used = 0;
    for (size_t q = 0; q < d_spaces.size(); ++q) {
        auto& view = d_pursuit.views[q];
        buffer<T>& listed = spare_row();
        for (size_t atom = 0; atom < d_shortlist.size(); ++atom) {
            listed[atom] = view.correlations[d_shortlist[atom]];
            d_squares[q][atom] = view.squares[d_shortlist[atom]];
        }
        view.correlations = listed.data();
        view.squares = d_squares[q].data();
    }
}

template <class T>
buffer<T>& class_pursuit<T>::spare_row()
{
    if (d_rows_used == d_rows.size())
        d_rows.emplace_back();
    d_rows[d_rows_used].assign(somp::padded<T>(d_atoms), 0);
    return d_rows[d_rows_used++];
}

template <class T>
const T* class_pursuit<T>::row(size_t q, size_t atom)
{
    if (!d_everyone)
        return d_spaces[q].gram_row(atom);
    T* similarities = spare_row().data();
    d_spaces[q].compare_among(d_shortlist[atom], d_shortlist, similarities);
    return similarities;
}

/// What the support's atom k takes off ‖y − Σ x_a d_a‖², after the earlier atoms of its class.
template <class T>
double class_pursuit<T>::explained(size_t q, size_t k) const
{
    const auto& fit = d_pursuit.fit(q);
    auto left = fit.correlation(k);
    for (size_t a = 0; a < k; ++a)
        if (class_at(a) == class_at(k))
            left -= fit.coefficient(a) * conjugate(fit.product(a, k));
    // An example's similarity to itself is 1. One that lacks the view has no coefficient.
    return 2 * std::real(conjugate(fit.coefficient(k)) * left) - std::norm(fit.coefficient(k));
}

template <class T>
void class_pursuit<T>::describe(verdict& result) const
{
    result.support = d_pursuit.support();
    result.residuals.assign(d_class_count, 1);
    for (size_t k = 0; k < result.support.size(); ++k) {
        result.support[k] = example_of(result.support[k]);
        const double shared = class_weight_at(k);
        for (size_t q = 0; q < d_spaces.size(); ++q)
            result.residuals[class_at(k)] -= explained(q, k) * d_pursuit.views[q].weight / shared;
    }
    result.nearest = std::min_element(result.residuals.begin(), result.residuals.end()) -
                     result.residuals.begin();

    double most_alone = 0;
    result.example.reset();
    for (size_t k = 0; k < result.support.size(); ++k) {
        if (class_at(k) != result.nearest)
            continue;
        double alone = 0;
        for (size_t q = 0; q < d_spaces.size(); ++q)
            alone += std::norm(d_pursuit.fit(q).correlation(k)) * d_pursuit.views[q].weight;
        if (alone /= class_weight_at(k); alone > most_alone) {
            most_alone = alone;
            result.example = result.support[k];
        }
    }
    result.strangeness = std::min(result.residuals[result.nearest], 1 - most_alone);
}

template <class T>
void class_pursuit<T>::describe_views(verdict& result) const
{
    const size_t views = d_spaces.size();
    result.view_residuals.resize(d_class_count * views);
    for (size_t q = 0; q < views; ++q) {
        for (size_t c = 0; c < d_class_count; ++c)
            result.view_residuals[c * views + q] = d_pursuit.views[q].energy > 0 ? 1 : NAN;
        for (size_t k = 0; k < d_pursuit.support().size(); ++k)
            result.view_residuals[class_at(k) * views + q] -= explained(q, k);
    }
    if (!result.example)
        return;
    const auto& support = result.support;
    const size_t k = std::find(support.begin(), support.end(), *result.example) - support.begin();
    result.example_residuals.assign(views, NAN);
    for (size_t q = 0; q < views; ++q)
        if (d_pursuit.views[q].energy > 0 && d_spaces[q].has(*result.example))
            result.example_residuals[q] = 1 - std::norm(d_pursuit.fit(q).correlation(k));
}

template class class_pursuit<float>;
template class class_pursuit<std::complex<float>>;

} // namespace gr::sparsefusion::classification
