"""The button that has a classifier save its model."""

from pathlib import Path

from PyQt5.QtCore import QElapsedTimer, QTimer, pyqtSignal
from PyQt5.QtWidgets import QFileDialog, QLabel, QPushButton

SAVE_PATIENCE_MS = 5000


def _version_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


class ModelSaver(QPushButton):
    requested = pyqtSignal(object)  # a dictionary for an `enrol` port

    def __init__(self, status: QLabel) -> None:
        super().__init__("&Save Model…")
        self._status = status
        self._model_path = Path("signals.model")
        self.clicked.connect(self._choose_file)

    def save(self, path: Path) -> None:
        """The classifier writes the file and sends no answer, so the status follows the file."""
        self._model_path = path
        before, waited, watch = _version_of(path), QElapsedTimer(), QTimer(self)

        def look() -> None:
            if _version_of(path) not in (None, before):
                self._status.setText(f"Saved {path.name}")
            elif waited.hasExpired(SAVE_PATIENCE_MS):
                self._status.setText(f"{path.name} is not saved yet: see the console.")
            else:
                return
            watch.stop()
            watch.deleteLater()

        self._status.setText(f"Saving {path.name}…")
        self.requested.emit({"save": str(path)})
        watch.timeout.connect(look)
        waited.start()
        watch.start(50)

    def _choose_file(self) -> None:
        filters = "Models (*.model);;All files (*)"
        path, _ = QFileDialog.getSaveFileName(self, "Save Model", str(self._model_path), filters)
        if path:
            self.save(Path(path))
