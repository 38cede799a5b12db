#include "separation/convolutive/echo_test.h"
#include "separation/convolutive/overlap_save.h"
#include "separation/convolutive/radio_fit.h"
#include "separation/convolutive/room_fit.h"
#include "support/require.h"
#include "support/row_pointers.h"
#include "support/scalars.h"

#include <gnuradio/sparsefusion/convolutive.h>

namespace gr::sparsefusion {
namespace convolutive {
namespace {

/// More add little to a radio fit, whose error is then below −30 dB.
constexpr Index most_radio_samples = 1 << 16;
/// Speech gives the test few independent observations, so it is shown many samples.
constexpr Index most_tested_samples = 1 << 17;

/// The value, or for real T its real part.
template <class T>
precise<T> part_of(wide_sample value)
{
    if constexpr (is_complex<T>)
        return value;
    else
        return value.real();
}

/// The value, or for real T its magnitude with the sign of its real part.
template <class T>
precise<T> narrowed(wide_sample value)
{
    if constexpr (is_complex<T>)
        return value;
    else
        return std::copysign(std::abs(value), value.real());
}

/// `gain` · (`count` columns from `first` on − `mean`).
template <class T>
matrix<sample> as_samples(const recording_view<T>& rows, Index first, Index count,
                          const column<precise<T>>& mean, double gain)
{
    matrix<sample> result(rows.rows(), count);
    for (Index i = 0; i < rows.rows(); ++i)
        for (Index t = 0; t < count; ++t)
            result(i, t) = sample(gain * (precise<T>(rows(i, first + t)) - mean[i]));
    return result;
}

/// The `length` columns with the most power, centred and brought near unit power.
template <class T>
matrix<sample> loudest_stretch(const recording_view<T>& channels, const column<precise<T>>& mean,
                               Index length)
{
    length = std::min(length, channels.cols());
    const auto power_at = [&](Index t) {
        return (channels.col(t).template cast<precise<T>>() - mean).squaredNorm();
    };
    double energy = 0, most = 0;
    Index best = 0;
    for (Index t = 0; t < channels.cols(); ++t) {
        energy += power_at(t) - (t >= length ? power_at(t - length) : 0);
        if (t + 1 >= length && energy > most) {
            most = energy;
            best = t + 1 - length;
        }
    }
    return as_samples<T>(channels, best, length, mean, most > 0 ? std::sqrt(length / most) : 0);
}

/// bank ∗ (rows − before) + after
template <class T>
matrix<T> filtered(const filter_bank& bank, const recording_view<T>& rows,
                   const column<precise<T>>& before, const column<precise<T>>& after)
{
    require(rows.rows() == before.size(), "there are ", rows.rows(),
            " signals, but the filters take ", before.size());
    const Index reach = reach_of(bank.at(0)), chunk = std::max<Index>(48 * reach, 1 << 14);
    bank_convolver convolve(bank);
    matrix<T> result(bank.size(), rows.cols());
    matrix<sample> outputs(bank.size(), std::min(chunk, rows.cols()));
    for (Index first = 0; first < rows.cols(); first += chunk) {
        const Index count = std::min(chunk, rows.cols() - first);
        const Index from = std::max<Index>(first - reach, 0);
        const Index to = std::min(first + count + reach, rows.cols());
        const matrix<sample> inputs = as_samples<T>(rows, from, to - from, before, 1);
        require(inputs.allFinite(), "the samples hold NaN, infinity or a value above 1e38");
        convolve(inputs, first - from, count, kernels::rows_of(outputs));
        for (Index k = 0; k < result.rows(); ++k)
            for (Index t = 0; t < count; ++t)
                result(k, first + t) = T(part_of<T>(outputs(k, t)) + after[k]);
    }
    return result;
}

/// `mixing` has a filter for each source.
template <class T>
void set_filters(convolutive_separation<T>& result, const filter_bank& unmixing,
                 const filter_bank& mixing, const std::vector<double>& frequencies)
{
    const Index sources = unmixing.size(), channels = result.mean.size();
    result.unmixing = unmixing;
    result.mixing = transposed(mixing);
    result.carriers.setZero(sources);
    result.unmixing_matrix.resize(sources, channels);
    result.mixing_matrix.resize(channels, sources);
    for (Index k = 0; k < sources; ++k) {
        result.unmixing_matrix.row(k) =
            response_at(unmixing[k], frequencies[k]).unaryExpr(&narrowed<T>);
        result.mixing_matrix.col(k) =
            response_at(mixing[k], frequencies[k]).unaryExpr(&narrowed<T>);
    }
}

template <class T>
bool fit_as_sound(const recording_view<T>& channels, const convolutive_options& options,
                  convolutive_separation<T>& result)
{
    const Index rows = channels.rows();
    const Index taps =
        options.taps > 0 ? options.taps : room_taps_for(channels.cols(), options.sample_rate);
    if (options.taps == 0 &&
        (taps == 0 || rows > most_microphones ||
         !shows_echoes(loudest_stretch<T>(channels, result.mean, most_tested_samples))))
        return false;
    check_room_taps(taps, rows, channels.cols());
    const room_fit fit =
        fit_room_filters(loudest_stretch<T>(channels, result.mean, most_room_samples(taps, rows)),
                         options.sources > 0 ? options.sources : rows, taps);
    set_filters(result, fit.unmixing, fit.mixing, fit.frequencies);
    return true;
}

template <class T>
bool fit_as_radio(const recording_view<T>& channels, const convolutive_options& options,
                  convolutive_separation<T>& result)
{
    const Index rows = channels.rows(), fewest = fewest_samples_for_filters(options.taps, rows);
    check_radio_taps(options.taps, rows);
    if (options.taps == 0 && (channels.cols() < fewest || rows > most_channels_for_filters))
        return false;
    require(channels.cols() >= fewest, "there are ", channels.cols(), " samples, but ",
            options.taps, " taps on ", rows, " channels need ", fewest);
    const matrix<sample> stretch = loudest_stretch<T>(channels, result.mean, most_radio_samples);
    if (options.taps == 0 && !shows_echoes(stretch))
        return false;
    const radio_fit fit =
        fit_radio_filters(stretch, {}, { options.taps, options.sources }).value_or(radio_fit());
    if (options.taps == 0 && !fit.has_echoes)
        return false;
    require(!fit.sources.empty(), "no source stands out from the noise");
    filter_bank unmixing, mixing;
    std::vector<double> frequencies;
    for (const radio_source& source : fit.sources) {
        unmixing.push_back(source.unmixing);
        mixing.push_back(source.mixing);
        frequencies.push_back(source.frequency);
    }
    set_filters(result, unmixing, mixing, frequencies);
    for (size_t k = 0; k < unmixing.size(); ++k)
        if (fit.sources[k].owns_mean)
            result.carriers[k] = response_at(unmixing[k], 0).cwiseProduct(result.mean).sum();
    return true;
}

} // namespace
} // namespace convolutive

template <class T>
matrix<T> convolutive_separation<T>::sources_of(const recording_view<T>& channels) const
{
    return convolutive::filtered<T>(unmixing, channels, mean, carriers);
}

template <class T>
matrix<T> convolutive_separation<T>::channels_of(const recording_view<T>& sources) const
{
    return convolutive::filtered<T>(mixing, sources, carriers, mean);
}

template <class T>
matrix<T> convolutive_separation<T>::without(const recording_view<T>& channels,
                                             const std::vector<Eigen::Index>& unwanted) const
{
    const Eigen::Index count = unmixing.size();
    filter_bank images(mixing.size(), multichannel_filter::Zero(count, mixing.at(0).cols()));
    for (const Eigen::Index k : unwanted) {
        require(k >= 0 && k < count, "there is no source ", k, "; the sources are 0 to ",
                count - 1);
        for (size_t i = 0; i < mixing.size(); ++i)
            images[i].row(k) = mixing[i].row(k);
    }
    return channels - convolutive::filtered<T>(images, sources_of(channels), carriers, 0 * mean);
}

template <class T>
std::optional<convolutive_separation<T>> separate_convolutive(const recording_view<T>& channels,
                                                              const convolutive_options& options)
{
    require(options.taps >= 0, "taps is ", options.taps, ", but must not be negative");
    require(options.sources >= 0 && options.sources <= channels.rows(), "sources is ",
            options.sources, ", but must be from 0 to the ", channels.rows(), " channels");
    require(options.sample_rate > 0, "sample_rate is ", options.sample_rate,
            ", but must be above 0");
    if (options.taps == 1 || (options.taps == 0 && (channels.rows() < 2 || channels.cols() == 0)))
        return std::nullopt;
    require(channels.size() > 0, "there are no samples");
    convolutive_separation<T> result;
    result.mean = channels.template cast<precise<T>>().rowwise().mean();
    require(result.mean.allFinite(), "the samples hold NaN or infinity");
    if constexpr (is_complex<T>)
        return convolutive::fit_as_radio<T>(channels, options, result) ? std::optional(result)
                                                                       : std::nullopt;
    else
        return convolutive::fit_as_sound<T>(channels, options, result) ? std::optional(result)
                                                                       : std::nullopt;
}

#define INSTANTIATE(T)                                                                             \
    template struct convolutive_separation<T>;                                                     \
    template std::optional<convolutive_separation<T>> separate_convolutive<T>(                     \
        const recording_view<T>&, const convolutive_options&);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion
