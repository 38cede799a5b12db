"""What can be done with the picked emitter: name it, undo that, save its samples, or play it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pmt
from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QFileDialog, QGridLayout, QPushButton, QWidget

from ..overview.roster import Emitter, Roster, details
from ..overview.signal_file import save_signal
from .labels import NameField, plain_label
from .model_saver import ModelSaver

HINT = "Click an emitter in any view, to name it, save it or play it."
UNCONNECTED = "To name emitters, connect enrol to the scanner."
TEACHABLE_EVENTS = 900  # the scanner remembers 1,024, and may be ahead of the panel
MOST_KEPT_SAMPLES = 1 << 25  # of all emitters' latest events together: 256 MiB
SHOWN_DETAILS = (
    "width",
    "duration",
    "azimuth",
    "SNR",
    "symbol rate",
    "score",
    "nearest",
    "differs in",
    "crowded",
)


@dataclass(frozen=True)
class Lesson:
    emitter: Emitter
    event: int
    before: tuple[str | None, int | None]


class EmitterControls(QWidget):
    enrol = pyqtSignal(object)  # a message for the scanner
    select = pyqtSignal(object)  # and one for an event player
    renamed = pyqtSignal()

    def __init__(self, roster: Roster) -> None:
        super().__init__()
        self._roster = roster
        self._picked: Emitter | None = None
        self._playing: Emitter | None = None
        self._lessons: list[Lesson] = []
        self._pdus: dict[Emitter, Any] = {}  # each emitter's latest, the oldest first
        self._kept_samples = 0
        self._newest_event = 0
        self._can_teach = self._can_play = True

        self.details, self.status = plain_label(HINT), plain_label()
        self.name = NameField()
        self.name_button, self.undo_button = QPushButton("&Name"), QPushButton("&Undo")
        self.samples_button, self.play_button = QPushButton("Save S&amples…"), QPushButton()
        self.save_button = ModelSaver(self.status)
        row = self.name, self.name_button, self.undo_button, self.samples_button, self.play_button
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for column, widget in enumerate([*row, self.status, self.save_button]):
            layout.addWidget(widget, 1, column)
        layout.addWidget(self.details, 0, 0, 1, -1)
        layout.setColumnStretch(0, 1)
        layout.setColumnStretch(len(row), 2)

        self.name.textChanged.connect(self._enable)
        self.name.returnPressed.connect(self.name_button.click)
        self.name_button.clicked.connect(self._teach)
        self.undo_button.clicked.connect(self._undo)
        self.samples_button.clicked.connect(self._save_samples)
        self.play_button.clicked.connect(self._play)
        self.save_button.requested.connect(self.enrol)
        self._enable()

    def set_connected(self, can_teach: bool, can_play: bool) -> None:
        if (can_teach, can_play) != (self._can_teach, self._can_play):
            self._can_teach, self._can_play = can_teach, can_play
            self.status.setText("" if can_teach else UNCONNECTED)
            self.play_button.setVisible(can_play)
            self._enable()

    def note(self, emitter: Emitter) -> None:
        """Takes over the samples of its latest event."""
        event: Any = emitter.latest
        self._newest_event = event["id"]
        self._forget(emitter)
        if (pdu := event.pop("pdu", None)) is not None:
            self._pdus[emitter] = pdu
            self._kept_samples += pmt.length(pmt.cdr(pdu))
        while self._kept_samples > MOST_KEPT_SAMPLES or len(self._pdus) > len(self._roster):
            self._forget(next(iter(self._pdus)))

    def show_pick(self, emitter: Emitter | None) -> None:
        self._picked = emitter
        self.name.clear()
        self.name.suggest(each.identity[0] for each in self._roster)

    def show_details(self) -> None:
        if emitter := self._picked:
            facts = [f"{term} {value}" for term, value in details(emitter.latest) if term in SHOWN_DETAILS]
            self.details.setText("  ·  ".join([emitter.name, *facts]))
        else:
            self.details.setText(HINT)
        self._enable()

    def _forget(self, emitter: Emitter) -> None:
        if (pdu := self._pdus.pop(emitter, None)) is not None:
            self._kept_samples -= pmt.length(pmt.cdr(pdu))

    def _teach(self) -> None:
        """Teaching the same event again replaces its label, which is how a name is corrected."""
        emitter, label = self._picked, self.name.text().strip()
        assert emitter
        earlier = [lesson.event for lesson in self._lessons if lesson.emitter is emitter][-1:]
        recent = [n for n in (*earlier, emitter.latest["id"]) if n > self._newest_event - TEACHABLE_EVENTS]
        if recent:
            self.enrol.emit({"label": label, "id": recent[0]})
        elif (pdu := self._pdus.get(emitter)) is not None:
            labelled = pmt.dict_add(pmt.car(pdu), pmt.intern("label"), pmt.intern(label))
            self.enrol.emit(pmt.cons(pmt.dict_delete(labelled, pmt.intern("id")), pmt.cdr(pdu)))
        else:
            self.status.setText("It was heard too long ago. Name it when it sends again.")
            return
        self._lessons.append(Lesson(emitter, (*recent, emitter.latest["id"])[0], emitter.identity))
        emitter.rename(label)
        self.name.clear()
        self.status.setText(f"Named it {label}")
        self.renamed.emit()

    def _undo(self) -> None:
        lesson = self._lessons.pop()
        self.enrol.emit({"undo": True})
        self.status.setText(f"Took back the name {lesson.emitter.name}")
        lesson.emitter.rename(*lesson.before)
        self.renamed.emit()

    def _save_samples(self) -> None:
        assert self._picked
        event, pdu = self._picked.latest, self._pdus[self._picked]  # those of now, whatever comes meanwhile
        offered, filters = f"event-{event['id']}.sigmf-meta", "SigMF (*.sigmf-meta)"
        name, _ = QFileDialog.getSaveFileName(
            self, "Save Samples", offered, filters, options=QFileDialog.DontConfirmOverwrite
        )
        if not name:
            return
        path = Path(f"{name.removesuffix('.sigmf-meta')}.sigmf-meta")
        try:
            save_signal(path, event, pmt.to_python(pmt.cdr(pdu)), event["sample_rate"])
        except OSError as error:
            self.status.setText(f"{path.name} is not saved: {error.strerror}")
        else:
            self.status.setText(f"Saved {path.name}")

    def _play(self) -> None:
        selection = self._selection()
        self._playing = self._picked if selection else None
        self.select.emit(selection)
        self.status.setText(
            f"Playing only {self._playing.name}" if self._playing else "Playing every emitter"
        )
        self._enable()

    def _selection(self) -> dict[str, object]:
        """How the player would know the picked emitter, unless that plays already. Empty selects all."""
        emitter = None if self._picked is self._playing else self._picked
        if emitter and emitter.latest["source"]:
            return {"source": emitter.latest["source"]}
        return {"label": emitter.identity[0]} if emitter and emitter.identity[0] is not None else {}

    def _enable(self) -> None:
        self.name.setEnabled(self._can_teach and self._picked is not None)
        self.name_button.setEnabled(self.name.isEnabled() and bool(self.name.text().strip()))
        self.undo_button.setEnabled(self._can_teach and bool(self._lessons))
        self.samples_button.setEnabled(self._picked in self._pdus)
        self.play_button.setText(
            "&Play All" if self._playing and not self._selection() else "&Play Only This"
        )
        self.play_button.setEnabled(bool(self._playing or self._selection()))
        self.save_button.setEnabled(self._can_teach)
