"""Reads SigMF pairs, archives and collections."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sigmf.sigmffile import dtype_info

from . import sigmf_metadata, sigmf_writer
from .channels import join, listed
from .packed import Encoding, Packed
from .recording import ReadOptions, Recording, numbered
from .sigmf_container import Container, Member, list_archive, on_disk
from .sigmf_metadata import Fields

DATATYPE = re.compile(r"[cr](([fiu]32|f64|[iu]16)(_le|_be)?|[iu]8(_le|_be)?)")
LARGEST_CHECKSUMMED = 64 << 20  # SHA-512 is slower than separating


def read(path: Path, options: ReadOptions) -> Recording:
    if path.suffix in (".sigmf-meta", ".sigmf-data"):
        return _read_pair(path.with_suffix(".sigmf-meta"), on_disk)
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
        recording = _read_pair(pairs[0], members.get)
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
    parts = [_read_pair(stream, find) for stream in _streams(path, find)]
    if options.frequency is not None:
        parts[1:] = [replace(part, captures=parts[0].captures) for part in parts[1:]]
    recording = join(parts, options.trim)
    return replace(recording, format=f"{recording.format}, collection", files=(path, *recording.files))


def _document(path: Path, find: Container) -> Fields:
    member = find(path)
    if member is None:
        raise ValueError(f"the metadata file {path.name} is missing")
    with member.open() as file:
        return sigmf_metadata.parse_json(file.read())


def _read_pair(path: Path, find: Container) -> Recording:
    metadata = sigmf_metadata.checked(_document(path, find))
    fields = metadata["global"]
    dataset = path.parent / fields.get("core:dataset", f"{path.stem}.sigmf-data")
    data = find(dataset)
    if data is None:
        raise ValueError(f"has metadata but no data: {dataset.name} is missing")
    samples = _locate_samples(metadata, data)
    _verify_checksum(fields.get("core:sha512"), data)
    recording = Recording(
        f"SigMF {fields['core:datatype']}",
        samples,
        numbered(samples.encoding.channels),
        sigmf_writer.write,
        fields.get("core:sample_rate"),
        sigmf_metadata.read_captures(metadata, samples.length),
        files=(path, dataset),
        description={key: fields[key] for key in sigmf_metadata.DESCRIPTIVE if key in fields},
    )
    return replace(recording, annotations=tuple(sigmf_metadata.read_annotations(metadata, recording)))


def _locate_samples(metadata: Fields, data: Member) -> Packed:
    fields = metadata["global"]
    if not DATATYPE.fullmatch(datatype := fields["core:datatype"]):
        raise ValueError(f"core:datatype {datatype!r} is not one of SigMF's, such as cf32_le, ci16_le or cu8")
    if data.size == 0:
        raise ValueError("the data file is empty")
    info = dtype_info(datatype)
    encoding = Encoding(info["component_dtype"], info["is_complex"], fields.get("core:num_channels", 1))

    extents, byte, sample = [], 0, 0
    for capture in sigmf_metadata.rebased(metadata, "captures"):
        if header := capture.get("core:header_bytes"):
            frames = capture["core:sample_start"] - sample
            extents.append((byte, frames))
            byte += frames * encoding.frame_bytes + header
            sample += frames
    end = data.size - fields.get("core:trailing_bytes", 0)
    if end < byte:
        raise ValueError(f"the data file has {data.size} bytes, fewer than its metadata describes")
    extents.append((byte, encoding.count_frames(end - byte)))
    return Packed(data.open(), encoding, extents, data.path if (byte, end) == (0, data.size) else None)


def _verify_checksum(expected: str | None, data: Member) -> None:
    if expected and data.size <= LARGEST_CHECKSUMMED:
        with data.open() as file:
            if hashlib.sha512(file.read()).hexdigest() != expected.lower():
                raise ValueError("the data does not match core:sha512: it was cut short, damaged or edited")
