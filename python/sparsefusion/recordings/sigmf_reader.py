"""Reads SigMF pairs, archives and collections."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from . import sigmf_metadata, sigmf_writer
from .channels import listed
from .formats import metadata_of
from .joining import join_streams
from .packed import Encoding, Packed
from .raw import SUFFIXES
from .recording import ReadOptions, Recording, numbered, omit
from .sigmf_captures import read_captures
from .sigmf_checks import Fields, checked, parse_json, with_supported_extensions
from .sigmf_container import Container, Member, list_archive, on_disk
from .sigmf_spatial import GEOMETRY, phase_aligned, with_geometry

DATATYPE = re.compile(r"([cr])([fiu]32|f64|[iu]16|[iu]8)(_le|_be)?")
LARGEST_CHECKSUMMED = 64 << 20  # SHA-512 is slower than separating


def read(path: Path, options: ReadOptions) -> Recording:
    if path.suffix == ".sigmf-meta":
        return _read_pair(path, on_disk, options)
    if metadata := metadata_of(path):
        return _read_pair(metadata, on_disk, options)
    if path.suffix == ".sigmf-collection":
        return _read_collection(path, on_disk, options)
    return _read_archive(path, options)


def _read_archive(path: Path, options: ReadOptions) -> Recording:
    members = list_archive(path)
    names = sorted(name for name in members if not name.name.startswith("._"))  # macOS adds those
    collections = [name for name in names if name.suffix == ".sigmf-collection"]
    pairs = [name for name in names if name.suffix == ".sigmf-meta"]
    if len(collections) == 1:
        recording = _read_collection(collections[0], members.get, options)
    elif len(pairs) == 1:
        recording = _read_pair(pairs[0], members.get, options)
    elif not pairs:
        raise ValueError("the archive holds no .sigmf-meta file")
    else:
        raise ValueError(
            f"the archive holds separate recordings ({listed([p.stem for p in pairs])}); unpack it"
        )
    return replace(recording, format=f"{recording.format}, archive", files=(path,))


def streams_of(collection: Path) -> list[Path]:
    """The recordings that a collection joins. Empty if it is damaged, which reading it will report."""
    with suppress(ValueError, OSError, LookupError, TypeError, AttributeError):
        return _streams(collection, on_disk)
    return []


def _streams(collection: Path, find: Container) -> list[Path]:
    streams = _document(collection, find).get("collection", {}).get("core:streams")
    if not streams:
        raise ValueError("the collection has no core:streams")
    names = [stream["name"] if isinstance(stream, dict) else stream[0] for stream in streams]
    return [collection.parent / f"{name.removesuffix('.sigmf-meta')}.sigmf-meta" for name in names]


def _read_collection(path: Path, find: Container, options: ReadOptions) -> Recording:
    streams, fields = _streams(path, find), with_supported_extensions(_document(path, find)["collection"])
    parts = [_read_pair(stream, find, options, fields.get(GEOMETRY)) for stream in streams]
    if options.frequency is not None:
        parts = [part.tuned_to(options.frequency) for part in parts]
    recording = join_streams(parts, options.trim)
    shared = omit(fields, ("core:streams", "core:version", "core:collection_doi", GEOMETRY))
    return replace(
        recording,
        format=f"{recording.format}, collection",
        files=(path, *recording.files),
        description=shared | recording.description,
    )


def _document(path: Path, find: Container) -> Fields:
    member = find(path)
    if member is None:
        raise ValueError(f"the metadata file {path.name} is missing")
    with member.open() as file:
        return parse_json(file.read())


def _read_pair(path: Path, find: Container, options: ReadOptions, geometry: Any = None) -> Recording:
    metadata = checked(_document(path, find))
    fields = metadata["global"]
    dataset, data = _find_dataset(path, fields, find)
    samples = _locate_samples(metadata, data)
    _verify_checksum(fields.get("core:sha512"), data)
    rate = options.rate or fields.get("core:sample_rate")
    recording = Recording(
        f"SigMF {fields['core:datatype']}",
        samples,
        numbered(samples.encoding.channels),
        sigmf_writer.write,
        rate,
        read_captures(metadata["captures"], sigmf_metadata.first_index(metadata), samples.length, rate),
        files=(path, dataset),
        description=omit(fields, sigmf_metadata.OF_THE_FILES),
    )
    notes = tuple(sigmf_metadata.read_annotations(metadata, recording, options.frequency))
    return phase_aligned(with_geometry(replace(recording, annotations=notes), geometry))


def _find_dataset(path: Path, fields: Fields, find: Container) -> tuple[Path, Member]:
    """Metadata that names none, and has no .sigmf-data, may be for raw samples of the same name."""
    names = [fields.get("core:dataset", f"{path.stem}.sigmf-data")]
    if "core:dataset" not in fields:
        names += [path.stem] if path.stem.endswith(tuple(SUFFIXES)) else [path.stem + s for s in SUFFIXES]
    found = ((dataset, data) for name in names if (data := find(dataset := path.parent / name)))
    if (first := next(found, None)) is None:
        raise ValueError(f"has metadata but no data: {names[0]} is missing")
    if first[0].name != names[0] and (second := next(found, None)):
        raise ValueError(
            f"{path.name} may describe {first[0].name} or {second[0].name}; give it core:dataset"
        )
    return first


def _locate_samples(metadata: Fields, data: Member) -> Packed:
    fields = metadata["global"]
    if not (datatype := DATATYPE.fullmatch(fields["core:datatype"])):
        raise ValueError(
            f"core:datatype {fields['core:datatype']!r} is none of SigMF's, such as cf32_le, ci16_le or cu8"
        )
    if data.size == 0:
        raise ValueError("the data file is empty")
    kind, number, order = datatype.groups()
    component = np.dtype(f"{'>' if order == '_be' else '<'}{number[0]}{int(number[1:]) // 8}")
    encoding = Encoding(component, kind == "c", fields.get("core:num_channels", 1))

    extents, byte, sample = [], 0, sigmf_metadata.first_index(metadata)
    for capture in metadata["captures"]:
        if header := capture.get("core:header_bytes"):
            frames = capture["core:sample_start"] - sample
            extents.append((byte, frames))
            byte += frames * encoding.frame_bytes + header
            sample += frames
    end = data.size - fields.get("core:trailing_bytes", 0)
    if end < byte:
        raise ValueError(f"the data file has {data.size} bytes, fewer than its metadata describes")
    extents.append((byte, encoding.count_frames(end - byte)))
    identity = {key: fields[key] for key in sigmf_metadata.OF_THE_DATASET if key in fields}
    return Packed(
        data.open(), encoding, extents, data.path if (byte, end) == (0, data.size) else None, identity
    )


def _verify_checksum(expected: str | None, data: Member) -> None:
    if expected and data.size <= LARGEST_CHECKSUMMED:
        with data.open() as file:
            if hashlib.sha512(file.read()).hexdigest() != expected.lower():
                raise ValueError("the data does not match core:sha512: it was cut short, damaged or edited")
