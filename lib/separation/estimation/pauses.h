#pragma once

#include "separation/estimation/signature.h"
#include "separation/rows.h"

#include <optional>
#include <vector>

namespace gr::sparsefusion {

template <class W>
struct pause_solution {
    matrix<W> correction; ///< multiplies the sources
    /// A number per source. Those that the pauses do not tell apart share one.
    std::vector<size_t> groups;
};

/// Sharpens the separation of sources that fall silent, or nothing if none does.
///
/// While a source is silent its output holds only the others' leaks, so a short pause says more
/// than the rest of the window. Pham's (2001) criterion over short blocks weighs it so. Nor does it
/// force the outputs to be uncorrelated, which keyed carriers near one frequency are not.
///
/// `sources` are centred, at unit power and roughly separated.
template <class T>
std::optional<pause_solution<wide<T>>> sharpen_at_pauses(const matrix_view<T>& sources,
                                                         const std::vector<signature>& signatures);

} // namespace gr::sparsefusion
