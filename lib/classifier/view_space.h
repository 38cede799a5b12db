#pragma once

#include "classifier/embedding.h"
#include "pursuit/dictionary.h"

namespace gr::sparsefusion::classification {

/// One view of a model's examples, seen through a kernel. T is float, or std::complex<float> for
/// the linear kernel on complex views. Every similarity is at most 1 in magnitude.
template <class T>
class view_space
{
public:
    view_space(const model& taught, const classifier_settings& settings, size_t view,
               bool keep_gram);

    size_t size() const { return d_atoms.size(); }

    bool embed(const double* features, T* point) const
    {
        return d_embedding(features, reinterpret_cast<float*>(point));
    }

    /// As dictionary::correlate, for embedded points.
    void compare(const T* points, size_t count, T* similarities, size_t stride) const;

    /// An example's similarities to all: a stored row, or one worked out into `scratch`.
    const T* row(size_t example, buffer<T>& scratch) const;

    bool has_gram() const { return !d_gram.empty(); }
    const T* gram_row(size_t example) const { return &d_gram[example * d_norms.size()]; }

    /// Without the Gram matrix: an example's similarities to some `others`. They go into whole
    /// panels, which the caller has zeroed.
    void compare_among(size_t example, const std::vector<size_t>& others, T* similarities) const;

    bool has(size_t example) const { return d_squares[example] > 0; }

    /// Each example's similarity to itself: 1, or 0 if it lacks the view.
    const double* squares() const { return d_squares.data(); }

private:
    embedding d_embedding;
    somp::dictionary<T> d_atoms;
    buffer<float> d_norms; ///< squared; infinite where there is no example
    std::vector<double> d_squares;
    buffer<T> d_gram;
    buffer<T> d_points; ///< the atoms as rows, kept in place of the Gram matrix
};

} // namespace gr::sparsefusion::classification
