#pragma once

#include "separation/estimation/estimator.h"
#include "separation/tracking/history.h"

namespace gr::sparsefusion {

/// Separates sources whose carriers beat too slowly for one window, as two AM voices on one
/// channel do. Such carriers are correlated, which misleads every method; but their modulations
/// are not. So one notch, which leaves the mixing as it is, takes the carriers out of all channels,
/// and the rest is solved over several windows, since a voice may pause for longer than one.
class close_carrier_solver
{
public:
    using T = std::complex<float>;
    using W = std::complex<double>;

    /// Replaces `found`, the solution of `window` alone, if it holds such carriers and their
    /// modulation has shown which is which. Returns whether it did.
    bool improve(const matrix_view<T>& window, estimator<T>& estimate, components<W>& found);

    void forget();

private:
    bool modulations_are_apart(const matrix<W>& unmixing, const matrix_view<T>& window,
                               const matrix_view<T>& notched);

    sample_history<T> d_history;
    double d_evidence = 0, d_evidence_variance = 0; ///< that the modulations are apart
    std::optional<components<W>> d_modulations;
    W d_turn; ///< the carriers' phase over line_lag samples
};

} // namespace gr::sparsefusion
