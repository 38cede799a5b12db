#pragma once

#include "pursuit/least_squares.h"
#include "pursuit/selector.h"

namespace gr::sparsefusion::somp {

/// What a pursuit needs to know of one view of an event.
template <class T>
struct pursued_view {
    const T* correlations; ///< Dᴴy, padded to whole panels
    const double* squares; ///< dᴴd of each atom
    double energy;         ///< yᴴy
    double weight;
    size_t dimension;
    double ridge = 0; ///< added to the squares
};

/// Simultaneous orthogonal matching pursuit (Tropp, Gilbert and Strauss 2006) with a dictionary D_q
/// per view. Each step adds the atom j with the largest p-norm, over views, of w_q |d_qjᴴ r_q|, and
/// refits each view by least squares on the support Λ:
///
///     x_q = (D_qΛᴴ D_qΛ + ridge · I)⁻¹ D_qΛᴴ y_q        D_qᴴ r_q = D_qᴴ y_q − D_qᴴ D_qΛ x_q
///
/// The second form is Batch-OMP's (Rubinstein, Zibulevsky and Elad 2008). It needs inner products
/// alone, so they may come from a kernel. One object serves many events in turn.
template <class T>
class pursuit
{
public:
    pursuit(size_t atoms, size_t views, double p)
        : views(views), d_selector(atoms, p), d_fits(views), d_rows(views), d_factors(views)
    {
    }

    /// The caller fills these in before start().
    std::vector<pursued_view<T>> views;

    void start()
    {
        d_selector.allow_all();
        d_support.clear();
        for (size_t q = 0; q < views.size(); ++q) {
            d_fits[q].start(views[q].energy, views[q].dimension);
            d_rows[q].clear();
        }
    }

    selector<T>& candidates() { return d_selector; }
    const std::vector<size_t>& support() const { return d_support; }
    const least_squares<T>& fit(size_t view) const { return d_fits[view]; }

    /// Adds `atom` unless it helps no weighted view. In view q, `correlation(q)` is dᴴy and
    /// `product(q, a)` is d_aᴴ d, where d_a is support()[a]. Either way the atom is no candidate
    /// any more.
    template <class Correlation, class Product>
    bool try_atom(size_t atom, const Correlation& correlation, const Product& product)
    {
        d_selector.rule_out(atom);
        bool helps = false;
        for (size_t q = 0; q < views.size(); ++q)
            helps |= d_fits[q].propose([&](size_t a) { return product(q, a); },
                                       views[q].squares[atom] + views[q].ridge, correlation(q)) &&
                     views[q].weight > 0;
        if (!helps)
            return false;
        for (auto& fit : d_fits)
            fit.accept();
        d_support.push_back(atom);
        return true;
    }

    /// One step of the matched rule that forms no residual. `gram_row(q, atom)` is Dᴴd in view q,
    /// and must stay valid until the next start(). Returns false when nothing can be added.
    template <class GramRow>
    bool step(const GramRow& gram_row)
    {
        const size_t count = d_support.size();
        d_terms.clear();
        for (size_t q = 0; q < views.size(); ++q) {
            if (d_rows[q].size() < count)
                d_rows[q].push_back(gram_row(q, d_support.back()));
            if (d_factors[q].size() < count)
                d_factors[q].resize(2 * count);
            for (size_t a = 0; a < count; ++a)
                d_factors[q][a] = T(-d_fits[q].coefficient(a));
            if (views[q].weight > 0)
                d_terms.push_back({ views[q].correlations, real_of<T>(views[q].weight),
                                    d_rows[q].data(), d_factors[q].data(), count });
        }
        const std::optional<size_t> atom = d_selector.best(d_terms, d_terms.size());
        if (!atom)
            return false;
        return try_atom(
            *atom, [&](size_t q) { return views[q].correlations[*atom]; },
            [&](size_t q, size_t a) { return conjugate(d_rows[q][a][*atom]); });
    }

private:
    selector<T> d_selector;
    std::vector<size_t> d_support;
    std::vector<least_squares<T>> d_fits;
    std::vector<std::vector<const T*>> d_rows;
    std::vector<std::vector<T>> d_factors;
    std::vector<kernels::score_term<T>> d_terms;
};

} // namespace gr::sparsefusion::somp
