"""Scans a radio's band, and shows it in a Scanner Panel. This script has not been run on radios."""

import sys
from argparse import ArgumentParser

from gnuradio import gr, sparsefusion
from PyQt5.QtWidgets import QApplication

Radio = tuple[gr.basic_block, int, float]  # the source block, its channels, and their sample rate


def usrp(frequency: float, gain: float) -> Radio:
    """Both channels must share a local oscillator, as on a B210."""
    from gnuradio import uhd

    radio = uhd.usrp_source("", uhd.stream_args(cpu_format="fc32", channels=[0, 1]))
    radio.set_samp_rate(2e6)
    radio.set_time_unknown_pps(uhd.time_spec(0))
    for channel in 0, 1:
        radio.set_center_freq(frequency, channel)
        radio.set_antenna("RX2", channel)
        radio.set_gain(gain, channel)
    return radio, 2, radio.get_samp_rate()


def rtlsdr(frequency: float, gain: float) -> Radio:
    from gnuradio import soapy

    radio = soapy.source("driver=rtlsdr", "fc32", 1, "", "", [""], [""])
    radio.set_sample_rate(0, 1.024e6)
    radio.set_gain_mode(0, False)
    radio.set_frequency(0, frequency)
    radio.set_gain(0, "TUNER", gain)
    return radio, 1, 1.024e6


def kraken(frequency: float, gain: float) -> Radio:
    """Needs gr-krakensdr, and its server on this machine at 2.4 MS/s, with out_data_iface_type = eth."""
    from gnuradio import krakensdr

    return (
        krakensdr.krakensdr_source("127.0.0.1", 5000, 5001, 5, frequency / 1e6, [gain] * 5, False),
        5,
        2.4e6,
    )


def kraken2(frequency: float, gain: float) -> Radio:
    """Needs gr-krakensdr_v2, and its server on this machine."""
    from gnuradio import krakensdr_v2

    return krakensdr_v2.krakensdr_source("127.0.0.1", 8091, 8092, 5, frequency / 1e6, gain), 5, 2.4e6


def main() -> None:
    radios = {"usrp": usrp, "rtlsdr": rtlsdr, "kraken": kraken, "kraken2": kraken2}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("radio", choices=radios)
    parser.add_argument("--frequency", type=float, default=433.92e6, help="in Hz")
    parser.add_argument("--gain", type=float, default=30, help="in dB")
    parser.add_argument("--model", default="common", help="a file, or the starter model if left out")
    parser.add_argument("--array", default="", help="for bearings, such as circle:0.25")
    arguments = parser.parse_args()

    application, graph = QApplication(sys.argv), gr.top_block()
    radio, channels, rate = radios[arguments.radio](arguments.frequency, arguments.gain)
    scanner = sparsefusion.scanner(
        rate, channels, arguments.model, array=arguments.array, frequency=arguments.frequency, live=True
    )
    panel = sparsefusion.scanner_panel(rate, arguments.frequency)
    for channel in range(channels):
        graph.connect((radio, channel), (scanner, channel))
    graph.connect((radio, 0), panel)
    graph.msg_connect(scanner, "signals", panel, "signals")
    graph.msg_connect(panel, "enrol", scanner, "enrol")

    graph.start()
    panel.widget.show()
    application.exec()
    graph.stop()
    graph.wait()


if __name__ == "__main__":
    main()
