"""The cube's neurons and connections in OpenGL.

They are drawn off the screen. With an OpenGL widget in it, a whole window is composed anew for
every change, however small, which without a graphics card takes 30 ms each time.
"""

from typing import Any

import numpy as np
from OpenGL import GL
from pyqtgraph.opengl import GLLinePlotItem, GLScatterPlotItem, GLViewWidget
from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QImage, QMatrix4x4, QOpenGLContext, QResizeEvent

from .painting import Picture


class GlBody(GLViewWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._picture: Picture | None = None
        # Additive blending, the default, is invisible on white.
        self._links = GLLinePlotItem(mode="lines", glOptions="translucent")
        self._neurons = GLScatterPlotItem(glOptions="translucent")
        for item in (self._links, self._neurons):
            item.updateGLOptions({GL.GL_DEPTH_TEST: False})
            item.hide()
            self.addItem(item)

    def image(self, picture: Picture, pixel_ratio: float) -> QImage:
        scale = pixel_ratio / self.devicePixelRatioF()
        size = QSize(round(picture.width * scale), round(picture.height * scale))
        if size != (before := self.size()):
            self.resize(size)
            self.resizeEvent(QResizeEvent(size, before))  # which a hidden widget is not sent
        scene, order = picture.scene, np.argsort(picture.scene.sizes, kind="stable")
        places, ends = scene.positions[scene.neurons[order]], scene.links.reshape(-1, 3)
        sizes = scene.sizes[order] * pixel_ratio
        self._neurons.setData(
            pos=places, color=picture.faded(scene.colours[order], places), size=sizes
        )
        self._links.setData(
            pos=ends, color=picture.faded(np.repeat(scene.link_colours, 2, 0), ends)
        )
        self._neurons.setVisible(len(places) > 0)
        self._links.setVisible(len(ends) > 0)
        self._picture = picture
        self.setBackgroundColor(picture.colours.paper)
        image: QImage = self.grabFramebuffer()
        return image

    def viewMatrix(self) -> QMatrix4x4:
        return QMatrix4x4()

    def projectionMatrix(self, *_: Any) -> QMatrix4x4:
        if (picture := self._picture) is None:
            return QMatrix4x4()
        # OpenGL's coordinates run from -1 to 1 across the view, and upward.
        unit = np.diag([2 / picture.width, -2 / picture.height, 0.5, 1])
        unit[:2, 3] = (-1, 1)
        return QMatrix4x4((unit @ picture.matrix).ravel().tolist())


def make_body() -> GlBody | None:
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        return None
    context = QOpenGLContext()
    return GlBody() if context.create() and context.format().version() >= (2, 1) else None
