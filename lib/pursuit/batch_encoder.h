#pragma once

#include "pursuit/pursuit.h"
#include "pursuit/unit_atoms.h"

#include <gnuradio/sparsefusion/multitask_somp.h>

namespace gr::sparsefusion::somp {

/// One thread's share of multitask_somp::encode, with the memory that it reuses.
template <class T>
class batch_encoder
{
public:
    /// `options.weights` has one entry per view. `code` has a row for every event in `views`.
    batch_encoder(const std::vector<unit_atoms<T>>& dictionaries, const somp_options& options,
                  const std::vector<matrix_view<T>>& views, size_t batch, sparse_code<T>& code);

    /// Encodes `count` events from `first` on: at most a batch.
    void operator()(size_t first, size_t count);

private:
    /// An event whose pursuit is under way.
    struct progress {
        pursuit<T> state;
        /// Per view, its support's atoms. Kept only when there are no Gram matrices.
        std::vector<std::vector<T>> chosen;
    };

    void load(size_t count);
    void start(progress& event, size_t e);
    void finish(const progress& event, size_t e, double residual);
    double form_residual(const progress& event, size_t e, size_t slot, size_t slots);

    void pursue_by_gram(size_t e);
    void pursue_by_residuals(size_t count);
    void correlate_residuals(size_t slots);
    bool extend(progress& event, size_t e, size_t slot, size_t slots);

    size_t view_count() const { return d_dictionaries.size(); }
    bool crossed() const { return d_options.rule == selection_rule::cross; }
    T* view_of(buffer<T>& events, size_t q, size_t e, size_t count) const;
    T* correlations(size_t q, size_t row);

    const std::vector<unit_atoms<T>>& d_dictionaries;
    const somp_options& d_options;
    const std::vector<matrix_view<T>>& d_views;
    sparse_code<T>& d_code;
    size_t d_batch;
    size_t d_first = 0;
    std::vector<size_t> d_offsets; ///< the numbers in the views before each
    std::vector<double> d_norms;   ///< of the events as given
    buffer<T> d_events;            ///< at unit norm, by view and then by event
    buffer<T> d_residuals;         ///< laid out likewise
    buffer<T> d_correlations;      ///< by dictionary, and then as the events or residuals
    std::vector<progress> d_progress;
    std::vector<kernels::score_term<T>> d_terms;
    std::vector<const T*> d_rows;
    std::vector<T> d_factors;
    std::vector<wide<T>> d_products;
};

} // namespace gr::sparsefusion::somp
