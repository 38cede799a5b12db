#pragma once

#include "sparse/dictionary.h"

#include <gnuradio/sparsefusion/model.h>

namespace gr::sparsefusion::sparse {

/// Where one view lies among an event's features, and how it varies over a model's examples.
struct view_statistics {
    view_statistics(const model& taught, size_t view);

    /// Whether the event has this view, which a NaN denies.
    bool present(const double* features) const;

    /// The mean squared distance between two examples. Zero if they are all alike.
    double spread(bool standardized) const;

    size_t first;
    size_t size; ///< in real numbers
    std::vector<double> means;
    std::vector<double> deviations; ///< zero for a constant feature
};

/// One view of a model's examples, seen through a kernel. T is float, or std::complex<float> for
/// the linear kernel on complex views. Every similarity is at most 1 in magnitude.
template <class T>
class view_space
{
public:
    view_space(const model& taught, const classifier_settings& settings, size_t view,
               bool keep_gram);

    size_t size() const { return d_atoms.size(); }

    /// Maps the view into the space. Returns false, with zeros, if there is nothing to compare.
    bool embed(const double* features, T* point) const;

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

    /// Each example's similarity to itself, with the ridge.
    const double* squares() const { return d_squares.data(); }

private:
    view_statistics d_statistics;
    bool d_gaussian;
    std::vector<double> d_centres;
    std::vector<double> d_scales;
    dictionary<T> d_atoms;
    buffer<float> d_norms; ///< squared; infinite where there is no example
    std::vector<double> d_squares;
    buffer<T> d_gram;
    buffer<T> d_points; ///< the atoms as rows, kept in place of the Gram matrix
};

} // namespace gr::sparsefusion::sparse
