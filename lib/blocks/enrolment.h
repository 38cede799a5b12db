#pragma once

#include "classifier/teacher.h"

#include <gnuradio/logger.h>
#include <pmt/pmt.h>

namespace gr::sparsefusion {

/// A classifying block's `enrol` port, whose messages docs/naming.md lists. classifier() is for any
/// thread, the rest for the block's own.
class enrolment
{
public:
    /// Turns a PDU into an event's features.
    using pdu_reader = std::function<std::vector<double>(const pmt::pmt_t&)>;

    enrolment(std::shared_ptr<classification::teacher> teacher, gr::logger_ptr logger,
              pdu_reader read_pdu);
    enrolment(sparsefusion::classifier start, gr::logger_ptr logger, pdu_reader read_pdu);

    const live_classifier& classifier() const { return d_teacher->classifier(); }

    uint64_t remember(std::vector<double> features)
    {
        return d_teacher->remember(std::move(features));
    }

    /// Throws for a message that it does not understand.
    void handle(const pmt::pmt_t& message);

    void wait_for_saves() const;

private:
    bool edit(const pmt::pmt_t& message);
    void save(std::string path);

    std::shared_ptr<classification::teacher> d_teacher;
    gr::logger_ptr d_logger;
    pdu_reader d_read_pdu;
    std::future<void> d_saving; ///< last, since its destructor waits for a save that uses the rest
};

} // namespace gr::sparsefusion
