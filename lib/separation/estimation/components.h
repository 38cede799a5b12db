#pragma once

#include "separation/estimation/principal_axes.h"
#include "separation/estimation/signature.h"

#include <algorithm>
#include <vector>

namespace gr::sparsefusion {

struct component_traits {
    bool is_source = true;
    /// Whether the mean of the output is the source's own, and no offset of the receiver's.
    bool owns_mean = true;
    /// Whether that mean shows itself as the carrier of a signal that is exactly on tune.
    bool has_carrier = false;
    /// False for a mixture of sources that nothing tells apart.
    bool resolved = true;
    signature signal = {};
    /// Its correlation with itself at line_lag, which is near 1 in magnitude for a carrier.
    std::complex<double> line = 0;
    /// Components that pauses tell apart have different numbers.
    size_t pause_group = 0;
};

/// What the estimator finds in a stretch of channels. W is double or its complex.
template <class W>
struct components {
    principal_axes<W> axes;
    /// A row per component, strongest first, at unit output power.
    matrix<W> unmixing;
    /// A column per component, scaled so that its own row reads it as 1.
    matrix<W> mixing;
    std::vector<component_traits> kinds;
    /// That of the remaining axes, which hold noise alone.
    signature noise;
    /// The sizes of the groups of consecutive components, if groups were asked for.
    std::vector<Eigen::Index> group_sizes;
    int iterations = 0;
    bool converged = true;
    /// Whether each channel has a signal that is not coherent with the others'.
    bool incoherent = false;
    /// Whether there are more sources than channels.
    bool overloaded = false;
    /// The signs of a moving channel (motion.h), as shares of a source's power: the ghosts outside
    /// the sources' span, and the leak between sources. They are sought when sources are counted.
    double ghosts = 0, leak = 0;

    static components none(const principal_axes<W>& axes)
    {
        components found;
        found.axes = axes;
        found.unmixing.resize(0, axes.powers.size());
        found.mixing.resize(axes.powers.size(), 0);
        return found;
    }

    bool moves() const { return ghosts > 0 || leak > 0; }
    Eigen::Index size() const { return unmixing.rows(); }
    Eigen::Index sources() const
    {
        return std::count_if(kinds.begin(), kinds.end(), [](auto kind) { return kind.is_source; });
    }

    /// Rows that read the remaining axes.
    auto rest() const { return axes.whitening.bottomRows(axes.powers.size() - size()); }
};

} // namespace gr::sparsefusion
