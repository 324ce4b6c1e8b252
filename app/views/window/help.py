"""Shows the manual, which ships with the product."""

import re
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from ...engine.model.steps import Step
from ..widgets.basic import STRETCH, button, column, row

STEP_PAGES = {
    Step.LOAD: "importing",
    Step.ENCODE: "steps#encode",
    Step.INITIALISE: "steps#initialise",
    Step.TRAIN_CUBE: "steps#train-cube",
    Step.TRAIN_CLASSIFIER: "steps#train-classifier",
    Step.VALIDATE: "steps#validate",
    Step.EXPLAIN: "findings",
}

_IMAGE_WIDTH = 800


def manual_folder() -> Path:
    return Path(str(files("neucube_gui.docs").joinpath("index.md"))).parent


class _Pages(QTextBrowser):
    def open(self, page: QUrl, section: str) -> None:
        """Qt gives Markdown's headings no anchors, so the section is found by its title."""
        self.setSource(page)
        document, top = self.document(), 0
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            anchor = re.sub(r"[^\w -]", "", block.text()).lower().replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == section:
                top = int(document.documentLayout().blockBoundingRect(block).top())
        self.verticalScrollBar().setValue(top)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        content = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not content:
            return content
        image = QImage.fromData(content)
        width = min(image.width(), _IMAGE_WIDTH)
        return image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Manual")
        self.pages = _Pages(openLinks=False)
        self.pages.anchorClicked.connect(self._follow)
        self.pages.document().setDocumentMargin(16)
        back = button("Back", self.pages.backward)
        back.setEnabled(False)
        self.pages.backwardAvailable.connect(back.setEnabled)
        contents = button("Contents", lambda: self.show_page("index"))
        buttons = row(back, contents, STRETCH, button("Close", self.close))
        self.setLayout(column(self.pages, buttons, margin=8))
        self.resize(_IMAGE_WIDTH + 80, 660)

    def show_page(self, name: str) -> None:
        """`name` may end in # and a section."""
        page, _, section = name.partition("#")
        self.show()
        self.raise_()
        self.pages.open(QUrl.fromLocalFile(manual_folder() / f"{page}.md"), section)

    def _follow(self, link: QUrl) -> None:
        target = self.pages.source().resolved(link)
        if target.isLocalFile():
            self.pages.open(target, target.fragment())
        else:
            QDesktopServices.openUrl(target)
