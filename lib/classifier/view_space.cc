#include "classifier/view_space.h"

#include "kernels/atom_scores.h"
#include "kernels/inner_products.h"
#include "pursuit/norms.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::classification {

template <class T>
view_space<T>::view_space(const model& taught, const classifier_settings& settings, size_t view,
                          bool keep_gram)
    : d_embedding(taught, settings, view),
      d_atoms(taught.examples.size(), d_embedding.size() * sizeof(float) / sizeof(T)),
      d_norms(somp::padded<T>(d_atoms.atoms()), INFINITY), d_squares(d_atoms.atoms())
{
    const size_t count = d_atoms.atoms();
    d_points.resize(count * size());
    for (size_t j = 0; j < count; ++j) {
        T* point = &d_points[j * size()];
        if (!embed(taught.examples[j].features.data(), point))
            continue;
        d_atoms.set(j, point);
        d_norms[j] = somp::squared_norm(point, size());
        d_squares[j] = 1;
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
void view_space<T>::compare(const T* points, size_t count, T* similarities, size_t stride) const
{
    d_atoms.correlate(points, count, similarities, stride);
    if constexpr (!is_complex<T>)
        for (size_t e = 0; d_embedding.by_distance() && e < count; ++e)
            kernels::gaussians(similarities + e * stride,
                               somp::squared_norm(points + e * size(), size()), d_norms.data(),
                               d_norms.size());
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
    std::vector<float> norms(somp::padded<T>(others.size()), INFINITY);
    for (size_t n = 0; n < others.size(); ++n) {
        rows[n] = &d_points[others[n] * size()];
        norms[n] = d_norms[others[n]];
    }
    std::vector<wide<T>> products(others.size());
    kernels::inner_products(&point, 1, rows.data(), rows.size(), size(), products.data());
    std::copy(products.begin(), products.end(), similarities);
    if constexpr (!is_complex<T>)
        if (d_embedding.by_distance())
            kernels::gaussians(similarities, d_norms[example], norms.data(), norms.size());
}

template class view_space<float>;
template class view_space<std::complex<float>>;

} // namespace gr::sparsefusion::classification
