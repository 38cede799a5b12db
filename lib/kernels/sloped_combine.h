#pragma once

#include <complex>
#include <cstddef>

namespace gr::sparsefusion::kernels {

/// A matrix product whose weights and offsets move along straight lines:
///
///     outputs[i][t] = gain · bases[i][t] + Σ_j (w[i][j] + τ s[i][j]) · inputs[j][t]
///
/// where τ is `first_time` + t, held within ± `reach`, and one more input of ones brings the
/// offsets.
struct sloped_combination {
    using T = std::complex<float>;

    /// For each output, w and then s. Each has `input_count` + 1 values.
    const T* lines;
    const T* const* inputs;
    size_t input_count;
    T* const* outputs;
    size_t output_count;
    size_t length;
    float first_time, reach;
    const T* const* bases = nullptr; ///< none, if null
    float gain = 1;
};

/// Outputs must not overlap inputs. While times are multiples of a half, a sample's value does not
/// depend on where in a call it falls.
void sloped_combine(const sloped_combination& job);

} // namespace gr::sparsefusion::kernels
