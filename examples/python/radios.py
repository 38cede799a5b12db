"""Separates and names what a radio hears, in a Source Panel. This script has not been run on radios."""

import sys
from argparse import ArgumentParser

from gnuradio import filter, gr, sparsefusion
from PyQt5.QtWidgets import QApplication

Channels = tuple[list[tuple[gr.basic_block, int]], float]  # the ports, and their sample rate


def usrp(_: gr.top_block, frequency: float, gain: float) -> Channels:
    """Both channels must share a local oscillator, as on a B210."""
    from gnuradio import uhd

    radio = uhd.usrp_source("", uhd.stream_args(cpu_format="fc32", channels=[0, 1]))
    radio.set_samp_rate(250e3)
    radio.set_time_unknown_pps(uhd.time_spec(0))
    for channel in 0, 1:
        radio.set_center_freq(frequency, channel)
        radio.set_antenna("RX2", channel)
        radio.set_gain(gain, channel)
    return [(radio, 0), (radio, 1)], radio.get_samp_rate()


def rtlsdr(_: gr.top_block, frequency: float, gain: float) -> Channels:
    from gnuradio import soapy

    radio = soapy.source("driver=rtlsdr", "fc32", 1, "", "", [""], [""])
    radio.set_sample_rate(0, 1.024e6)
    radio.set_gain_mode(0, False)
    radio.set_frequency(0, frequency)
    radio.set_gain(0, "TUNER", gain)
    return [(radio, 0)], 1.024e6


def kraken(graph: gr.top_block, frequency: float, gain: float) -> Channels:
    """Needs gr-krakensdr, with its Heimdall server on this machine at 2.4 MS/s."""
    from gnuradio import krakensdr

    graph.radio = krakensdr.krakensdr_source("127.0.0.1", 5000, 5001, 5, frequency / 1e6, [gain] * 5, False)
    # Five antennas separate at most five sources, so keep only 250 kHz of the band.
    taps = filter.firdes.low_pass(1, 2.4e6, 137.5e3, 25e3)
    filters = [filter.fft_filter_ccf(8, taps) for _ in range(5)]
    for channel, narrow in enumerate(filters):
        graph.connect((graph.radio, channel), narrow)
    return [(narrow, 0) for narrow in filters], 2.4e6 / 8


def main() -> None:
    radios = {"usrp": usrp, "rtlsdr": rtlsdr, "kraken": kraken}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("radio", choices=radios)
    parser.add_argument("--frequency", type=float, default=433.92e6, help="in Hz")
    parser.add_argument("--gain", type=float, default=30, help="in dB")
    parser.add_argument("--model", default="", help="starts with no examples if left out")
    arguments = parser.parse_args()

    application, graph = QApplication(sys.argv), gr.top_block()
    ports, rate = radios[arguments.radio](graph, arguments.frequency, arguments.gain)
    if len(ports) > 1:
        separator = sparsefusion.separator_cc(len(ports))
        for number, port in enumerate(ports):
            graph.connect(port, (separator, number))
        ports = [(separator, number) for number in range(len(ports))]
    classifier = sparsefusion.signal_classifier(arguments.model, rate, len(ports))
    panel = sparsefusion.source_panel(rate, len(ports), center_frequency=arguments.frequency)
    for number, port in enumerate(ports):
        graph.connect(port, (classifier, number))
        graph.connect(port, (panel, number))
    graph.msg_connect(classifier, "events", panel, "events")
    graph.msg_connect(panel, "enrol", classifier, "enrol")

    graph.start()
    panel.widget.show()
    application.exec()
    graph.stop()
    graph.wait()


if __name__ == "__main__":
    main()
