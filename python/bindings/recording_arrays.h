#pragma once

#include "binding.h"

#include <gnuradio/sparsefusion/separation.h>

namespace gr::sparsefusion {

/// Returns `call(view)`, for a view of an array that has a row per sample.
template <class Call>
py::object with_recording(const py::array& samples, const Call& call)
{
    require(samples.ndim() == 2, "X has ", samples.ndim(), " dimensions, but must have 2");
    const auto call_as = [&](auto zero) -> py::object {
        using T = decltype(zero);
        constexpr py::ssize_t size = sizeof(T);
        py::array array = py::array_t<T, py::array::forcecast>(samples);
        const auto fits = [&](int axis) {
            return array.strides(axis) > 0 && array.strides(axis) % size == 0;
        };
        if (!fits(0) || !fits(1) || !array.attr("flags").attr("aligned").cast<bool>())
            array = array.attr("copy")();
        using strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
        const Eigen::Map<const matrix<T>, 0, strides> map(
            static_cast<const T*>(array.data()), array.shape(1), array.shape(0),
            strides(array.strides(1) / size, array.strides(0) / size));
        return call(recording_view<T>(map), zero);
    };
    if (samples.dtype().kind() == 'c')
        return samples.itemsize() == 8 ? call_as(std::complex<float>())
                                       : call_as(std::complex<double>());
    return samples.dtype().kind() == 'f' && samples.itemsize() == 4 ? call_as(0.0F) : call_as(0.0);
}

} // namespace gr::sparsefusion
