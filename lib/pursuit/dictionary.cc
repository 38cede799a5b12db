#include "pursuit/dictionary.h"

namespace gr::sparsefusion::somp {

template <class T>
dictionary<T>::dictionary(size_t atoms, size_t size)
    : d_atoms(atoms), d_size(size), d_panels(padded<T>(atoms) * size, T(0))
{
}

template <class T>
size_t dictionary<T>::first_number(size_t atom) const
{
    const size_t place = atom % kernels::panel<T>;
    return (atom - place) * d_size + place;
}

template <class T>
void dictionary<T>::set(size_t atom, const T* values)
{
    T* numbers = &d_panels[first_number(atom)];
    for (size_t i = 0; i < d_size; ++i)
        numbers[i * kernels::panel<T>] = conjugate(values[i]);
}

template <class T>
void dictionary<T>::get(size_t atom, T* values) const
{
    const T* numbers = &d_panels[first_number(atom)];
    for (size_t i = 0; i < d_size; ++i)
        values[i] = conjugate(numbers[i * kernels::panel<T>]);
}

template <class T>
void dictionary<T>::correlate(const T* events, size_t count, T* correlations, size_t stride) const
{
    kernels::panel_products(events, count, d_size, d_panels.data(), padded<T>(d_atoms),
                            correlations, stride);
}

#define INSTANTIATE(T) template class dictionary<T>;
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::somp
