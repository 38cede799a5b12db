#include "pursuit/batch_encoder.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"

#include <numeric>

namespace gr::sparsefusion::somp {
namespace {

/// The squared residual as the inner products give it, and a bound on its error.
template <class T>
std::pair<double, double> estimated_residual(const pursuit<T>& state)
{
    double left = 0, scale = 0;
    for (size_t q = 0; q < state.views.size(); ++q) {
        left += state.fit(q).left();
        scale += state.fit(q).energy();
        for (size_t a = 0; a < state.support().size(); ++a)
            scale += std::norm(state.fit(q).coefficient(a));
    }
    return { left, least_squares<T>::rounding * scale };
}

} // namespace

template <class T>
batch_encoder<T>::batch_encoder(const std::vector<unit_atoms<T>>& dictionaries,
                                const somp_options& options,
                                const std::vector<matrix_view<T>>& views, size_t batch,
                                sparse_code<T>& code)
    : d_dictionaries(dictionaries), d_options(options), d_views(views), d_code(code),
      d_batch(batch), d_offsets(view_count() + 1), d_norms(batch)
{
    const auto& first = dictionaries.front();
    for (size_t q = 0; q < view_count(); ++q)
        d_offsets[q + 1] = d_offsets[q] + dictionaries[q].size();
    d_events.resize(batch * d_offsets.back());
    d_residuals.resize(d_events.size());
    d_correlations.resize(view_count() * (crossed() ? view_count() : 1) * batch * first.stride());
    for (size_t e = 0; e < (first.has_gram() ? 1 : batch); ++e)
        d_progress.push_back({ pursuit<T>(first.atoms().atoms(), view_count(), options.p),
                               std::vector<std::vector<T>>(view_count()) });
}

template <class T>
T* batch_encoder<T>::view_of(buffer<T>& events, size_t q, size_t e, size_t count) const
{
    return &events[d_offsets[q] * count + e * d_dictionaries[q].size()];
}

template <class T>
T* batch_encoder<T>::correlations(size_t q, size_t row)
{
    const size_t rows = crossed() ? view_count() * d_batch : d_batch;
    return &d_correlations[(q * rows + row) * d_dictionaries[q].stride()];
}

template <class T>
void batch_encoder<T>::operator()(size_t first, size_t count)
{
    d_first = first;
    load(count);
    if (!d_dictionaries.front().has_gram())
        return pursue_by_residuals(count);
    for (size_t q = 0; q < view_count(); ++q)
        d_dictionaries[q].atoms().correlate(view_of(d_events, q, 0, d_batch), count,
                                            correlations(q, 0), d_dictionaries[q].stride());
    for (size_t e = 0; e < count; ++e)
        pursue_by_gram(e);
}

/// Scales each event to unit norm, so that no square overflows or underflows.
template <class T>
void batch_encoder<T>::load(size_t count)
{
    for (size_t e = 0; e < count; ++e) {
        double norm = 0;
        for (size_t q = 0; q < view_count(); ++q) {
            norm =
                std::hypot(norm, safe_norm(d_views[q].row(d_first + e).data(), d_views[q].cols()));
            require(std::isfinite(norm), "event ", d_first + e, " of views[", q,
                    "] holds NaN or infinity; all values must be finite");
        }
        d_norms[e] = norm > 0 ? norm : 1;
        for (size_t q = 0; q < view_count(); ++q)
            divide(d_views[q].row(d_first + e).data(), d_views[q].cols(), d_norms[e],
                   view_of(d_events, q, e, d_batch));
    }
}

template <class T>
void batch_encoder<T>::start(progress& event, size_t e)
{
    for (size_t q = 0; q < view_count(); ++q) {
        const auto& atoms = d_dictionaries[q];
        event.state.views[q] = { correlations(q, e), atoms.squares(),
                                 squared_norm(view_of(d_events, q, e, d_batch), atoms.size()),
                                 d_options.weights[q], atoms.size() };
    }
    event.state.start();
}

template <class T>
void batch_encoder<T>::finish(const progress& event, size_t e, double residual)
{
    const auto& support = event.state.support();
    for (size_t k = 0; k < support.size(); ++k) {
        d_code.support(d_first + e, k) = support[k];
        for (size_t q = 0; q < view_count(); ++q)
            d_code.coefficients(d_first + e, k * view_count() + q) =
                T(event.state.fit(q).coefficient(k) * d_norms[e] /
                  d_dictionaries[q].given_length(support[k]));
    }
    d_code.residual(d_first + e) = residual;
}

/// Writes event e's residuals into one of `slots`, and returns their norm at the event's scale.
template <class T>
double batch_encoder<T>::form_residual(const progress& event, size_t e, size_t slot, size_t slots)
{
    const auto& support = event.state.support();
    double energy = 0;
    for (size_t q = 0; q < view_count(); ++q) {
        const auto& atoms = d_dictionaries[q];
        d_rows.assign(1, view_of(d_events, q, e, d_batch));
        d_factors.assign(1, 1);
        for (size_t a = 0; a < support.size(); ++a) {
            d_rows.push_back(atoms.has_gram() ? atoms.row(support[a])
                                              : &event.chosen[q][a * atoms.size()]);
            d_factors.push_back(T(-event.state.fit(q).coefficient(a)));
        }
        T* residual = view_of(d_residuals, q, slot, slots);
        kernels::combine(d_factors.data(), d_rows.data(), d_rows.size(), &residual, 1,
                         atoms.size());
        energy += squared_norm(residual, atoms.size());
    }
    return std::sqrt(energy) * d_norms[e];
}

/// Forms a residual only where its estimate is too coarse for the question at hand.
template <class T>
void batch_encoder<T>::pursue_by_gram(size_t e)
{
    progress& event = d_progress.front();
    const auto within_tolerance = [&] {
        const auto [left, error] = estimated_residual(event.state);
        const double allowed = std::norm(d_options.tolerance / d_norms[e]);
        return std::abs(left - allowed) > error
                   ? left < allowed
                   : form_residual(event, e, 0, 1) <= d_options.tolerance;
    };
    const auto gram_row = [&](size_t q, size_t atom) { return d_dictionaries[q].gram_row(atom); };

    start(event, e);
    for (size_t k = 0; k < d_options.sparsity; ++k)
        if ((d_options.tolerance > 0 && within_tolerance()) || !event.state.step(gram_row))
            break;
    constexpr double four_digits = 1e-4; // if rounding leaves fewer, the residual is formed
    const auto [left, error] = estimated_residual(event.state);
    finish(event, e,
           error < four_digits * left ? std::sqrt(left) * d_norms[e]
                                      : form_residual(event, e, 0, 1));
}

/// The events advance in step, so that one pass over the dictionaries serves them all.
template <class T>
void batch_encoder<T>::pursue_by_residuals(size_t count)
{
    std::vector<size_t> active(count), next;
    std::iota(active.begin(), active.end(), 0);
    std::vector<double> residuals(count);
    for (const size_t e : active)
        start(d_progress[e], e);

    for (size_t k = 0; !active.empty(); ++k) {
        const size_t slots = active.size();
        for (size_t slot = 0; slot < slots; ++slot)
            residuals[slot] = form_residual(d_progress[active[slot]], active[slot], slot, slots);
        const auto goes_on = [&](double residual) {
            return k < d_options.sparsity && residual > d_options.tolerance;
        };
        if (std::any_of(residuals.begin(), residuals.begin() + slots, goes_on))
            correlate_residuals(slots);
        next.clear();
        for (size_t slot = 0; slot < slots; ++slot) {
            const size_t e = active[slot];
            if (goes_on(residuals[slot]) && extend(d_progress[e], e, slot, slots))
                next.push_back(e);
            else
                finish(d_progress[e], e, residuals[slot]);
        }
        active.swap(next);
    }
}

template <class T>
void batch_encoder<T>::correlate_residuals(size_t slots)
{
    for (size_t q = 0; q < view_count(); ++q)
        d_dictionaries[q].atoms().correlate(view_of(d_residuals, crossed() ? 0 : q, 0, slots),
                                            crossed() ? view_count() * slots : slots,
                                            correlations(q, 0), d_dictionaries[q].stride());
}

template <class T>
bool batch_encoder<T>::extend(progress& event, size_t e, size_t slot, size_t slots)
{
    d_terms.clear();
    for (size_t q = 0; q < view_count(); ++q)
        for (size_t met = 0; met < (crossed() ? view_count() : 1); ++met)
            d_terms.push_back(
                { correlations(q, met * slots + slot), real_of<T>(d_options.weights[q]) });

    // The cross rule can favour a copy of a chosen atom, which adds nothing: look a little further.
    constexpr size_t most_tries = 32;
    const size_t count = event.state.support().size();
    d_products.resize(view_count() * (count + 1));
    for (size_t tries = crossed() ? most_tries : 1; tries > 0; --tries) {
        const auto atom = event.state.candidates().best(d_terms, view_count());
        if (!atom)
            return false;
        for (size_t q = 0; q < view_count(); ++q) {
            const size_t size = d_dictionaries[q].size();
            event.chosen[q].resize((count + 1) * size);
            T* added = &event.chosen[q][count * size];
            d_dictionaries[q].atoms().get(*atom, added);
            d_rows.assign(1, view_of(d_events, q, e, d_batch));
            for (size_t a = 0; a < count; ++a)
                d_rows.push_back(&event.chosen[q][a * size]);
            kernels::inner_products<T>(d_rows.data(), count + 1, &added, 1, size,
                                       &d_products[q * (count + 1)]);
        }
        const auto correlation = [&](size_t q) { return d_products[q * (count + 1)]; };
        const auto product = [&](size_t q, size_t a) {
            return conjugate(d_products[q * (count + 1) + 1 + a]);
        };
        if (event.state.try_atom(*atom, correlation, product))
            return true;
    }
    return false;
}

#define INSTANTIATE(T) template class batch_encoder<T>;
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::somp
