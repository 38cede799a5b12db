#pragma once

#include "separation/estimation/components.h"

namespace gr::sparsefusion {

/// The first principal axes, in which sources are sought. W is double or its complex.
template <class W>
class signal_subspace
{
public:
    /// The first `size` of `axes`. The first `signal_axes` hold sources, above noise of power
    /// `noise`; with 0, the mean power of the axes that are left out.
    signal_subspace(const principal_axes<W>& axes, Eigen::Index size, Eigen::Index signal_axes,
                    double noise = 0);

    /// For sources that were counted: `signal_axes` hold them, and at least `least` are searched.
    static signal_subspace around(const principal_axes<W>& axes, Eigen::Index signal_axes,
                                  Eigen::Index least);

    Eigen::Index size() const { return d_gains.size(); }

    /// Per axis, the gain √(λ / (λ − σ²)) that brings the sources, without the noise, to unit
    /// power. After it the mixing is unitary.
    const column<double>& gains() const { return d_gains; }

    /// Fills in the components that `diagonalizer` takes from `found.axes` after those gains.
    /// With A its inverse and N the noise, the rows are the minimum-variance (MVDR; Capon 1969)
    /// ones, Aᴴ (A Aᴴ + N)⁻¹, or with `zero_forcing` A⁻¹. Unless grouped, the strongest come first.
    /// The last `echoes` rows stay last.
    void solve(const matrix<W>& diagonalizer, bool zero_forcing, components<W>& found,
               Eigen::Index echoes = 0) const;

private:
    column<double> d_gains;
};

} // namespace gr::sparsefusion
