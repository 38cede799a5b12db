#include "separation/convolutive/filter_stage.h"

#include "linalg/decompositions.h"
#include "separation/convolutive/echo_test.h"
#include "support/require.h"
#include "support/row_pointers.h"

#include <numeric>

namespace gr::sparsefusion::convolutive {
namespace {

/// The test costs about what solving for a matrix does, and a fit a hundred times that. So many
/// windows between them keep either to a small share of the work.
constexpr Index longest_test_rest = 15, longest_refusal_rest = 255;
/// A scene that stays as it was is tested again once it has lasted so many times as long.
constexpr Index retest_factor = 4;
/// While the covariance shows no change, another fit only polishes the filters.
constexpr Index longest_fit_rest = 4095;
/// Samples in all channels that the test is shown.
constexpr Index tested_values = 1 << 15;
/// Fits in a row that are averaged before the rests begin, or that find no echoes before one
/// matrix takes over again.
constexpr int fits_to_settle = 4;
/// The test for a change ignores axes under this share of the strongest (−50 dB), near rounding.
constexpr double faintest_axis = 1e-5;
/// Filters take up smaller delays themselves.
constexpr double least_shift = 8;

bool lists(const std::vector<int>& ports, int port)
{
    return std::find(ports.begin(), ports.end(), port) != ports.end();
}

} // namespace

filter_stage::filter_stage(const filter_settings& settings, Index window)
    : d_settings(settings), d_delays(settings.channels)
{
    check_radio_taps(settings.taps, settings.channels);
    const Index fewest = fewest_samples_for_filters(settings.taps, settings.channels);
    require(settings.taps <= 1 || window >= fewest, "window is ", window, ", but ", settings.taps,
            " taps on ", settings.channels, " channels need at least ", fewest);
    if (settings.taps == 0 &&
        (settings.channels < 2 || settings.channels > most_channels_for_filters))
        d_settings.taps = 1;
}

Index filter_stage::margin() const
{
    const auto [earliest, latest] = std::minmax_element(d_delays.begin(), d_delays.end());
    const Index reach =
        d_settings.taps > 0 ? d_settings.taps / 2 : automatic_reach(d_settings.channels);
    // A source that is kept goes through its mixing filters too, which reach half as far.
    const Index further = d_settings.cancelled && !inverts() ? (reach + 1) / 2 : 0;
    return reach + further + Index(std::max(-*earliest, *latest));
}

matrix_view<sample> filter_stage::shifted(const raw_window& window, Index reach)
{
    const Index first = window.first - reach, count = window.length + 2 * reach;
    const bool is_shifted =
        std::any_of(d_delays.begin(), d_delays.end(), [](double delay) { return delay != 0; });
    if (!is_shifted && first >= 0 && first + count <= window.rows.cols())
        return window.rows.middleCols(first, count);
    d_shifted.resize(d_settings.channels, count);
    for (Index i = 0; i < d_shifted.rows(); ++i) {
        const Index start = first + Index(d_delays[i]), from = std::max<Index>(start, 0);
        const Index known = std::min(start + count, window.rows.cols()) - from;
        d_shifted.row(i).setConstant(d_mean.size() > 0 ? sample(d_mean[i]) : 0);
        if (known > 0)
            d_shifted.row(i).segment(from - start, known) = window.rows.row(i).segment(from, known);
    }
    return d_shifted;
}

void filter_stage::note_motion()
{
    if (d_settings.taps == 0)
        d_rest_left = std::max(d_rest_left, longest_test_rest);
}

void filter_stage::count_window(bool steady)
{
    --d_rest_left;
    d_steady_for = steady ? d_steady_for + 1 : 0;
    d_tested_at = std::min(d_tested_at, d_steady_for);
}

bool filter_stage::consider(const raw_window& window, const matrix_view<sample>& in_step,
                            const std::vector<double>& delays, bool solved,
                            const separation_estimate<sample>& in_use)
{
    const Index channels = d_settings.channels;
    if (d_settings.taps == 1 || d_rest_left >= 0 || !solved ||
        d_steady_for < retest_factor * d_tested_at ||
        std::min(window.length, in_step.cols()) <
            fewest_samples_for_filters(d_settings.taps, channels))
        return false;
    d_tested_at = d_steady_for;
    const Index tested = std::min(in_step.cols(), std::max<Index>(tested_values / channels, 4096));
    // An alarm is confirmed on the whole window, since a fit costs so much more.
    if (d_settings.taps == 0 &&
        !(shows_echoes(in_step.rightCols(tested)) && shows_echoes(in_step))) {
        d_rest_left = std::min(d_rest, longest_test_rest);
        d_rest = 2 * d_rest_left + 1;
        return false;
    }

    for (Index i = 0; i < channels; ++i)
        d_delays[i] = std::abs(delays[i]) < least_shift ? 0 : std::round(delays[i]);
    // A canceller keeps the sources that it is not asked to remove, so it needs them all.
    const Index sources = d_settings.cancelled ? 0 : d_settings.sources;
    d_tracker.emplace(
        sources > 0 ? sources : channels,
        radio_fit_options{ d_settings.taps, sources, d_settings.cancelled.has_value() });
    for (const int port : in_use.source_ports)
        d_tracker->reserve(port, in_use.unmixing.row(port).transpose());
    d_flat_fits = fits_to_settle - 1;
    const Index rest = std::min(2 * d_rest + 1, longest_refusal_rest);
    start_afresh();
    if (!(is_more_than_skew(in_step, delays) && refit(window, false)))
        d_tracker.reset();
    d_rest_left = d_rest = is_active() ? 0 : rest;
    return is_active();
}

// Filters are fitted to channels that still have their small delays, which look like echoes.
bool filter_stage::is_more_than_skew(const matrix_view<sample>& in_step,
                                     const std::vector<double>& delays) const
{
    if (d_settings.taps > 0 || inverts() || delays == d_delays)
        return true;
    const auto fit = fit_radio_filters(in_step, {}, {});
    return fit && fit->has_echoes;
}

// Whitened by the covariance of the window last fitted, the same scene gives the same again, with
// an error in each entry whose variance is twice the correlation time over the samples.
bool filter_stage::is_steady(const moments<sample>& measured) const
{
    if (d_whitening.size() == 0)
        return false;
    double time = 1;
    for (const auto& port : d_tracker->ports())
        if (port.live)
            time = std::max(time, port.source->correlation_time);
    const Index channels = d_settings.channels;
    const matrix<wide_sample> change = congruence(d_whitening, measured.covariance) - d_reference;
    // Squared standard errors that chance seldom exceeds in any of the entries.
    const double allowance = 8 + 2 * std::log(channels);
    return change.cwiseAbs2().maxCoeff() < allowance * 2 * time / measured.length;
}

bool filter_stage::follow(const raw_window& window, const moments<sample>& measured)
{
    if (window.length < fewest_samples_for_filters(d_settings.taps, d_settings.channels))
        return false;
    const bool steady = is_steady(measured);
    if (steady && d_rest_left-- > 0)
        return false;
    if (!refit(window, steady))
        return false;
    d_steady_fits = steady ? d_steady_fits + 1 : 1;
    d_rest = d_steady_fits < fits_to_settle ? 0 : std::min(16 * d_rest + 15, longest_fit_rest);
    d_rest_left = d_rest;
    return true;
}

bool filter_stage::refit(const raw_window& window, bool steady)
{
    if (!d_tracker->update(shifted(window, 0), steady))
        return false;
    const radio_fit& scene = d_tracker->scene();
    const auto& ports = d_tracker->ports();
    const bool is_silent =
        std::none_of(ports.begin(), ports.end(), [](const auto& one) { return one.live; });
    // Power inversion needs no source told from another, so the test alone decides for it.
    if (d_settings.taps > 0 || (!is_silent && (scene.has_echoes || inverts())))
        d_flat_fits = 0;
    else if (!is_silent || d_flat_fits == fits_to_settle - 1)
        ++d_flat_fits;
    if (d_flat_fits == fits_to_settle) {
        d_tracker.reset();
        d_rest_left = d_rest = longest_test_rest;
        return false;
    }

    // One window's mean holds a little of every source, so steady ones are averaged.
    if (steady)
        d_mean += (scene.mean - d_mean) / double(fits_to_settle);
    else
        d_mean = scene.mean;
    moments<sample> measured;
    measured.measure(window.rows.middleCols(window.first, window.length));
    measured.covariance.diagonal().array() += 1e-60;
    d_whitening = hermitian_power(measured.covariance, -0.5, faintest_axis);
    d_reference = congruence(d_whitening, measured.covariance);
    set_filters();
    return true;
}

void filter_stage::set_filters()
{
    const auto& ports = d_tracker->ports();
    filter_bank bank = d_tracker->scene().inverting;
    std::vector<bool> keeps_mean(bank.size(), true);
    d_live.resize(bank.size());
    std::iota(d_live.begin(), d_live.end(), 0);
    for (int p = 0; p < int(ports.size()); ++p) {
        if (!ports[p].live)
            continue;
        const radio_source& source = *ports[p].source;
        if (!d_settings.cancelled) {
            d_live.push_back(p);
            bank.push_back(source.unmixing);
            keeps_mean.push_back(source.owns_mean);
        } else if (!inverts() && !lists(*d_settings.cancelled, p)) {
            // Cutting this filter short would let the strong sources through.
            for (size_t i = 0; i < bank.size(); ++i) {
                const multichannel_filter kept = cascade(source.unmixing, source.mixing.row(i));
                bank[i] = with_reach(bank[i], reach_of(kept)) + kept;
            }
        }
    }
    d_convolver.emplace(bank);
    d_offsets.resize(bank.size());
    for (size_t k = 0; k < bank.size(); ++k)
        d_offsets[k] =
            keeps_mean[k] ? 0 : -sample(response_at(bank[k], 0).cwiseProduct(d_mean).sum());
}

void filter_stage::apply(const raw_window& window)
{
    const Index reach = d_convolver->reach();
    d_outputs.resize(d_live.size(), window.length);
    (*d_convolver)(shifted(window, reach), reach, window.length, kernels::rows_of(d_outputs),
                   d_offsets.data());
}

const sample* filter_stage::output(int index) const
{
    const auto place = std::find(d_live.begin(), d_live.end(), index);
    return place == d_live.end() ? nullptr : d_outputs.row(place - d_live.begin()).data();
}

filter_stage::filters_by_port filter_stage::port_filters() const
{
    const auto& ports = d_tracker->ports();
    const filter_bank zeros(
        ports.size(), multichannel_filter::Zero(d_settings.channels, 2 * d_convolver->reach() + 1));
    filters_by_port result{ zeros, zeros, std::vector<double>(ports.size()) };
    for (size_t p = 0; p < ports.size(); ++p)
        if (ports[p].live) {
            result.unmixing[p] = with_reach(ports[p].source->unmixing, d_convolver->reach());
            result.mixing[p] = with_reach(ports[p].source->mixing, d_convolver->reach());
            result.frequencies[p] = ports[p].source->frequency;
        }
    return result;
}

separation_estimate<sample> filter_stage::estimate() const
{
    const auto& ports = d_tracker->ports();
    separation_estimate<sample> result(d_settings.channels, ports.size());
    for (int p = 0; p < int(ports.size()); ++p) {
        if (!ports[p].live)
            continue;
        const radio_source& source = *ports[p].source;
        result.live_ports.push_back(p);
        result.unmixing.row(p) = response_at(source.unmixing, source.frequency).cast<sample>();
        result.mixing.col(p) = response_at(source.mixing, source.frequency).cast<sample>();
        if (!source.owns_mean)
            result.offsets[p] = -sample(response_at(source.unmixing, 0).cwiseProduct(d_mean).sum());
    }
    result.source_ports = result.live_ports;
    return result;
}

} // namespace gr::sparsefusion::convolutive
