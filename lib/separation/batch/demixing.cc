#include "separation/batch/demixing.h"

#include "jd/grouping.h"
#include "linalg/decompositions.h"
#include "separation/batch/likelihood.h"
#include "separation/conditions.h"
#include "support/require.h"

namespace gr::sparsefusion::batch {
namespace {

using Eigen::Index;

/// Shifts along each axis, as lags between the points in row-major order. A lag that wraps round
/// an edge still pairs each source with itself, so it does no harm.
std::vector<Index> shifts_as_lags(const separation_options& options, Index samples)
{
    require(!options.shape.empty(), "method 'mdsobi' needs the shape of the image or volume");
    const std::vector<Index> shifts =
        options.lags.empty() ? std::vector<Index>{ 1, 2, 3, 4 } : options.lags;
    double points = 1;
    for (const Index extent : options.shape) {
        require(extent > 0, "shape holds ", extent, ", but each size must be at least 1");
        points *= extent;
    }
    require(points == samples, "shape makes ", points, " points, but there are ", samples,
            " samples");

    std::vector<Index> lags;
    Index step = samples;
    for (const Index extent : options.shape) {
        step /= extent;
        for (const Index shift : shifts) {
            require(shift > 0, "lags holds ", shift, ", but each must be at least 1");
            if (shift < extent)
                lags.push_back(shift * step);
        }
    }
    require(!lags.empty(), "lags holds no shift that is smaller than the shape");
    return lags;
}

template <class T>
block_diagonalization<wide<T>> demix_groups(const matrix_view<T>& whitened,
                                            source_condition<T>& condition,
                                            const separation_options& options)
{
    using W = wide<T>;
    matrix_set<T> matrices = condition.group_matrices(whitened);
    // The identity keeps the sources white, and gives featureless ones a scale to be judged by.
    append_identity(matrices);
    diagonalization_options<W> settings;
    settings.method =
        options.diagonalizer == solver::automatic ? solver::jacobi : options.diagonalizer;
    require(settings.method != solver::pham, "solver 'pham' cannot find groups; the others can");
    return joint_block_diagonalize<W>({ matrices.begin(), matrices.end() }, *options.groups,
                                      settings);
}

} // namespace

template <class T>
block_diagonalization<wide<T>> demix(const matrix_view<T>& whitened,
                                     const matrix<wide<T>>& covariance,
                                     const separation_options& options)
{
    const bool spatial = options.condition == method::mdsobi;
    require(spatial || options.shape.empty(), "shape is for method 'mdsobi', but the method is '",
            name_of(options.condition), "'");
    source_condition<T> condition(options.condition,
                                  spatial ? shifts_as_lags(options, whitened.cols()) : options.lags,
                                  options.blocks, options.threads);
    if (options.groups)
        jd::check_group_sizes("groups", *options.groups, whitened.rows(), "sources");
    if (options.groups && whitened.rows() > 1)
        return demix_groups(whitened, condition, options);

    const bool all_automatic = options.condition == method::automatic &&
                               options.diagonalizer == solver::automatic && options.lags.empty() &&
                               options.blocks == 0;
    const bool refined =
        all_automatic && whitened.rows() > 1 && whitened.cols() >= fewest_for_likelihood;
    return { refined ? demix_by_likelihood<T>(whitened, covariance, options.threads)
                     : condition.demix(whitened, options.diagonalizer),
             std::vector<Index>(whitened.rows(), 1) };
}

#define INSTANTIATE(T)                                                                             \
    template block_diagonalization<wide<T>> demix<T>(                                              \
        const matrix_view<T>&, const matrix<wide<T>>&, const separation_options&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::batch
