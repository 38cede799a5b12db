#pragma once

#include <complex>
#include <type_traits>

namespace gr::sparsefusion {

/// float for float and std::complex<float>; double for the other two.
template <class T>
using real_of = decltype(std::abs(T{}));

template <class T>
constexpr bool is_complex = !std::is_same_v<T, real_of<T>>;

/// T in double precision. Samples may be floats; sums and small matrices are wide.
template <class T>
using wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;

/// A cache line, and the number of samples in one.
constexpr size_t line_bytes = 64;
template <class T>
constexpr size_t line_length = line_bytes / sizeof(T);

/// The conjugate, of the same type (std::conj makes a real number complex).
template <class T>
T conjugate(T value)
{
    if constexpr (is_complex<T>)
        return std::conj(value);
    else
        return value;
}

} // namespace gr::sparsefusion

/// Applies a macro that instantiates templates to each of the four sample types.
#define SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(apply)                                                   \
    apply(float) apply(double) apply(std::complex<float>) apply(std::complex<double>)
