#pragma once

#include "kernels/require.h"

#include <gnuradio/sparsefusion/matrix.h>
#include <pmt/pmt.h>

// In messages a matrix is a vector of rows, each a uniform vector, as GNU Radio's Multiply by
// Matrix block takes it.
namespace gr::sparsefusion {

inline pmt::pmt_t uniform_vector(const float* data, size_t n)
{
    return pmt::init_f32vector(n, data);
}
inline pmt::pmt_t uniform_vector(const double* data, size_t n)
{
    return pmt::init_f64vector(n, data);
}
inline pmt::pmt_t uniform_vector(const std::complex<float>* data, size_t n)
{
    return pmt::init_c32vector(n, data);
}
inline pmt::pmt_t uniform_vector(const std::complex<double>* data, size_t n)
{
    return pmt::init_c64vector(n, data);
}

template <class T>
pmt::pmt_t to_message(const matrix<T>& values)
{
    pmt::pmt_t rows = pmt::make_vector(values.rows(), pmt::PMT_NIL);
    for (Eigen::Index i = 0; i < values.rows(); ++i)
        pmt::vector_set(rows, i, uniform_vector(values.row(i).data(), values.cols()));
    return rows;
}

} // namespace gr::sparsefusion
