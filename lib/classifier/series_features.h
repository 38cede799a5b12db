#pragma once

#include <gnuradio/sparsefusion/model.h>

#include <array>

namespace gr::sparsefusion::classification {

/// Features of raw series, after MiniRocket (Dempster, Schmidt and Webb 2021). Each is the share of
/// the time in which one filter's output exceeds one level, so it hardly depends on the length.
///
/// A filter has nine taps, d samples apart: three of 2 and six of −1. It runs on a random mixture
/// of a few sensors, or of their differences as in MultiRocket (Tan and others 2022). Its levels
/// are its outputs at random places in the examples. The same examples always give the same
/// features.
///
/// Unlike theirs, each tap reads the sum of d samples. A tap of one would alias all the noise into
/// the filter's band, as decimating without a low-pass does.
class series_features
{
public:
    explicit series_features(const model& taught);

    size_t size() const { return d_levels.size(); }

    /// The features from here to the next sensor's come from filters that this sensor leads.
    size_t first_of(size_t sensor) const { return d_firsts[sensor]; }

    /// Per feature, a number that it shares with those of one dilation, of the series or its
    /// differences.
    std::vector<size_t> banks() const;

    /// What one thread works in.
    struct scratch {
        std::vector<bool> is_live; ///< per sensor, in the latest event
        size_t length = 0;         ///< of that event, without its padding
        std::vector<float> rows;   ///< per sensor and row_kind, between zeros
        std::vector<float> output;
        std::vector<const float*> inputs;
    };

    /// `event` has `numbers` of them. A feature that needs a dead sensor is NaN.
    void measure(const double* event, size_t numbers, scratch& work, float* features) const;

private:
    enum row_kind { plain, differences, one_tap, all_taps, row_kinds };
    struct filter {
        std::array<size_t, 3> raised; ///< the taps of 2
        bool is_padded;               ///< or else it keeps within the series
        std::vector<size_t> sensors;
        std::vector<float> weights; ///< per sensor: of the three raised taps, and of the sum of all
        size_t first_level = 0;
    };
    struct bank {
        bool of_differences;
        size_t dilation;
        size_t levels_each;
        std::vector<filter> filters;
    };

    void fit_scales(const model& taught);
    void draw_filters(size_t typical_length);
    void draw_levels(const model& taught);
    void load(const double* event, size_t numbers, scratch& work) const;
    float* row(scratch& work, size_t sensor, row_kind which) const;
    void sum_taps(const bank& filters, scratch& work) const;
    size_t run(const bank& filters, const filter& one, scratch& work) const;

    size_t d_sensors;
    std::vector<double> d_centres, d_scales; ///< per sensor
    std::vector<bool> d_may_be_flat;         ///< or else a constant sensor is a dead one
    std::vector<bank> d_banks;
    size_t d_margin = 0; ///< the zeros on either side of a row
    std::vector<float> d_levels;
    std::vector<size_t> d_firsts;
};

} // namespace gr::sparsefusion::classification
