# Lets Companion load the KrakenSDR v2 example where gr-krakensdr_v2 is not installed. The names, types,
# units and order of the parameters are those of the source block's header and design notes in
# https://github.com/krakenrf/krakensdr_suite. It has no code behind it.
id: krakensdr_v2_krakensdr_source
label: KrakenSDR v2 Source
category: '[Stand-ins]'

parameters:
- {id: ip_addr, label: Address, dtype: string}
- {id: data_port, label: Samples Port, dtype: int}
- {id: ctrl_port, label: Commands Port, dtype: int}
- {id: num_channels, label: Channels, dtype: int, default: '5'}
- {id: freq, label: Tuning (MHz), dtype: real}
- {id: gain, label: Gain (dB), dtype: real}
- {id: coherent_only, label: Antenna Data Only, dtype: bool}
- {id: dc_correction, label: Remove DC, dtype: bool}
- {id: debug, label: Debug, dtype: bool}

outputs:
- domain: stream
  dtype: complex
  multiplicity: ${ num_channels }

asserts:
- ${ 24 <= freq <= 1766 }
- ${ gain <= 50 }

templates:
  imports: from gnuradio import krakensdr_v2
  make: krakensdr_v2.krakensdr_source(${ip_addr}, ${data_port}, ${ctrl_port}, ${num_channels}, ${freq}, ${gain}, ${coherent_only}, ${dc_correction}, ${debug})

file_format: 1
