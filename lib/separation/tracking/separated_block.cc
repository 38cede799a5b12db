#include "separation/tracking/separated_block.h"

#include "kernels/inner_products.h"
#include "kernels/sloped_combine.h"

namespace gr::sparsefusion {

void separated_block::load(const matrix_view<T>& channels, const column<W>& offsets, double gain)
{
    d_length = channels.cols();
    d_offsets = offsets;
    d_gain = gain;
    d_channels.resize(channels.rows());
    for (Index i = 0; i < channels.rows(); ++i)
        d_channels[i] = channels.row(i).data();
}

matrix_view<separated_block::T> separated_block::rows(Index first, Index count) const
{
    return Eigen::Map<const matrix<T>, 0, Eigen::OuterStride<>>(d_rows[first], count, d_length,
                                                                Eigen::OuterStride<>(d_stride));
}

void separated_block::make_outputs(const column_filter& filter)
{
    d_output_lines.resize(2 * d_count, channels() + 1);
    for (Index i = 0; i < 2 * d_count; ++i) {
        const auto line = (i % 2 == 0 ? filter.weights() : filter.weight_slopes()).row(i / 2);
        d_output_lines.row(i).head(channels()) = (line * d_gain).cast<T>();
        d_output_lines(i, channels()) = -line.lazyProduct(d_offsets).value() * d_gain;
    }
    const float reach = float(d_length - 1) / 2;
    kernels::sloped_combine({ d_output_lines.data(), d_channels.data(), d_channels.size(),
                              d_rows.data(), size_t(d_count), size_t(d_length), -reach, reach });
}

void separated_block::make_residual(const column_filter& filter)
{
    d_residual_lines.resize(channels(), 2 * (d_count + 1));
    d_residual_lines << -filter.columns().cast<T>(), -(d_offsets * d_gain).cast<T>(),
        -filter.velocities().cast<T>(), column<T>::Zero(channels());
    const float reach = float(d_length - 1) / 2;
    kernels::sloped_combine({ d_residual_lines.data(), d_rows.data(), size_t(d_count),
                              &d_rows[d_count], d_channels.size(), size_t(d_length), -reach, reach,
                              d_channels.data(), float(d_gain) });
}

void separated_block::limit_outputs()
{
    T* const* limited = &d_rows[d_count + channels()];
    d_limiters.resize(d_count);
    for (Index i = 0; i < d_count; ++i)
        d_limiters[i] = kernels::soft_limit(limited[i], d_rows[i], power(i) + 1e-18, d_length);
    d_limited_on_outputs.resize(d_count, d_count);
    kernels::inner_products<T>(limited, d_count, d_rows.data(), d_count, d_length,
                               d_limited_on_outputs.data());
    d_limited_on_outputs *= 1.0 / d_length;
}

void separated_block::separate(const column_filter& filter)
{
    // Zeros follow each output, so that its signature takes in all its samples.
    constexpr Index padding = signature::lags.back();
    d_count = filter.columns().cols();
    auto memory = d_memory(2 * d_count + channels(), d_length + padding);
    memory.topRightCorner(d_count, padding).setZero();
    d_stride = memory.outerStride();
    d_rows.resize(memory.rows());
    for (Index i = 0; i < memory.rows(); ++i)
        d_rows[i] = &memory(i, 0);

    make_outputs(filter);
    if (has_residual())
        make_residual(filter);
    const Index measured = d_count + (has_residual() ? channels() : 0);
    d_moments.resize(measured, measured);
    d_means.resize(measured);
    kernels::gram<T>(d_rows.data(), measured, d_length, d_moments.data(), d_means.data());
    d_moments *= 1.0 / d_length;
    d_means *= 1.0 / d_length;
    d_signatures.resize(d_count);
    for (Index i = 0; i < d_count; ++i)
        d_signatures[i] = signature_of(d_rows[i], d_length + padding);
    if (d_count > 1)
        limit_outputs();
}

double separated_block::noise() const
{
    return has_residual() ? std::real(residual_covariance().trace()) / double(channels() - d_count)
                          : 0;
}

} // namespace gr::sparsefusion
