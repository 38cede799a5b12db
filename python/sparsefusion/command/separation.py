"""The separation settings."""

from dataclasses import dataclass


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
