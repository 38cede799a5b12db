"""SigMF metadata, to and from a recording. Fields that mean nothing here pass through."""

from collections.abc import Iterator, Sequence

from .recording import Annotation, Recording, omit
from .sigmf_captures import capture_fields
from .sigmf_checks import Fields
from .sigmf_spatial import add_spatial_fields

VERSION = "1.2.0"
EDGES = ("core:freq_lower_edge", "core:freq_upper_edge")
OF_THE_DATASET = ("core:sha512", "core:data_doi")
# These say how one pair of files is laid out or what it belongs to, so a result has its own.
OF_THE_FILES = (
    *OF_THE_DATASET,
    "core:collection",
    "core:dataset",
    "core:datatype",
    "core:meta_doi",
    "core:metadata_only",
    "core:num_channels",
    "core:sample_rate",
    "core:trailing_bytes",
    "core:version",
)


def first_index(metadata: Fields) -> int:
    """The number that the metadata gives to the dataset's first sample.

    SigMF says core:offset. A first capture below that shows a recorder that counts from 0.
    """
    offset, captures = metadata["global"].get("core:offset", 0), metadata["captures"]
    return 0 if captures and captures[0]["core:sample_start"] < offset else offset


def read_annotations(metadata: Fields, recording: Recording, tuned_to: float | None) -> Iterator[Annotation]:
    """`tuned_to` serves where the captures give no frequency."""
    first, offset = first_index(metadata), metadata["global"].get("core:offset", 0)
    for entry in metadata["annotations"]:
        start, band = entry["core:sample_start"], None
        if first < offset <= start and start >= recording.length:
            raise ValueError(
                f"its captures count samples from 0, but the annotation at {start} counts from core:offset"
            )
        others = omit(entry, ("core:sample_start", "core:sample_count", "core:label"))
        if all(edge in entry for edge in EDGES):
            centre = recording.capture_at(start - first).frequency
            edges = sorted(others.pop(edge) for edge in EDGES)
            band = _band(edges, (tuned_to or 0.0) if centre is None else centre, recording.rate)
        whole = Annotation(start, entry.get("core:sample_count"), entry.get("core:label"), band, others)
        if note := whole.counted_from(first):
            yield note


def _band(edges: Sequence[float], centre: float, rate: float | None) -> tuple[float, float]:
    """Edges are on the air, as SigMF asks, unless they touch the recorded band only as offsets."""
    on_the_air, offsets = (edges[0] - centre, edges[1] - centre), (edges[0], edges[1])
    reach = rate / 2 if rate else abs(centre) / 2

    def is_recorded(band: tuple[float, float]) -> bool:
        return band[0] < reach and band[1] > -reach

    are_offsets = is_recorded(offsets) and (edges[0] < 0 or not is_recorded(on_the_air))
    return offsets if are_offsets else on_the_air


def describe(recording: Recording, of_the_dataset: Fields) -> Fields:
    layout = {
        "core:num_channels": len(recording.channels),
        "core:sample_rate": recording.rate,
        "core:version": VERSION,
    }
    first = recording.description.get("core:offset", 0)
    notes = sorted(recording.annotations, key=lambda note: note.sample)
    metadata = {
        "global": _known(
            {"core:recorder": "gr-sparsefusion"} | recording.description | of_the_dataset | layout
        ),
        "captures": [_known(capture_fields(capture, first)) for capture in recording.captures],
        "annotations": [_known(_annotation_fields(note, recording, first)) for note in notes],
    }
    add_spatial_fields(metadata, recording)
    return metadata


def _annotation_fields(note: Annotation, recording: Recording, first: int) -> Fields:
    centre = recording.capture_at(note.sample).frequency or 0.0
    edges = {key: centre + edge for key, edge in zip(EDGES, note.band or (), strict=False)}
    own = {
        "core:sample_start": first + note.sample,
        "core:sample_count": note.count,
        "core:label": note.label,
    }
    return own | edges | omit(note.fields, own | edges)


def _known(fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if value is not None}
