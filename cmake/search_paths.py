"""Prints, as a CMake list, the folders that `python` or `companion` searches with no variable set."""

import site
import sys
from pathlib import Path


def python() -> list[str]:
    return [*site.getsitepackages(), site.getusersitepackages()]


def companion() -> list[str]:
    from gnuradio import gr

    listed = (gr.prefs().get_string("grc", f"{scope}_blocks_path", "") for scope in ("global", "local"))
    folders = [f"{gr.prefix()}/share/gnuradio/grc/blocks", *":".join(listed).split(":")]
    return [str(Path(folder)) for folder in folders if folder]  # without doubled or trailing slashes


print(*{"python": python, "companion": companion}[sys.argv[1]](), sep=";", end="")
