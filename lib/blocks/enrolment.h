#pragma once

#include <gnuradio/logger.h>
#include <gnuradio/sparsefusion/live_classifier.h>
#include <pmt/pmt.h>

#include <deque>
#include <functional>

namespace gr::sparsefusion {

/// What is behind a classifying block's `enrol` port: the classifier, the recent events that may
/// yet be named, and saving. classifier() is for any thread, the rest for the block's own.
class enrolment
{
public:
    /// Turns a PDU into an event's features.
    using pdu_reader = std::function<std::vector<double>(const pmt::pmt_t&)>;

    enrolment(sparsefusion::classifier start, gr::logger_ptr logger, pdu_reader read_pdu);

    const live_classifier& classifier() const { return d_classifier; }

    /// Keeps an event's features for a while, and returns its id. Ids count from 0.
    uint64_t remember(std::vector<double> features);

    /// Takes {label, id}, {label}, {save: path} or a PDU with a label. Throws for anything else.
    void handle(const pmt::pmt_t& message);

    void wait_for_saves() const;

private:
    const std::vector<double>& recent_features(const pmt::pmt_t& message) const;
    void save(std::string path);

    live_classifier d_classifier;
    gr::logger_ptr d_logger;
    pdu_reader d_read_pdu;
    std::deque<std::vector<double>> d_recent;
    uint64_t d_next_id = 0;
    std::future<void> d_saving; ///< last, since its destructor waits for a save that uses the rest
};

} // namespace gr::sparsefusion
