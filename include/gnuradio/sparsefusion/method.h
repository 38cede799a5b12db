#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <string_view>

namespace gr::sparsefusion {

/// What tells the sources apart. docs/methods.md says which suits which signals.
enum class method {
    automatic,     ///< whichever holds: lags, cumulants and blocks together
    amuse,         ///< different spectra, seen at one lag
    sobi,          ///< different spectra, seen at many lags
    mdsobi,        ///< sobi for images and volumes; not for streams
    fobi,          ///< independence, with a different kurtosis for each source
    jade,          ///< independence, with at most one Gaussian source
    nonstationary, ///< powers or spectra that change differently over time
    sparse,        ///< few sources active at one time and frequency
};

/// "auto", or the name of another enumerator. Else throws std::invalid_argument.
SPARSEFUSION_API method parse_method(std::string_view name);
SPARSEFUSION_API std::string_view name_of(method condition);

} // namespace gr::sparsefusion
