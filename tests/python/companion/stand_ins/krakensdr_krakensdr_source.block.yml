# Lets Companion load the KrakenSDR example where gr-krakensdr is not installed. The names, types,
# units and order of the parameters are those of the source block in
# https://github.com/krakenrf/gr-krakensdr. It has no code behind it.
id: krakensdr_krakensdr_source
label: KrakenSDR Source
category: '[Stand-ins]'

parameters:
- {id: ipAddr, label: Address, dtype: string}
- {id: port, label: Samples Port, dtype: int}
- {id: ctrlPort, label: Commands Port, dtype: int}
- {id: numChannels, label: Channels, dtype: int, default: '1'}
- {id: freq, label: Tuning (MHz), dtype: real}
- {id: gain, label: Gains (dB), dtype: real_vector}
- {id: debug, label: Debug, dtype: bool}

outputs:
- domain: stream
  dtype: complex
  multiplicity: ${ numChannels }

asserts:
- ${ numChannels == len(gain) }
- ${ 24 <= freq <= 1766 }
- ${ 0 <= min(gain) and max(gain) <= 49.6 }

templates:
  imports: from gnuradio import krakensdr
  make: krakensdr.krakensdr_source(${ipAddr}, ${port}, ${ctrlPort}, ${numChannels}, ${freq}, ${gain}, ${debug})

file_format: 1
