#include "sparse/view_space.h"

#include "kernels/atom_scores.h"
#include "kernels/inner_products.h"
#include "sparse/norms.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion::sparse {

view_statistics::view_statistics(const model& taught, size_t view)
{
    const size_t parts = taught.is_complex ? 2 : 1;
    const auto sizes = taught.view_sizes.begin();
    first = parts * std::accumulate(sizes, sizes + view, size_t(0));
    size = parts * sizes[view];
    means.resize(size);
    deviations.resize(size);

    double count = 0;
    for (const auto& example : taught.examples) {
        if (!present(example.features.data()))
            continue;
        const double share = 1 / ++count;
        for (size_t i = 0; i < size; ++i) { // Welford's update, exact for a constant
            const double offset = example.features[first + i] - means[i];
            means[i] += share * offset;
            deviations[i] += (1 - share) * offset * offset;
        }
    }
    for (size_t i = 0; i < size; i += parts) {
        // A complex feature's parts share one scale, or its phase would bend.
        const double squares = (deviations[i] + deviations[i + parts - 1]) / 2;
        const double deviation = std::sqrt(squares / std::max(count - 1, 1.0));
        const bool only_rounding = deviation <= 1e-14 * std::abs(means[i]);
        std::fill_n(&deviations[i], parts, only_rounding ? 0 : deviation);
    }
}

bool view_statistics::present(const double* features) const
{
    return std::none_of(features + first, features + first + size,
                        [](double value) { return std::isnan(value); });
}

double view_statistics::spread(bool standardized) const
{
    double variance = 0;
    for (const double deviation : deviations)
        variance += standardized ? deviation > 0 : deviation * deviation;
    return 2 * variance;
}

template <class T>
view_space<T>::view_space(const model& taught, const classifier_settings& settings, size_t view,
                          bool keep_gram)
    : d_statistics(taught, view), d_gaussian(settings.kernel == kernel_type::gaussian),
      d_centres(d_statistics.size), d_scales(d_statistics.size, 1),
      d_atoms(taught.examples.size(), d_statistics.size * sizeof(float) / sizeof(T)),
      d_norms(padded<T>(d_atoms.atoms()), INFINITY), d_squares(d_atoms.atoms())
{
    // Centring leaves distances as they are and saves their digits. It would undo the linear
    // kernel's blindness to phase.
    if (d_gaussian || (settings.standardize && !is_complex<T>))
        d_centres = d_statistics.means;
    // A feature that is constant in the examples has no scale, but a change in it marks a stranger.
    const auto& deviations = d_statistics.deviations;
    const double widest = *std::max_element(deviations.begin(), deviations.end());
    for (size_t i = 0; i < d_scales.size(); ++i) {
        if (settings.standardize && widest > 0)
            d_scales[i] = 1 / (deviations[i] > 0 ? deviations[i] : widest);
        if (d_gaussian)
            d_scales[i] /= std::sqrt(settings.widths[view]);
    }

    const size_t count = d_atoms.atoms();
    d_points.resize(count * size());
    for (size_t j = 0; j < count; ++j) {
        T* point = &d_points[j * size()];
        if (!embed(taught.examples[j].features.data(), point))
            continue;
        d_atoms.set(j, point);
        d_norms[j] = squared_norm(point, size());
        d_squares[j] = 1 + settings.ridge;
    }
    if (!keep_gram)
        return;
    const size_t stride = d_norms.size();
    d_gram.resize(count * stride);
    compare(d_points.data(), count, d_gram.data(), stride);
    d_points = buffer<T>();
    for (size_t j = 0; j < count; ++j)
        if (!has(j))
            std::fill_n(&d_gram[j * stride], stride, 0);
}

template <class T>
bool view_space<T>::embed(const double* features, T* point) const
{
    const double* values = features + d_statistics.first;
    const auto scaled = [&](size_t i) { return (values[i] - d_centres[i]) * d_scales[i]; };
    double energy = 0;
    for (size_t i = 0; i < d_statistics.size; ++i)
        energy += scaled(i) * scaled(i);
    if (!std::isfinite(energy) || (energy == 0 && !d_gaussian)) {
        std::fill_n(point, size(), 0);
        return false;
    }
    // A point further out than this is as unlike the examples, and would overflow a float.
    constexpr double furthest = 1e12;
    const double norm = std::sqrt(energy);
    const double gain = d_gaussian ? furthest / std::max(norm, furthest) : 1 / norm;
    for (size_t i = 0; i < d_statistics.size; ++i)
        reinterpret_cast<float*>(point)[i] = gain * scaled(i);
    return true;
}

template <class T>
void view_space<T>::compare(const T* points, size_t count, T* similarities, size_t stride) const
{
    d_atoms.correlate(points, count, similarities, stride);
    if constexpr (!is_complex<T>)
        for (size_t e = 0; d_gaussian && e < count; ++e)
            kernels::gaussians(similarities + e * stride, squared_norm(points + e * size(), size()),
                               d_norms.data(), d_norms.size());
}

template <class T>
const T* view_space<T>::row(size_t example, buffer<T>& scratch) const
{
    if (has_gram())
        return gram_row(example);
    scratch.assign(d_norms.size(), 0);
    if (has(example))
        compare(&d_points[example * size()], 1, scratch.data(), scratch.size());
    return scratch.data();
}

template <class T>
void view_space<T>::compare_among(size_t example, const std::vector<size_t>& others,
                                  T* similarities) const
{
    if (!has(example))
        return;
    const T* point = &d_points[example * size()];
    std::vector<const T*> rows(others.size());
    std::vector<float> norms(padded<T>(others.size()), INFINITY);
    for (size_t n = 0; n < others.size(); ++n) {
        rows[n] = &d_points[others[n] * size()];
        norms[n] = d_norms[others[n]];
    }
    std::vector<wide<T>> products(others.size());
    kernels::inner_products(&point, 1, rows.data(), rows.size(), size(), products.data());
    std::copy(products.begin(), products.end(), similarities);
    if constexpr (!is_complex<T>)
        if (d_gaussian)
            kernels::gaussians(similarities, d_norms[example], norms.data(), norms.size());
}

template class view_space<float>;
template class view_space<std::complex<float>>;

} // namespace gr::sparsefusion::sparse
