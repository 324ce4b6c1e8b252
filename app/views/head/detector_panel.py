"""Chooses the face detector: YuNet once it has been fetched, and otherwise Viola-Jones."""

from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from ...hardware.vision import yunet_file
from ...hardware.vision.face_detection import Detector, ViolaJones, YuNet
from ..widgets.basic import agrees, button, column, label, row
from ..widgets.file_dialogs import ask_to_open, own_folder
from .state import HeadLink

_OFFERED = "head/yunet_offered"
_OFFER = (
    "The built-in face detector often misses dark-skinned faces, turned ones and those in dim "
    "light. YuNet finds far more of them.\n\nFetch YuNet now? It is one file of 0.2 MB, from "
    "OpenCV's page on huggingface.co. No picture leaves this computer."
)


class DetectorPanel(QWidget):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link, self._worker = link, link.worker()
        self._path = own_folder("models") / yunet_file.YUNET_NAME
        self.name = label(muted=True)
        help = "The paper's face detector. It needs a face that looks roughly at the camera."
        self._haar = button("Viola-Jones", lambda: self._use(ViolaJones(), "Viola-Jones"), help)
        self._yunet = button("", self._ask_for_yunet, "The better face detector, from OpenCV.")
        help = "Find faces with a YuNet model file (.onnx) of yours."
        self.setLayout(
            column(
                self.name, row(self._haar, self._yunet, button("Open a file…", self._open, help))
            )
        )
        self._show("Viola-Jones")
        if yunet_file.YUNET.is_at(self._path):
            self._load(self._path, "YuNet")

    def offer_yunet(self) -> None:
        """Once, when a real camera is first connected."""
        if not (QSettings().value(_OFFERED) or yunet_file.YUNET.is_at(self._path)):
            QSettings().setValue(_OFFERED, True)
            self._ask_for_yunet()

    def _ask_for_yunet(self) -> None:
        download, path = yunet_file.YUNET, self._path
        if download.is_at(path):
            self._load(path, "YuNet")
        elif agrees(self.window(), _OFFER):
            self._link.failed.emit("")
            self._worker.start(lambda _: download.fetch(path), lambda _: self._load(path, "YuNet"))

    def _open(self) -> None:
        if path := ask_to_open(self, "Open a YuNet model", "YuNet model (*.onnx)"):
            self._load(path, path.name)

    def _load(self, path: Path, name: str) -> None:
        self._worker.start(lambda _: YuNet(path), lambda net: self._use(net, name))

    def _use(self, detector: Detector, name: str) -> None:
        self._link.order(lambda head: setattr(head.tracker, "detector", detector))
        self._show(name)

    def _show(self, name: str) -> None:
        self.name.setText(f"Detector: {name}")
        self._haar.setEnabled(name != "Viola-Jones")
        self._yunet.setEnabled(name != "YuNet")
        self._yunet.setText("YuNet" if self._path.is_file() else "Get YuNet…")
