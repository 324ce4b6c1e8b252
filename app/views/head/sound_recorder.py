"""Records labelled sounds as a data set, and lets a trained cube name new ones."""

from collections import Counter, deque
from pathlib import Path

import numpy as np
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMessageBox, QWidget

from ...common.atomic import atomic_write
from ...common.errors import explain, listing
from ...engine.data.make_dataset import make_dataset
from ...engine.model.model import Model
from ...engine.model.prediction import Prediction
from ...engine.utils.arrays import Array
from ...hardware.localisation.segmentation import POINT_RATE, VARIABLES
from ..state.session import Session
from ..viewers.firing_cube import FiringCube
from ..widgets.basic import STRETCH, ask, boxed, button, caption, column, label, row, tip
from ..widgets.file_dialogs import ask_to_save
from .state import HeadLink

_HOW = (
    "Name a sound, click Record, and make it ten times or more, with pauses. Do the same for "
    "another. Then save them, and train a model on them in the Model tab."
)
_RECENT, _SHOWN_SECONDS = 6, 1.1
_Button = QMessageBox.StandardButton


class TeachingPanel(QWidget):
    def __init__(self, link: HeadLink, session: Session) -> None:
        super().__init__()
        self._link, self._session = link, session
        self._saver, self._predictor = link.worker(), link.worker()
        self.sounds: list[tuple[str, Array]] = []
        self._simulated = False  # whether any of the sounds is
        self._saved = 0, ""  # how many sounds were saved, and a note that says so
        self._answers: deque[str] = deque(maxlen=_RECENT)
        self.name = QLineEdit(placeholderText="such as clap", maxLength=60)
        self.name.setToolTip(tip("The label for the sounds that you record next."))
        self._record = button(
            "Record", self._show, "Add each sound that is heard, until clicked again."
        )
        self._record.setCheckable(True)
        self._undo = button("Remove last", self._remove_last, "Drop a sound caught by mistake.")
        self._clear = button("Remove all", self._remove_all, "Start a new data set.")
        self._save = button(
            "Save and open…",
            self._ask_to_save,
            "Save the sounds as a data set, which replaces the data in the Model tab. It holds "
            "loudness by pitch, not a recording that can be played.",
        )
        self.tally = label(bold=True)
        self.recognise = QCheckBox("Recognise live sounds")
        self.recognise.setToolTip(tip("The trained model names each sound that the head hears."))
        self.answer, self._hint = label(size=1.6, bold=True), label(muted=True)
        recording = column(
            label(_HOW, muted=True),
            row(caption("Name of the sound", self.name), self.name, self._record),
            self.tally,
            row(self._undo, self._clear, STRETCH, self._save),
            STRETCH,
        )
        recognising = column(row(self.recognise, STRETCH), self.answer, self._hint, STRETCH)
        self.cube = FiringCube("While sounds are recognised, the cube is seen firing here.")
        layout = row(boxed(recording), boxed(recognising), self.cube, margin=8, spacing=16)
        for place, share in enumerate((5, 3, 4)):
            layout.setStretch(place, share)
        self.setLayout(layout)
        edits = self.name.textChanged, self.recognise.clicked
        for signal in (*edits, link.changed, session.changed):
            signal.connect(self._show)
        link.caught.connect(self._catch)
        self._catching = False
        self._drawn: Model | None = None
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        """Nothing is recorded out of sight."""
        self._record.setChecked(False)
        self.recognise.setChecked(False)
        self._show()

    @property
    def _model(self) -> Model | None:
        model = self._session.workflow.model
        return model if model and model.classes and model.variables == VARIABLES else None

    def _show(self) -> None:
        hearing = "microphones" in self._link.status.parts
        for switch, possible in (
            (self._record, hearing and bool(self.name.text().strip())),
            (self.recognise, hearing and self._model is not None),
        ):
            switch.setEnabled(possible)
            switch.setChecked(switch.isChecked() and possible)
        self._record.setText("Recording…" if self._record.isChecked() else "Record")
        self.name.setEnabled(not self._record.isChecked())
        for each in (self._undo, self._clear, self._save):
            each.setEnabled(bool(self.sounds))
        counts = Counter(name for name, _ in self.sounds)
        tally = listing(f"{name}: {n}" for name, n in counts.items()) or "No sounds yet"
        if self._saved[0] != len(self.sounds):
            self._saved = 0, ""
        self.tally.setText(tally + self._saved[1])
        if not self.recognise.isChecked():
            self._answers.clear()
        self.answer.setText(self._answers[0] if self._answers else "")
        self._hint.setText(self._advice(hearing))
        if (model := self._model) is not self._drawn:
            self._drawn = model
            self.cube.rest(model)
        catching = self._record.isChecked() or self.recognise.isChecked()
        if catching != self._catching:
            self._catching = catching
            self._link.order(lambda head: setattr(head, "catching", catching))

    def _advice(self, hearing: bool) -> str:
        if self._model is None:
            return "This needs a model that was trained on sounds recorded here."
        if not hearing:
            return "Connect the microphones first."
        if len(self._answers) > 1:
            return f"Before that: {listing(list(self._answers)[1:])}"
        return f"Every sound will be called one of: {listing(self._model.classes)}."

    def _catch(self, levels: Array) -> None:
        if self._record.isChecked():
            self.sounds.append((self.name.text().strip(), levels))
            self._simulated |= self._link.simulated
            self._show()
        if self.recognise.isChecked() and (model := self._model) and not self._predictor.busy:
            sample = make_dataset(levels[None], variables=VARIABLES, sampling_rate=POINT_RATE)
            self.cube.play(model, sample, _SHOWN_SECONDS)
            self._predictor.start(
                lambda progress: model.predict(sample, progress=progress), self._name
            )

    def _name(self, prediction: Prediction) -> None:
        sure = prediction.outputs[0, prediction.chosen[0]]
        known = not prediction.declined[0]
        self._answers.appendleft(f"{prediction.answers[0]} ({sure:.0%})" if known else "unfamiliar")
        self._show()

    def _remove_last(self) -> None:
        self.sounds.pop()
        self._show()

    def _remove_all(self) -> None:
        if self.may_discard():
            self.sounds, self._simulated = [], False
        self._show()

    def may_discard(self) -> bool:
        if len(self.sounds) == self._saved[0]:
            return True
        question = "The sounds recorded in the Head tab are not saved. Save them first?"
        answer = ask(self.window(), question, _Button.Save | _Button.Discard | _Button.Cancel)
        if answer != _Button.Save or (path := self._ask_where()) is None:
            return answer == _Button.Discard
        try:
            _write(path, self.sounds)
        except OSError as error:
            ask(self.window(), explain(error), _Button.Ok)
            return False
        self._saved = len(self.sounds), f". Saved as {path.name}."
        return True

    def _ask_where(self) -> Path | None:
        self._record.setChecked(False)
        self._show()
        name = "simulated sounds.npz" if self._simulated else "sounds.npz"
        return ask_to_save(self.window(), "Save the sounds", name, "Data set (*.npz)")

    def _ask_to_save(self) -> None:
        if path := self._ask_where():
            sounds = list(self.sounds)
            self._saver.start(lambda _: _write(path, sounds), lambda _: self._open(path))

    def _open(self, path: Path) -> None:
        self._saved = len(self.sounds), f". Saved as {path.name}, and opened in the Model tab."
        self._session.open(path)


def _write(path: Path, sounds: list[tuple[str, Array]]) -> None:
    names, levels = zip(*sounds, strict=True)
    with atomic_write(path) as file:
        np.savez_compressed(file, X=levels, y=names, channels=VARIABLES, sfreq=POINT_RATE)
