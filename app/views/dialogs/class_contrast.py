"""Two classes' cubes side by side, and their difference."""

from functools import partial
from itertools import permutations

from PySide6.QtWidgets import QLayout

from ...engine.analysis.class_contrast import Contrast, contrast_classes
from ...engine.model.steps import Step
from ...engine.reporting.summaries import describe_stdp
from ..cube.display_modes import noted
from ..cube.scene import Scene
from ..cube.scene_builder import SceneBuilder
from ..viewers.cube_frame import FramedCube, selecting_view
from ..viewers.pickers import VariablePicker
from ..widgets.basic import STRETCH, Choice, column, label, row
from ..widgets.deferred import Deferred
from ..widgets.theme import current_colours
from .base import StudyDialog


def _learned(builder: SceneBuilder, name: str) -> Scene:
    return noted(builder.changes(builder.cube.weight, None), f"Learned from {name}.")


class ClassContrastDialog(StudyDialog):
    title, help_page = "Compare two classes", "looking-inside"

    def build(self) -> QLayout:
        self._maker = Deferred(self, lambda made: made(), self._say)
        self.first = Choice(help="A class to compare.").on_change(self.refresh)
        self.second = Choice(help="A class to compare.").on_change(self.refresh)
        self.views = [selecting_view(self.selection) for _ in range(3)]
        for view, other in permutations(self.views, 2):
            view.moved.connect(other.set_camera)
        self.caution, variable = label(), VariablePicker(self.selection, "All")
        top = row(("Compare", self.first), ("with", self.second), ("Variable", variable), STRETCH)
        cubes = row(*map(FramedCube, self.views))
        return column(top, cubes, self.caution, grow=cubes)

    def refresh(self) -> None:
        workflow = self.selection.workflow
        classes = workflow.dataset.classes if workflow.dataset is not None else ()
        wired = workflow.current(workflow.wiring, Step.INITIALISE)
        if len(classes) < 2 or wired is None:
            self._maker.cancel()
            self._say("This needs data with classes, and a cube that is up to date. Press Run all.")
            return
        if [self.first.itemText(place) for place in range(self.first.count())] != list(classes):
            for choice, default in ((self.first, classes[0]), (self.second, classes[1])):
                choice.offer(dict(zip(classes, classes, strict=True)))
                choice.show_value(default)
        labels, settings = (self.first.value(), self.second.value()), workflow.settings
        if (contrast := self.held(repr(labels), Step.TRAIN_CUBE)) is not None:
            self._maker.cancel()
            self._draw(contrast)
            return
        self._say("Training a cube on each class…")
        keep = self.hold(repr(labels))
        self._maker.request(lambda p: partial(keep, contrast_classes(wired, settings, labels, p)))

    def _say(self, text: str) -> None:
        self.caution.clear()
        for view in self.views:
            view.say(text)

    def _draw(self, contrast: Contrast) -> None:
        workflow, chosen = self.selection.workflow, self.selection.current.variable
        one, other = (
            SceneBuilder(cube, workflow.variables, current_colours(), chosen)
            for cube in contrast.cubes
        )
        first, second = contrast.labels
        self.views[0].compute(lambda _: _learned(one, first))
        self.views[1].compute(lambda _: _learned(other, second))
        self.views[2].compute(lambda _: one.difference(contrast.difference, first, second))
        self.caution.setText(
            f"Both cubes started alike and were each given {contrast.samples} samples. "
            f"{describe_stdp(workflow)} Analyse > What matters checks this against other seeds."
        )
