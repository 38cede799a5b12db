#pragma once

#include "classifier/view_space.h"
#include "pursuit/pursuit.h"

#include <gnuradio/sparsefusion/classifier.h>

namespace gr::sparsefusion::classification {

/// An example that lacks a view, or whose weight multiplies its scores by `gain`.
struct handicap {
    size_t example;
    double gain;
};

/// Sparse-representation classification (Wright and others 2009), with joint sparsity across views
/// and a kernel (Shekhar and others 2014). After one event's pursuit among the examples, class c
/// leaves Σ_q w_q ‖y_q − D_q δ_c(x_q)‖², where δ_c zeroes the other classes' coefficients.
///
/// An event and an example are compared in the views that both have.
///
/// Without Gram matrices every step would cost a pass over all examples. So the pursuit then runs
/// among a shortlist: the examples that score highest at its first step.
template <class T>
class class_pursuit
{
public:
    /// `classes` has each example's class. The weights, sparsity and ridge come from `settings`.
    class_pursuit(const std::vector<view_space<T>>& spaces, const std::vector<handicap>& handicaps,
                  const std::vector<size_t>& classes, size_t class_count,
                  const classifier_settings& settings);

    /// A view that is not `present` is left out, and the others share its weight.
    void set_view(size_t q, const T* similarities, bool present);

    /// Call this after setting all the views. The `hidden` examples will not be used.
    void pursue(const std::vector<size_t>& hidden = {});

    /// Fills in the support, the residuals, the nearest class and example, and the strangeness.
    void describe(verdict& result) const;
    void describe_views(verdict& result) const;

private:
    void weigh_examples(somp::selector<T>& among_all, const std::vector<size_t>& hidden);
    void narrow_to_shortlist(const std::vector<size_t>& hidden);
    double shared_weight(size_t example) const;
    double class_weight_at(size_t k) const;
    const T* row(size_t q, size_t atom);
    buffer<T>& spare_row();
    size_t example_of(size_t atom) const { return d_everyone ? d_shortlist[atom] : atom; }
    size_t class_at(size_t k) const { return d_classes[example_of(d_pursuit.support()[k])]; }
    double explained(size_t q, size_t k) const;

    const std::vector<view_space<T>>& d_spaces;
    const std::vector<handicap>& d_handicaps;
    const std::vector<size_t>& d_classes;
    size_t d_class_count;
    const classifier_settings& d_settings;
    size_t d_atoms; ///< all the examples, or the shortlist's length
    somp::pursuit<T> d_pursuit;
    double d_total_weight = 0; ///< of the event's views

    // For the shortlist alone.
    std::optional<somp::selector<T>> d_everyone;
    std::vector<size_t> d_shortlist;
    std::vector<std::vector<double>> d_squares;
    std::vector<buffer<T>> d_rows;
    size_t d_rows_used = 0;
};

} // namespace gr::sparsefusion::classification
