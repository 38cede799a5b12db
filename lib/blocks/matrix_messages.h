#pragma once

#include "support/scalars.h"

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

/// The elements of a vector or a tuple. These three throw for a message of another form.
std::vector<pmt::pmt_t> elements_of(const pmt::pmt_t& sequence);

matrix<std::complex<double>> matrix_from(const pmt::pmt_t& rows);
bool is_complex_matrix(const pmt::pmt_t& rows);

/// Such a matrix as samples of type T need it: for real ones, its real part.
template <class T>
matrix<wide<T>> as_wide(const matrix<std::complex<double>>& values)
{
    if constexpr (is_complex<T>)
        return values;
    else
        return values.real();
}

} // namespace gr::sparsefusion
