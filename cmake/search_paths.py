"""Prints, as a CMake list, the folders that `python` or `companion` searches with no variable set."""

import site
import sys


def python() -> list[str]:
    return [*site.getsitepackages(), site.getusersitepackages()]


def companion() -> list[str]:
    from gnuradio import gr

    listed = (gr.prefs().get_string("grc", f"{scope}_blocks_path", "") for scope in ("global", "local"))
    return [f"{gr.prefix()}/share/gnuradio/grc/blocks", *":".join(listed).split(":")]


print(*{"python": python, "companion": companion}[sys.argv[1]](), sep=";", end="")
