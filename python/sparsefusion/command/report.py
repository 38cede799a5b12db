"""The HTML report: one page that needs no other file, and may fetch none.

Each job renders its own section, so that the drawing is spread over the workers too.
"""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from .. import __version__
from ..overview import look, roster
from ..recordings import Recording
from .console import counted, printable
from .info import describe_recording
from .outputs import replacing


@cache
def macros() -> Any:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(
        "report.html.jinja", globals={"look": look, "roster": roster, "counted": counted}
    ).module


def write(path: Path, title: str, sections: Sequence[str], failures: Sequence[str]) -> None:
    """The page's policy lets its own script run, by its hash, and no other."""
    script = Path(__file__).with_name("report.js").read_text()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = macros().page(title, sections, list(map(printable, failures)), __version__, script, digest)
    with replacing(path) as staged:
        staged.write_text(page, encoding="utf-8", errors="replace")


def section(name: str, recording: Recording, body: str) -> str:
    return str(macros().section(printable(name), list(describe_recording(recording)), body))
