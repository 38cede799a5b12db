#pragma once

#include <cstddef>
#include <gnuradio/sparsefusion/api.h>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gr::sparsefusion {

/// One event that a classifier learns from.
struct example {
    /// The views side by side. A view that holds a NaN is missing, as from a dead sensor.
    /// In a complex model each number is a real and an imaginary part.
    std::vector<double> features;
    std::string label; ///< UTF-8
    /// The recording that it came from. Examples of one group are near copies, so none is used to
    /// vouch for another when settings are chosen. Empty: a group of its own.
    std::string group;
    /// Above 0. If weights differ, a class is as likely beforehand as its examples' total says, and
    /// within a class a light example counts for less.
    double weight = 1;
};

/// How two views are compared.
enum class kernel_type {
    linear,   ///< by their angle, whatever their gain and phase
    gaussian, ///< by their distance
    /// By their distance, averaged over all of a class's examples. There is no pursuit then, so the
    /// sparsity and the ridge have no effect.
    mean
};

/// "linear", "gaussian" or "mean".
SPARSEFUSION_API std::string kernel_name(kernel_type kernel);
SPARSEFUSION_API kernel_type kernel_named(const std::string& name);

/// What the user fixes. Whatever is left empty is chosen from the examples.
struct classifier_options {
    std::optional<size_t> sparsity;    ///< the most examples that explain one event
    std::optional<kernel_type> kernel; ///< how views are compared
    std::optional<bool> standardize;   ///< centre and scale each feature first
    std::vector<double> weights;       ///< one per view, at least 0
    std::vector<double> widths;        ///< as in classifier_settings
    std::optional<double> ridge;       ///< likewise
    bool strangers = false;            ///< call an event unlike every class unknown
    double least_threshold = 0;        ///< bounds on the threshold that the examples set;
    double most_threshold = 1;         ///< halfway between them when they can set none
    /// Per view, the largest residual that a known event's nearest example leaves in it, or 1 for
    /// no limit. One such view makes a stranger, however well the others agree. May be empty.
    std::vector<double> view_limits;
    /// Where the search for an open sparsity and open weights starts, in place of the usual.
    std::optional<size_t> preferred_sparsity;
    std::vector<double> preferred_weights;
};

/// The settings that a classifier works with.
struct classifier_settings {
    size_t sparsity = 1;
    kernel_type kernel = kernel_type::gaussian;
    bool standardize = false;
    std::vector<double> weights; ///< one per view; they sum to 1
    std::vector<double> widths;  ///< per view, the squared distance at which a Gaussian is 1/e
    double ridge = 0;            ///< added to the diagonal of the least-squares problems
    double threshold = 0.5;      ///< the largest strangeness of a known event
    double sharpness = 0;        ///< log-odds per unit of residual; 0 until it is fitted
    double size_bias = 0;        ///< with weights, log-odds per natural logarithm of a class's size
};

/// What made the features. A reader compares it with its own before it trusts the examples.
struct view_recipe {
    std::string name; ///< empty for the user's own views
    int version = 0;
    std::map<std::string, double> settings;
};

/// An earlier file that a save kept under another name.
struct kept_file {
    std::string path;
    std::string reason; ///< what the new model lacks, to follow "the earlier file"
};

/// Everything that a model file holds: plain data, which may be empty and grow.
struct SPARSEFUSION_API model {
    std::vector<size_t> view_sizes; ///< the numbers in each view
    bool is_complex = false;
    std::vector<example> examples;
    double sample_rate = 0; ///< Hz; 0 when the views do not come from a stream
    view_recipe recipe;
    /// Lists of UTF-8 text that are kept for the caller, such as the names of views and columns.
    std::map<std::string, std::vector<std::string>> notes;
    classifier_options options;
    /// Filled in by a classifier. Reset it after changing `examples` or `options` directly.
    std::optional<classifier_settings> settings;

    /// Checks and adds an example, of a known class or a new one, and resets `settings`.
    void learn(example added);

    /// As learn, but an event that is there already only gets the new label.
    void teach(example added);

    // The edits throw std::invalid_argument, and change nothing, if what they name is not there.

    /// Merges the two labels if `to` is one already.
    void rename(const std::string& from, const std::string& to);
    void remove_label(const std::string& label);
    void remove_examples(const std::vector<size_t>& numbers);

    /// Adds the examples of a model with the same views, but for those that are here already.
    void merge(const model& other);

    /// Whether it names radio signals, by views that the library computes.
    bool is_radio() const;

    /// Whether its views are raw series, one per sensor, as series_model says.
    bool is_series() const;

    /// The length of an example's `features`.
    size_t feature_count() const;

    /// The distinct labels, in the order in which they first appear.
    std::vector<std::string> labels() const;

    /// Throws std::invalid_argument, naming the fault, unless the fields are valid and agree.
    void check() const;

    /// Replaces the file atomically, and loses nothing by it. An earlier model that holds more than
    /// this one, or any if `keep_earlier`, stays as NAME.1.model or under the next free number.
    /// Groups that are absolute paths are cut to the last parts that tell them apart.
    ///
    /// Throws as check_destination does, and std::system_error when the file cannot be written.
    std::optional<kept_file> save(const std::string& path, bool keep_earlier = false) const;

    /// Throws std::invalid_argument for a file that is no model and is not named as one.
    static void check_destination(const std::string& path);

    /// Throws std::system_error for a file that cannot be read, and std::invalid_argument for one
    /// that is no model, is damaged or comes from a newer format.
    static model load(const std::string& path);
};

/// A model whose events are raw series, one per sensor and all of one length, side by side.
///
/// Events may have any length. `view_sizes` grows to the longest, and a shorter one ends in NaN. A
/// sensor with any other NaN is dead in that event.
SPARSEFUSION_API model series_model(size_t sensors, size_t length);

} // namespace gr::sparsefusion
