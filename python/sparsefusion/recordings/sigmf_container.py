"""The files of SigMF recordings, whether they lie in a folder or in an archive."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast


@dataclass(frozen=True)
class Member:
    open: Callable[[], IO[bytes]]
    size: int
    path: Path | None = None  # None inside an archive


Container = Callable[[Path], Member | None]


def on_disk(path: Path) -> Member | None:
    return Member(lambda: path.open("rb"), path.stat().st_size, path) if path.is_file() else None


def list_archive(path: Path) -> dict[Path, Member]:
    """Nothing is unpacked. The modules are imported here, to spare every other run their start-up."""
    import tarfile
    import zipfile

    if path.suffix.lower() == ".zip":
        zipped = zipfile.ZipFile(path)
        return {Path(i.filename): Member(partial(zipped.open, i), i.file_size) for i in zipped.infolist()}
    tar = tarfile.open(path)  # noqa: SIM115 (its members are read later)
    extract = cast(Callable[[tarfile.TarInfo], IO[bytes]], tar.extractfile)
    return {Path(i.name): Member(partial(extract, i), i.size) for i in tar if i.isfile()}


def write_archive(folder: Path, path: Path) -> None:
    """Packs a folder in the way that the suffix of `path` calls for."""
    kind = {".zip": "zip", ".gz": "gztar", ".xz": "xztar"}.get(path.suffix.lower(), "tar")
    Path(shutil.make_archive(str(folder), kind, folder.parent, folder.name)).replace(path)
