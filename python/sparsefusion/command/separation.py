"""The separation settings, and the block that they describe."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .. import _native

if TYPE_CHECKING:  # a whole fit needs no GNU Radio
    from .flowgraph import Flowgraph, Port


@dataclass(frozen=True)
class Separation:
    """None leaves a setting at its default."""

    sources: int | str | None = None
    method: str = "auto"
    window: int | None = None
    align: bool | None = None
    taps: int | None = None

    @property
    def fixed_sources(self) -> int:
        """Their number if it was given, and else 0."""
        return self.sources if isinstance(self.sources, int) else 0

    @property
    def matrix_options(self) -> list[str]:
        """Those given that filters for real-valued signals cannot follow."""
        given = {
            "--method": self.method != "auto",
            "--align": self.align,
            "--sources auto": self.sources == "auto",
        }
        return [option for option, is_given in given.items() if is_given]

    def require_channels(self, channels: int) -> None:
        if channels < 2:
            raise ValueError(
                "has 1 channel, and separation needs at least 2; "
                "--join takes a file per antenna, and --num-channels splits a raw file"
            )
        if self.fixed_sources > channels:
            raise ValueError(f"has {channels} channels, too few to separate {self.sources} sources")

    def add_to(self, graph: "Flowgraph") -> tuple[Any, list["Port"]]:
        """Connects a separator to the graph's channels, and returns it with its outputs."""
        channels = len(graph.channels)
        self.require_channels(channels)
        sources = self.fixed_sources
        make = _native.separator_cc if graph.tuned.is_complex else _native.separator_ff
        separator = make(channels, sources, self.method, **_given(window=self.window, align=self.align))
        separator.set_min_output_buffer(graph.buffer_size)
        graph.connect(graph.channels, separator)
        return separator, [(separator, port) for port in range(sources or channels)]


def _given(**settings: object) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}
