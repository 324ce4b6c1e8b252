"""A cube view with the controls that every one has."""

from PySide6.QtWidgets import QWidget

from ..cube.camera import VIEWPOINTS, Viewpoint
from ..cube.view import HOW_TO_MOVE, CubeView
from ..export.figure_export import figure_button
from ..state.selection import SelectionModel
from ..widgets.basic import STRETCH, Choice, column, row


def selecting_view(selection: SelectionModel) -> CubeView:
    view = CubeView()
    view.describe, view.tell = selection.describe, selection.tell
    view.found.connect(lambda finding: selection.select(finding=finding))
    view.picked.connect(selection.pick_neuron)
    return view


def viewpoint_choice(view: CubeView) -> Choice:
    choice = Choice({camera: name for name, camera in VIEWPOINTS.items()}, HOW_TO_MOVE, "Viewpoint")
    choice.setPlaceholderText("Turned")
    choice.activated.connect(lambda: view.set_camera(choice.value()))

    def follow(camera: Viewpoint) -> None:
        choice.setCurrentIndex(-1)
        choice.show_value(Viewpoint(camera.azimuth, camera.elevation))

    view.moved.connect(follow)
    follow(view.camera)
    return choice


class FramedCube(QWidget):
    def __init__(self, view: CubeView) -> None:
        super().__init__()
        self.view = view
        save = figure_button(self, lambda: view.picture)
        footer = row(("From", viewpoint_choice(view)), STRETCH, save)
        self.setLayout(column(view, footer, grow=view))
