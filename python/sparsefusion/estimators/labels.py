"""scikit-learn's labels, of any type, beside a model file's, which are text."""

from typing import Any

import numpy as np


def store_classes(classes: np.ndarray, texts: list[str]) -> dict[str, list[str]]:
    """The notes from which restore_classes makes the same array again."""
    kind = {"U": "str", "S": "bytes"}.get(classes.dtype.kind, classes.dtype.name)
    return {"classes": texts, "class_type": [kind]}


def restore_classes(labels: list[str], notes: dict[str, list[str]]) -> tuple[np.ndarray, list[str]]:
    """The classes and their texts. They stay text if another interface has since added one."""
    stored = notes.get("classes", [])
    texts = list(dict.fromkeys(stored + labels))
    kind = "".join(notes.get("class_type", ["str"])) if texts == stored else "str"
    if kind == "bool":
        return np.array(texts) == "True", texts
    return np.array(texts, object if kind == "object" else str).astype(kind), texts


def unknown_label_for(classes: np.ndarray) -> Any:
    """A label for strangers that scikit-learn's metrics accept beside the classes."""
    if classes.dtype.kind not in "biuf":
        return "unknown"
    return int(classes.min()) - 1 if -1 in classes.tolist() else -1
