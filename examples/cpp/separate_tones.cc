// Two antennas hear two tones. The separator gives each a port of its own.

#include <gnuradio/analog/sig_source.h>
#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/multiply_matrix.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/sparsefusion/separator.h>
#include <gnuradio/top_block.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr double sample_rate = 100'000;
constexpr std::array<double, 2> tones{ 3'000, -7'000 };

/// The share of the samples' power that lies at one frequency.
double share_at(double frequency, const std::vector<gr_complex>& samples)
{
    gr_complexd sum = 0;
    double energy = 0;
    for (size_t n = 0; n < samples.size(); ++n) {
        sum += gr_complexd(samples[n]) * std::polar(1.0, -2 * M_PI * frequency * n / sample_rate);
        energy += std::norm(samples[n]);
    }
    return std::norm(sum) / (energy * samples.size());
}

} // namespace

int main()
{
    const auto graph = gr::make_top_block("separate_tones");
    const auto air = gr::blocks::multiply_matrix_cc::make({ { 1.0F, 0.8F }, { 0.7F, -0.9F } });
    const auto separator = gr::sparsefusion::separator_cc::make(2, 2);
    const std::array sinks{ gr::blocks::vector_sink_c::make(), gr::blocks::vector_sink_c::make() };
    for (int port = 0; port < 2; ++port) {
        const auto tone =
            gr::analog::sig_source_c::make(sample_rate, gr::analog::GR_COS_WAVE, tones[port], 1);
        const auto head = gr::blocks::head::make(sizeof(gr_complex), 100'000);
        graph->connect(tone, 0, head, 0);
        graph->connect(head, 0, air, port);
        graph->connect(air, port, separator, port);
        graph->connect(separator, port, sinks[port], 0);
    }
    graph->run();

    int found = 0;
    for (const double tone : tones)
        for (int port = 0; port < 2; ++port)
            if (const double share = share_at(tone, sinks[port]->data()); share > 0.99) {
                std::printf("source %d is %.2f%% the tone at %+.0f Hz\n", port, 100 * share, tone);
                ++found;
                break;
            }
    return found == 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
