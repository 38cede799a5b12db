#pragma once

#include "kernels/panel_products.h"
#include "support/buffer.h"

#include <vector>

namespace gr::sparsefusion::somp {

/// `count` atoms, rounded up to the whole panels that the kernels take.
template <class T>
constexpr size_t padded(size_t count)
{
    return (count + kernels::panel<T> - 1) / kernels::panel<T> * kernels::panel<T>;
}

/// One view's atoms, laid out so that an event meets all of them in one pass through memory.
template <class T>
class dictionary
{
public:
    /// All atoms start as zeros.
    dictionary(size_t atoms, size_t size);

    size_t atoms() const { return d_atoms; }
    size_t size() const { return d_size; } ///< the numbers in an atom

    void set(size_t atom, const T* values);
    void get(size_t atom, T* values) const;

    /// Dᴴy for `count` events that follow each other. Event e's padded(atoms()) correlations go
    /// to `correlations + e * stride`, and do not depend on the other events.
    void correlate(const T* events, size_t count, T* correlations, size_t stride) const;

private:
    size_t first_number(size_t atom) const;

    size_t d_atoms;
    size_t d_size;
    buffer<T> d_panels; ///< conjugated, at [panel][number][atom in the panel]
};

} // namespace gr::sparsefusion::somp
