#include "separation/bursts.h"

#include "jd/decompositions.h"
#include "separation/statistics.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion {
namespace {

/// Diagonal matrices that hold sources in place as firmly as their spectra and amplitudes have
/// told them apart. Without them, two sources that never pause would drift together.
template <class W>
std::vector<matrix<W>> anchors(const std::vector<profile>& profiles)
{
    const size_t count = profiles.size();
    std::vector<matrix<W>> result(count + 2 * profile::lags.size(),
                                  matrix<W>::Identity(count, count));
    for (size_t i = 0; i < count; ++i) {
        result[i](i, i) += 0.1 + 2 * std::clamp(-profiles[i].kurtosis, 0.0, 1.0);
        for (size_t k = 0; k < profile::lags.size(); ++k) {
            result[count + 2 * k](i, i) += 0.5 * profiles[i].colour[k].real();
            result[count + 2 * k + 1](i, i) += 0.5 * profiles[i].colour[k].imag();
        }
    }
    return result;
}

} // namespace

template <class T>
std::optional<matrix<wide<T>>> sharpen_at_pauses(const matrix_view<T>& sources,
                                                 const std::vector<profile>& profiles)
{
    using W = wide<T>;
    const Eigen::Index count = sources.rows();
    const Eigen::Index blocks =
        std::min<Eigen::Index>(sources.cols() / std::max<Eigen::Index>(64, 16 * count), 64);
    if (count < 2 || blocks < 4)
        return std::nullopt;

    // A pause is a block in which some mixture of the sources is 10 dB down.
    matrix_set<T> matrices = block_covariances<T>(sources, blocks);
    const matrix<W> identity = matrix<W>::Identity(count, count);
    if (std::all_of(matrices.begin(), matrices.end(), [&](const matrix<W>& block) {
            return cholesky<W>(block - 0.1 * identity).has_value();
        }))
        return std::nullopt;

    diagonalization_options<W> options{ solver::pham, std::vector<double>(blocks, 1.0 / blocks),
                                        identity, 1e-3, 15 };
    for (matrix<W>& block : matrices)
        block.diagonal().array() += 1e-5 * (1 + std::real(block.trace()));
    for (matrix<W>& anchor : anchors<W>(profiles))
        matrices.push_back(std::move(anchor));
    options.weights.resize(matrices.size(), 0.3);
    return joint_diagonalize(matrices, options).diagonalizer;
}

template std::optional<matrix<double>> sharpen_at_pauses<float>(const matrix_view<float>&,
                                                                const std::vector<profile>&);
template std::optional<matrix<std::complex<double>>>
sharpen_at_pauses<std::complex<float>>(const matrix_view<std::complex<float>>&,
                                       const std::vector<profile>&);

} // namespace gr::sparsefusion
