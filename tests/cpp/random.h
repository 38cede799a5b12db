#pragma once

#include "support/scalars.h"

#include <gnuradio/sparsefusion/matrix.h>

#include <random>
#include <tuple>

namespace gr::sparsefusion::testing {

using narrow_types = std::tuple<float, std::complex<float>>;
using wide_types = std::tuple<double, std::complex<double>>;
using sample_types = std::tuple<float, double, std::complex<float>, std::complex<double>>;

/// Independent Gaussian entries of unit variance.
template <class T>
matrix<T> gaussian(std::mt19937& random, Eigen::Index rows, Eigen::Index columns)
{
    std::normal_distribution<real_of<T>> normal(0, is_complex<T> ? std::sqrt(0.5) : 1);
    matrix<T> result(rows, columns);
    std::generate_n(reinterpret_cast<real_of<T>*>(result.data()),
                    result.size() * (is_complex<T> ? 2 : 1), [&] { return normal(random); });
    return result;
}

} // namespace gr::sparsefusion::testing
