#include "separation/tracking/separated_block.h"

#include "kernels/combine.h"
#include "kernels/scale.h"
#include "separation/rows.h"
#include "support/row_pointers.h"

#include <volk/volk.h>

namespace gr::sparsefusion {

void separated_block::load(const matrix_view<T>& channels, const column<W>& offsets, double gain)
{
    const Index size = channels.rows();
    auto timed = d_timed(size + 1, channels.cols());
    if (channels.cols() != d_length) {
        d_length = channels.cols();
        const float last = 0.5F - 0.5F / float(d_length);
        d_times = Eigen::ArrayXf::LinSpaced(d_length, -last, last);
        d_squares.resize(d_length);
        timed.row(size) = d_times.cast<T>();
    }
    d_offsets = offsets;
    d_gain = gain;
    d_inputs.resize(2 * size + 1);
    for (Index i = 0; i < size; ++i) {
        d_inputs[i] = channels.row(i).data();
        d_inputs[size + i] = &timed(i, 0);
        kernels::scale(&timed(i, 0), d_inputs[i], d_times.data(), d_length);
    }
    d_inputs.back() = &timed(size, 0);
}

void separated_block::separate(const column_filter& filter)
{
    const Index size = channels(), count = d_count = filter.columns().cols();
    matrix<W> still(count + size, size), sloping(count + size, size);
    still.bottomRows(size).setIdentity();
    sloping.bottomRows(size).setZero();
    if (count > 0) {
        still.topRows(count) = filter.weights();
        sloping.topRows(count) = filter.weight_slopes();
        still.bottomRows(size) -= filter.columns().lazyProduct(filter.weights());
        sloping.bottomRows(size) -= filter.columns().lazyProduct(sloping.topRows(count)) +
                                    filter.velocities().lazyProduct(filter.weights());
    }
    still *= d_gain;
    sloping *= d_gain * double(d_length);
    d_weights.resize(count + size, 2 * size + 1);
    d_weights << still.cast<T>(), sloping.cast<T>(), -sloping.lazyProduct(d_offsets).cast<T>();
    const column<T> shifts = -still.lazyProduct(d_offsets).cast<T>();

    const Index limited = count > 1 ? count : 0;
    auto made = d_rows(count + size + limited, d_length);
    d_first_row = made.data();
    d_stride = made.outerStride();
    kernels::combine<T>(d_weights.data(), d_inputs.data(), d_inputs.size(), kernels::rows_of(made),
                        count + size, d_length, shifts.data());
    d_signatures.resize(count);
    d_slopes.resize(count);
    for (Index i = 0; i < count; ++i)
        d_signatures[i] = signature_of(&made(i, 0), d_length);
    for (Index i = 0; i < limited; ++i) {
        volk_32fc_magnitude_squared_32f(d_squares.data(), &made(i, 0), d_length);
        const float knee = d_squares.mean() + 1e-18F;
        d_squares = knee / (d_squares + knee);
        d_slopes[i] = d_squares.square().mean();
        kernels::scale(&made(count + size + i, 0), &made(i, 0), d_squares.data(), d_length);
    }
    d_moments = covariance_and_means<T>(made);
}

double separated_block::noise() const
{
    const Index dimensions = channels() - d_count;
    return dimensions > 0 ? std::real(residual_covariance().trace()) / double(dimensions) : 0;
}

} // namespace gr::sparsefusion
