#pragma once

#include "separation/convolutive/filters.h"
#include "support/buffer.h"
#include "support/fourier.h"

// Multichannel filtering by FFT, in overlapping blocks. Samples beyond a row's ends count as zero.
// Each object holds its own scratch memory, so use it from one thread at a time.
namespace gr::sparsefusion::convolutive {

using spectra = buffer<sample>;

/// The steps that every use shares. A block gives hop() outputs from size() inputs.
class overlap_save
{
public:
    /// For filters that reach no further than `reach`.
    explicit overlap_save(Index reach);

    Index reach() const { return d_reach; }
    Index size() const { return d_size; }
    Index hop() const { return d_size - 2 * d_reach; }

    /// The spectra, one after another, of the block whose first output is at column `first`.
    void transform(const matrix_view<sample>& rows, Index first, sample* out);
    /// The spectrum of a block that holds `count` outputs, and zeros in its overlaps.
    void transform_outputs(const sample* outputs, Index count, sample* out);
    /// The spectra of a filter's rows, one after another.
    spectra responses_of(const multichannel_filter& filter);
    /// The taps up to `reach` of the filter with this spectrum.
    void taps_of(const sample* spectrum, Index reach, sample* taps);
    /// The first `count` outputs of a block of `rows` spectra.
    void filter(const sample* block, const sample* responses, Index rows, sample* out, Index count,
                sample offset = 0);

private:
    Index d_reach, d_size;
    fourier_transform d_forward, d_backward;
    spectra d_block, d_sum;
};

/// Applies one bank to any rows. An output depends on its place in the call only by rounding.
class bank_convolver
{
public:
    explicit bank_convolver(const filter_bank& bank);

    Index reach() const { return d_steps.reach(); }

    /// Writes each filter's outputs, plus its offset, for `count` columns of `rows` from `first`
    /// on.
    void operator()(const matrix_view<sample>& rows, Index first, Index count,
                    sample* const* outputs, const sample* offsets = nullptr);

private:
    overlap_save d_steps;
    std::vector<spectra> d_responses;
    spectra d_block;
};

/// Holds the spectra of some rows, to apply many filters to them.
class block_spectra
{
public:
    block_spectra(const matrix_view<sample>& rows, Index reach);

    column<sample> filtered(const multichannel_filter& filter);

    /// The adjoint of filtering: entry (i, j) is Σₜ signal(t) · xᵢ*(t + reach − j).
    multichannel_filter correlated(const sample* signal, Index reach);

private:
    overlap_save d_steps;
    Index d_rows, d_length;
    std::vector<spectra> d_blocks;
};

} // namespace gr::sparsefusion::convolutive
