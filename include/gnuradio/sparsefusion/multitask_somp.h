#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/matrix.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace gr::sparsefusion {

/// How an atom j is scored, from its views d_qj at unit length and the residuals r_q.
enum class selection_rule {
    matched, ///< the p-norm, over views, of w_q |⟨d_qj, r_q⟩|
    cross ///< Σ_q w_q ‖Rᴴ d_qj‖_p: every view meets every residual, so all must have one size
};

struct somp_options {
    size_t sparsity = 10;        ///< the most atoms per event, K
    double tolerance = 0;        ///< stop once the residual's unweighted norm is within this
    std::vector<double> weights; ///< w_q, one per view; empty for equal weights
    double p = 1;                ///< at least 1; infinity is allowed
    selection_rule rule = selection_rule::matched;
    /// The matched rule is several times faster with Gram matrices, and keeps them if they fit
    /// in this many bytes.
    size_t gram_bytes = size_t(512) << 20;
};

/// The codes of a batch, with a row per event.
template <class T>
struct sparse_code {
    matrix<std::int64_t> support; ///< K atoms in the order chosen; -1 after an early stop
    matrix<T> coefficients;       ///< for the atoms as given, at [k * views + view]
    column<double> residual;      ///< the Frobenius norm over all views
};

/// Simultaneous orthogonal matching pursuit with a dictionary per view: an event's views share
/// their atoms, and each has its own coefficients. T is float, double or their complex types.
///
/// The pursuit stops early when no atom explains more than rounding does. In a view where an atom
/// lies in the span of the earlier ones, its coefficient is zero.
///
/// An object never changes, is cheap to copy, and may be used from many threads at once.
template <class T>
class SPARSEFUSION_API multitask_somp
{
public:
    /// Copies the dictionaries. Each has an atom per row; row j of all comes from one event.
    explicit multitask_somp(const std::vector<matrix_view<T>>& dictionaries,
                            somp_options options = {});

    /// Each view has an event per row. An event's code depends neither on the other events nor on
    /// `threads`; 0 takes every core.
    sparse_code<T> encode(const std::vector<matrix_view<T>>& views, size_t threads = 1) const;

private:
    struct state;
    std::shared_ptr<const state> d_state;
};

} // namespace gr::sparsefusion
