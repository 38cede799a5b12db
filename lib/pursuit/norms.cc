#include "pursuit/norms.h"

#include "kernels/inner_products.h"

#include <volk/volk.h>

#include <cmath>

namespace gr::sparsefusion::somp {

template <class T>
double squared_norm(const T* values, size_t count)
{
    const auto* parts = reinterpret_cast<const real_of<T>*>(values);
    const size_t length = count * sizeof(T) / sizeof(*parts);
    real_of<T> sum = 0;
    if constexpr (std::is_same_v<real_of<T>, float>)
        volk_32f_x2_dot_prod_32f_u(&sum, parts, parts, length);
    else
        kernels::gram(&parts, 1, length, &sum);
    return sum;
}

template <class T>
double safe_norm(const T* values, size_t count)
{
    constexpr double least = 1e-20, most = 1e30; // between these, no float's square was lost
    if (const double energy = squared_norm(values, count); energy > least && energy < most)
        return std::sqrt(energy);
    double norm = 0;
    for (size_t i = 0; i < count; ++i)
        if (values[i] != T(0))
            norm = std::hypot(norm, std::abs(wide<T>(values[i])));
    return norm;
}

#define INSTANTIATE(T)                                                                             \
    template double squared_norm(const T*, size_t);                                                \
    template double safe_norm(const T*, size_t);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::somp
