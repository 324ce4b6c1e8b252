"""The import dialog's controls: every choice of a recipe, on a few tabs."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QLineEdit, QScrollArea, QTabWidget, QWidget

from ...common.settings import declared_settings
from ...engine.data.recipe import Recipe
from ...engine.importing.recordings.notes import annotation_counts
from ...engine.importing.recordings.spatial import AVERAGE, MASTOIDS
from ..widgets.basic import STRETCH, Choice, Part, boxed, button, column, label, row, scrolling, tip
from ..widgets.forms import Form
from .check_list import CheckList
from .columns import ColumnsEditor
from .plan import ImportPlan
from .questions.class_names import ClassNamesDialog

_DECLARED = dict(declared_settings(Recipe))
_WINDOW = ("layout", "length", "horizon", "stride", "first_steps", "first_month", "outcome")
_CONTROLS = ("summary", "controls", "control_count", "skipped")
_INPUTS = ("past_target", "trailing_mean", "differences", "sites_together")
_TIME = (
    "step",
    "every",
    "week_end",
    "working_days",
    "classes_apart",
    "longest_gap",
    "time_runs",
    "date_order",
    "weeks",
    "blank_is_zero",
)
_EPOCHS = ("labels", "epochs", "length", "offset", "background")
_CLEANING = (
    "bad_channels",
    "noisy_channels",
    "blinks",
    "baseline",
    "high_pass",
    "low_pass",
    "notch",
    "forward_only",
)
_SCALES = ("rate", "reject", "unit")


class RecipeForm(QTabWidget):
    edited = Signal(str, object)  # a path in the recipe, and its new value
    assigned = Signal(list, str)  # columns, and their new role

    def __init__(self) -> None:
        super().__init__()
        self._forms: list[Form] = []
        self.columns = ColumnsEditor()
        self.columns.assigned.connect(self.assigned)
        self.columns.edited.connect(self.edited)
        self.target = Choice(help="The column that the model should predict.")
        self.target.on_value(lambda name: self.assigned.emit([name], "target"))
        self.missing = QLineEdit()
        self.missing.setToolTip(tip(_DECLARED["reading.missing"].help))
        self.missing.editingFinished.connect(self._edit_missing)
        self.reference = Choice(help=_DECLARED["signals.reference"].help)
        self.reference.on_value(partial(self.edited.emit, "signals.reference"))
        self.channels = CheckList("Channels", "Those that are not EEG start unticked.")
        self.channels.ticked.connect(partial(self.edited.emit, "signals.channels"))
        self.annotations = CheckList(
            "Annotations", "Each ticked annotation is a class, or marks an epoch."
        )
        self.annotations.ticked.connect(partial(self.edited.emit, "signals.annotations"))
        self._annotations = boxed(column(label("Annotations to use"), self.annotations))
        self._threshold = self._form("windows", ["threshold"])
        self._whose = self._form("windows", ["threshold_of", "own_level"])
        self._static = [self._form("inputs", ["static"]) for _ in ("tables", "recordings")]
        self._time = self._form("reading", _TIME)
        self._recorded = self._form("signals", ["recorded_rate"])
        help = "Give classes other names, or join several into one."
        self.rename = button("Rename or merge classes…", self._rename, help)
        self._signals, self._classes = Recipe().signals, tuple[str, ...]()
        self.kind = self._form("", ["kind"])
        self._tabs = {
            "Samples": _page(
                _captioned("Target", self.target),
                self._form("windows", _WINDOW),
                self._whose,
                self._threshold,
                self._form("windows", _CONTROLS),
                label("Also give the model", bold=True),
                self._static[0],
                self._form("inputs", _INPUTS),
            ),
            "Epochs": _page(
                self._recorded,
                self._form("signals", _EPOCHS),
                self._static[1],
                self._annotations,
                row(self.rename, STRETCH),
            ),
            "Channels": boxed(column(self.channels, margin=8)),
            "Cleaning": _page(
                self._form("signals", _CLEANING + _SCALES), _captioned("Reference", self.reference)
            ),
            "Columns": self.columns,
            "Reading": _page(
                self._time,
                self._form("reading", ["near_keys"]),
                _captioned("Also missing", self.missing),
            ),
        }
        self.file_names = self._form("", ["file_names"])
        for title, page in self._tabs.items():
            self.addTab(page, title)

    def show_plan(self, plan: ImportPlan) -> None:
        recipe = plan.proposal.recipe
        all_roles = plan.proposal.all_roles
        recordings = plan.source.recordings
        for form in self._forms:
            form.show_settings(recipe)
        self._align_captions()
        self.columns.show_roles(all_roles, recipe.reading)
        targets = [name for table in recipe.tables for name in table.having("target")]
        names = [name for table_roles in all_roles for name in table_roles.table.columns]
        prompt = {} if targets else {"": "Choose a column…"}
        self.target.offer(prompt | {name: name for name in names})
        self.target.show_value(next(iter(targets), ""))
        if not self.missing.isModified():
            self.missing.setText(recipe.reading.missing)
        windows, signals = recipe.windows, recipe.signals
        crossing = windows.layout == "crossover"
        passing = bool(targets) if crossing else windows.outcome == "above"
        self._whose.setVisible(passing and windows.layout == "sliding")
        self._threshold.setVisible(
            passing and (windows.threshold_of == "all" or windows.layout != "sliding")
        )
        channels = {name: name for name in recordings[0].names} if recordings else {}
        self.channels.offer(channels, signals.channels)
        self.reference.offer(
            {"": "As recorded", AVERAGE: "Average", MASTOIDS: "Linked mastoids", **channels}
        )
        self.reference.show_value(signals.reference)
        counted = {name: f"{name} ({n:,})" for name, n in annotation_counts(recordings).items()}
        self.annotations.offer(counted, signals.annotations)
        self._annotations.setVisible(signals.labels == "annotations" or signals.epochs == "around")
        self._time.setVisible(not recordings)
        self._signals = signals
        self.rename.setEnabled(False)
        self.kind.setVisible(plan.source.is_text_only)
        by_hand = plan.source.is_text_only or any(
            r.path.suffix.lower() == ".mat" for r in recordings
        )
        self._recorded.setVisible(by_hand)
        for form in self._static:
            form.setVisible(any(table.having("static") for table in recipe.tables))
        shown = {"Epochs", "Channels", "Cleaning"} if recordings else {"Samples"}
        shown |= {"Columns", "Reading"} if all_roles else set()
        first = list(self._tabs)[self.currentIndex()] not in shown
        for place, title in enumerate(self._tabs):
            self.setTabVisible(place, title in shown)
        if first:
            self.setCurrentWidget(self._tabs["Epochs" if recordings else "Samples"])

    def show_classes(self, classes: tuple[str, ...]) -> None:
        self._classes = classes
        self.rename.setEnabled(bool(classes))

    def _rename(self) -> None:
        signals = self._signals
        labels = [
            *signals.classes,
            *(c for c in self._classes if c not in signals.classes.values()),
        ]
        if signals.labels == "annotations":
            labels = list(signals.annotations)
        dialog = ClassNamesDialog(self, labels, signals.classes)
        dialog.renamed.connect(partial(self.edited.emit, "signals.classes"))
        dialog.open()

    def _form(self, group: str, names: Iterable[str]) -> Form:
        form = Form(Recipe(), [f"{group}.{name}".lstrip(".") for name in names])
        form.edited.connect(self.edited)
        self._forms.append(form)
        return form

    def _align_captions(self) -> None:
        """Several forms share a page, and should look like one."""
        titles = {declared.title for declared in _DECLARED.values()} | {"Target"}
        for page in self._tabs.values():
            captions = [each for each in page.findChildren(QLabel) if each.text() in titles]
            width = max((each.sizeHint().width() for each in captions), default=0)
            for each in captions:
                each.setMinimumWidth(width)

    def _edit_missing(self) -> None:
        if self.missing.isModified():
            self.missing.setModified(False)
            self.edited.emit("reading.missing", self.missing.text())


def _captioned(text: str, control: QWidget) -> Part:
    return row((text, control), grow=control)


def _page(*parts: Part) -> QScrollArea:
    return scrolling(column(*parts, STRETCH, margin=8, spacing=5))
