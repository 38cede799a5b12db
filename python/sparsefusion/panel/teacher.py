"""The controls that name an event and save the model."""

from pathlib import Path

from PyQt5.QtCore import QElapsedTimer, QStringListModel, QTimer, pyqtSignal
from PyQt5.QtWidgets import QCompleter, QFileDialog, QHBoxLayout, QLineEdit, QPushButton, QWidget

from .event_list import EventList
from .labels import plain_label

HINT = "Pick an event to name it."
UNCONNECTED = "To teach, connect enrol to the classifier."
LONGEST_NAME = 200
SAVE_PATIENCE_MS = 5000


def _version_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


class Teacher(QWidget):
    requested = pyqtSignal(object)  # a dictionary for a classifier's `enrol` port
    taught = pyqtSignal(object)  # the Verdict, with its new label

    def __init__(self, events: EventList) -> None:
        super().__init__()
        self._events = events
        self._is_connected = True
        self._model_path = Path("signals.model")
        self._known_names = QStringListModel(self)

        self.name = QLineEdit()
        self.name.setPlaceholderText("Name")
        self.name.setMaxLength(LONGEST_NAME)
        self.name.setCompleter(QCompleter(self._known_names, self))
        self.teach_button = QPushButton("&Teach")
        self.save_button = QPushButton("&Save Model…")
        self.status = plain_label(HINT)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.name, 1)
        layout.addWidget(self.teach_button)
        layout.addWidget(self.status, 2)
        layout.addWidget(self.save_button)

        events.pick_changed.connect(self._show_pick)
        events.clicked.connect(lambda: self.name.setFocus())
        self.name.textChanged.connect(self._enable)
        self.name.returnPressed.connect(self.teach_button.click)
        self.teach_button.clicked.connect(self._teach)
        self.save_button.clicked.connect(self._choose_file)
        self._enable()

    def set_connected(self, is_connected: bool) -> None:
        if is_connected != self._is_connected:
            self._is_connected = is_connected
            self._show_pick()

    def save(self, path: Path) -> None:
        """The classifier writes the file and sends no answer, so the status follows the file."""
        self._model_path = path
        before, waited, watch = _version_of(path), QElapsedTimer(), QTimer(self)

        def look() -> None:
            if _version_of(path) not in (None, before):
                self.status.setText(f"Saved {path.name}")
            elif waited.hasExpired(SAVE_PATIENCE_MS):
                self.status.setText(f"{path.name} is not saved yet: see the console.")
            else:
                return
            watch.stop()
            watch.deleteLater()

        self.status.setText(f"Saving {path.name}…")
        self.requested.emit({"save": str(path)})
        watch.timeout.connect(look)
        waited.start()
        watch.start(50)

    def _choose_file(self) -> None:
        filters = "Models (*.model);;All files (*)"
        path, _ = QFileDialog.getSaveFileName(self, "Save Model", str(self._model_path), filters)
        if path:
            self.save(Path(path))

    def _teach(self) -> None:
        verdict, label = self._events.picked, self.name.text().strip()
        if verdict is None:
            return
        self.requested.emit({"label": label, "id": verdict.id})
        verdict.label, verdict.is_taught = label, True
        self.name.clear()
        self._events.show_newest()
        self.status.setText(f"Taught event {verdict.id} as {label}")
        self.taught.emit(verdict)

    def _show_pick(self) -> None:
        verdict = self._events.picked
        hint = f"Type a name for event {verdict.id}." if verdict else HINT
        self.status.setText(hint if self._is_connected else UNCONNECTED)
        self._known_names.setStringList(sorted({v.label for v in self._events.verdicts if v.label}))
        self._enable()

    def _enable(self) -> None:
        can_name = self._is_connected and self._events.picked is not None
        self.name.setEnabled(can_name)
        self.teach_button.setEnabled(can_name and bool(self.name.text().strip()))
        self.save_button.setEnabled(self._is_connected)
