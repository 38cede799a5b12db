#pragma once

#include "separation/principal_axes.h"
#include <vector>

namespace gr::sparsefusion {

/// One window's solution, before ports are assigned. W is double or its complex.
template <class W>
struct components {
    struct traits {
        bool is_source = true;
        /// About how many neighbouring samples count as one observation.
        double memory = 1;
        /// Whether the mean of the output is the source's own, and no offset of the receiver's.
        bool owns_mean = true;
    };

    /// A minimum-variance row per component, strongest first, at unit output power.
    matrix<W> unmixing;
    /// A column per component, scaled so that its own row reads it as 1.
    matrix<W> mixing;
    std::vector<traits> kinds;
    /// Rows that read the remaining axes, which hold noise alone.
    matrix<W> rest;
    double rest_memory = 1;
    /// Whether each channel has a signal that is not coherent with the others'.
    bool incoherent = false;
};

/// The axes in which sources are sought.
template <class W>
class signal_subspace
{
public:
    /// `axes` must outlive this. The first `signal_axes` hold the sources, and at least `least`
    /// are searched, as far as the rank allows.
    signal_subspace(const principal_axes<W>& axes, Eigen::Index signal_axes, Eigen::Index least);

    Eigen::Index size() const { return d_gains.size(); }

    /// Per axis, the gain that brings the sources, without the noise, to unit power. After it
    /// the mixing is unitary.
    const column<double>& gains() const { return d_gains; }

    /// The components that `diagonalizer` takes from the axes after those gains.
    components<W> solve(const matrix<W>& diagonalizer) const;

private:
    const principal_axes<W>& d_axes;
    column<double> d_gains;
};

} // namespace gr::sparsefusion
