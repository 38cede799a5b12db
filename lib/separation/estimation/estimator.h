#pragma once

#include "separation/estimation/components.h"
#include "separation/statistics/conditions.h"

#include <optional>

namespace gr::sparsefusion {

/// What follows the joint diagonalization.
enum class refinement {
    none,
    pauses,     ///< cheap, and gains much where a source falls silent: see pauses.h
    likelihood, ///< several passes that fit each source's distribution: see likelihood/
};

struct estimator_settings {
    method condition = method::automatic;
    solver diagonalizer = solver::automatic;
    refinement refine = refinement::pauses;
    /// Rows that invert the mixing, in place of the minimum-variance ones.
    bool zero_forcing = false;
    /// Empty and zero mean the method's own.
    std::vector<Eigen::Index> lags = {};
    Eigen::Index blocks = 0;
    /// If set, sources are independent only between groups of these sizes. Empty finds the sizes.
    std::optional<std::vector<Eigen::Index>> groups = {};
    size_t threads = 1;
};

/// What a caller already knows. Zeros mean that it does not.
struct scene_knowledge {
    /// Exactly so many are sought, as far as the rank allows, and all count as sources.
    Eigen::Index sources = 0;
    /// Else they are counted, but at least so many components are sought.
    Eigen::Index least_sources = 0;
    /// On each channel. It is used with a known number of sources.
    double noise_power = 0;
    /// Whether the channel moves, so that strong axes too may be ghosts (motion.h).
    bool moving = false;
    /// Whether a given number of sources is only a hypothesis, so that the model is tested too.
    bool is_tentative = false;
};

/// What a stretch says about its sources, in the channels' own coordinates.
template <class W>
struct source_matrices {
    matrix<W> covariance;
    std::vector<matrix<W>> matrices; ///< each of the form A · diagonal · Aᴴ
    Eigen::Index sources = 0;        ///< as counted
    Eigen::Index length = 0;         ///< in samples
};

/// Samples in, components out: whitens, counts, diagonalizes and refines. Streams, recordings and
/// the scanner all separate through this. T is float or its complex.
///
/// Samples that are degenerate or not finite give no components, and never an exception. It keeps
/// its working memory from call to call, so use one object per thread.
template <class T>
class estimator
{
public:
    using W = wide<T>;

    /// Throws std::invalid_argument for bad settings.
    explicit estimator(const estimator_settings& settings = {});

    /// For rows with no offsets, which are not centred.
    components<W> operator()(const matrix_view<T>& channels, const scene_knowledge& known = {});

    /// For rows about `measured.centre`.
    components<W> operator()(const matrix_view<T>& channels, const moments<T>& measured,
                             const scene_knowledge& known = {});

    /// For rows that the caller whitened, and that this overwrites.
    components<W> operator()(whitened_channels<T> whitened, const scene_knowledge& known);

    /// The same in two halves, for callers that look at the matrices or bring their own. With no
    /// samples in the second half, nothing is refined.
    source_matrices<W> matrices_of(const matrix_view<T>& channels, const moments<T>& measured);
    components<W> operator()(const source_matrices<W>& given, Eigen::Index least_sources) const;

private:
    class problem;

    estimator_settings d_settings;
    source_condition<T> d_condition;
    scratch_rows<T> d_white;
    workspace<T> d_work;
};

} // namespace gr::sparsefusion
