"""One kind of error for damaged files, on which each library fails in its own way."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, MemoryError):
        raise
    except Exception as error:
        first_line = str(error).partition("\n")[0].rstrip(":")
        cause = getattr(error, "error_string", None) or first_line or type(error).__name__
        raise ValueError(f"is damaged, or is not what its name says: {cause}") from error
