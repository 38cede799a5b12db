"""Saves one event's clean samples as a SigMF pair."""

import json
from contextlib import ExitStack
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import numpy as np

from .roster import UNKNOWN, Event

GENERATOR = "gr-sparsefusion"


def remarks(event: Event) -> dict[str, Any]:
    """The SigMF fields of an annotation that marks the event."""
    return {
        "core:label": UNKNOWN if event["label"] is None else event["label"],
        "core:comment": f"source {event['source']}, score {event['score']:.2f}, SNR {event['snr']:.0f} dB",
        "core:generator": GENERATOR,
    }


def save_signal(meta: Path, event: Event, samples: np.ndarray, rate: float) -> None:
    """`event` has its time in seconds. No file is replaced, and after an error none is left."""
    layout = {
        "core:datatype": "cf32_le",
        "core:version": "1.2.0",
        "core:sample_rate": rate,
        "core:recorder": GENERATOR,
    }
    centre = event["offset"] if event.get("frequency") is None else event["frequency"]
    capture = {"core:sample_start": 0, "core:frequency": centre}
    if event.get("time") is not None:
        capture["core:datetime"] = (
            f"{datetime.fromtimestamp(event['time'], timezone.utc):%Y-%m-%dT%H:%M:%S.%fZ}"
        )
    note = {"core:sample_start": 0, "core:sample_count": len(samples), **remarks(event)}
    text = json.dumps({"global": layout, "captures": [capture], "annotations": [note]}, indent=2)

    # The metadata comes last, so a pair that has it is whole.
    contents = {meta.with_suffix(".sigmf-data"): samples.astype("<c8").tobytes(), meta: text.encode()}
    with ExitStack() as on_error:
        for path, content in contents.items():
            with path.open("xb") as file:
                on_error.callback(path.unlink)
                file.write(content)
        on_error.pop_all()
