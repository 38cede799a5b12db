#pragma once

#include "separation/rows.h"
#include "separation/workspace.h"

#include <gnuradio/sparsefusion/separation.h>

namespace gr::sparsefusion::batch {

using Eigen::Index;

/// T in single precision, which is ample once samples are whitened.
template <class T>
using narrow = std::conditional_t<is_complex<T>, std::complex<float>, float>;

/// Reads a caller's recording as rows of x = (channel − offset) · gain. These are near zero mean
/// and unit size, so that no units and no offset cost any precision.
template <class T>
class input
{
public:
    /// Judges offsets and gains from a few samples. `channels` must outlive this object.
    input(const recording_view<T>& channels, size_t threads);

    Index channels() const { return d_channels.rows(); }
    Index samples() const { return d_channels.cols(); }
    column<wide<T>> offsets() const { return d_offsets.template cast<wide<T>>(); }
    /// Minus what x is where the channels are zero.
    column<wide<T>> origin() const { return offsets().cwiseProduct(gains()); }
    column<double> gains() const { return d_gains.template cast<double>(); }

    struct moments {
        column<wide<T>> mean;
        matrix<wide<T>> covariance;
    };

    /// Those of x, or of `basis` · x + `shift`. Throws std::invalid_argument if a sample is not
    /// finite.
    moments measure(const matrix<wide<T>>& basis = {}, const column<wide<T>>& shift = {});

    /// out(t) = weights · x(t) + shift. Out is T or narrow<T>.
    template <class Out>
    void project(const matrix<wide<T>>& weights, const column<wide<T>>& shift,
                 matrix_span<Out> out);

    /// Throws std::invalid_argument that names the first sample that is not finite, if any.
    void require_finite() const;

private:
    void read(Index start, matrix_span<T> rows) const;

    const recording_view<T>& d_channels;
    column<T> d_offsets;
    column<real_of<T>> d_gains;
    workspace<T> d_work;
};

} // namespace gr::sparsefusion::batch
