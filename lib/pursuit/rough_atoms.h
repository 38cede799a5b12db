#pragma once

#include "pursuit/dictionary.h"

#include <gnuradio/sparsefusion/matrix.h>

namespace gr::sparsefusion::sparse {

/// A dictionary of unit atoms, rounded to 16 bits. A lone event spends its time waiting for the
/// atoms to come from memory, and these come in half the time or less.
template <class T>
class rough_atoms
{
public:
    explicit rough_atoms(const dictionary<T>& exact)
        : d_size(exact.size()), d_columns(padded<T>(exact.atoms())),
          d_panels(exact.panels().size() * parts)
    {
        using real = real_of<T>;
        const auto values = column<real>::Map(reinterpret_cast<const real*>(exact.panels().data()),
                                              d_panels.size());
        d_step = std::max<real>(values.cwiseAbs().maxCoeff(), 1e-6) / INT16_MAX;
        column<std::int16_t>::Map(d_panels.data(), d_panels.size()) =
            (values / d_step).array().rint().template cast<std::int16_t>();
        column<T> atom(d_size);
        for (size_t j = 0; j < exact.atoms(); ++j) {
            exact.get(j, atom.data());
            const auto steps =
                column<real>::Map(reinterpret_cast<const real*>(atom.data()), d_size * parts)
                    .array() /
                d_step;
            d_offset = std::max<double>(d_offset, d_step * (steps - steps.rint()).matrix().norm());
        }
    }

    /// As dictionary::correlate, for one event.
    void correlate(const T* event, T* correlations) const
    {
        const column<T> scaled = column<T>::Map(event, d_size) * d_step;
        kernels::short_panel_products(scaled.data(), d_size, d_panels.data(), d_columns,
                                      correlations);
    }

    /// The most that those correlations differ from the dictionary's, for an event with this
    /// squared norm: by the atoms' offsets, and the rounding in both sums.
    double error(double energy) const
    {
        using limits = std::numeric_limits<real_of<T>>;
        const double numbers = d_size * parts;
        return (d_offset + (numbers + 4) * limits::epsilon()) *
               std::sqrt(energy + numbers * limits::min());
    }

private:
    static constexpr size_t parts = is_complex<T> ? 2 : 1;

    size_t d_size;
    size_t d_columns;
    real_of<T> d_step;
    double d_offset = 0; ///< the furthest that an atom lies from its rough copy
    buffer<std::int16_t> d_panels;
};

} // namespace gr::sparsefusion::sparse
