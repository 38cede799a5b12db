"""Labels as users spell them."""

import unicodedata
from collections.abc import Iterable


def spelt_alike(labels: Iterable[str]) -> list[str]:
    """macOS writes é as e and an accent. Labels that differ only so all take the first one's spelling."""
    first: dict[str, str] = {}
    return [first.setdefault(unicodedata.normalize("NFC", label), label) for label in labels]


def storable(name: str) -> str:
    """A file's name need not be UTF-8, but a model's text is."""
    return name.encode(errors="replace").decode()
