"""The controls that name an event and save the model."""

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QHBoxLayout, QPushButton, QWidget

from .event_list import EventList
from .labels import NameField, plain_label
from .model_saver import ModelSaver

HINT = "Pick an event to name it."
UNCONNECTED = "To teach, connect enrol to the classifier."


class Teacher(QWidget):
    requested = pyqtSignal(object)  # a dictionary for a classifier's `enrol` port
    taught = pyqtSignal(object)  # the Verdict, with its new label

    def __init__(self, events: EventList) -> None:
        super().__init__()
        self._events = events
        self._is_connected = True

        self.name = NameField()
        self.teach_button = QPushButton("&Teach")
        self.status = plain_label(HINT)
        self.save_button = ModelSaver(self.status)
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
        self.save_button.requested.connect(self.requested)
        self._enable()

    def set_connected(self, is_connected: bool) -> None:
        if is_connected != self._is_connected:
            self._is_connected = is_connected
            self._show_pick()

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
        self.name.suggest(verdict.label for verdict in self._events.verdicts)
        self._enable()

    def _enable(self) -> None:
        can_name = self._is_connected and self._events.picked is not None
        self.name.setEnabled(can_name)
        self.teach_button.setEnabled(can_name and bool(self.name.text().strip()))
        self.save_button.setEnabled(self._is_connected)
