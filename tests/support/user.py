"""Works the real window as a person would: by mouse and keyboard."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QFocusEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QWidget,
)

from neucube_gui.views.widgets.turns import awaits_turn
from neucube_gui.views.widgets.worker import Worker

PATIENCE_SECONDS = 300


def pause(milliseconds):
    """Unlike QTest.qWait, lets other threads have the GIL."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class User:
    def __init__(self, window):
        self.window = window

    @property
    def workflow(self):
        return self.window.session.workflow

    @property
    def error_message(self):
        banner = self.window.banner
        return banner.message.text() if banner.isVisible() else ""

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            pause(10)

    def wait(self):
        """Until all work is done and drawn."""
        for _ in range(2):
            pause(20)
            self.wait_until(lambda: not any(w.busy for w in self.window.findChildren(Worker)))
        self.wait_until(lambda: not awaits_turn(self.window))

    def click(self, target, within=None):
        """A widget, or the visible button with this text."""
        if isinstance(target, str):
            buttons = (within or self.window).findChildren(QAbstractButton)
            [target] = [b for b in buttons if b.isVisible() and b.text().replace("&", "") == target]
        assert target.isVisible() and target.isEnabled()
        QTest.mouseClick(target, Qt.MouseButton.LeftButton)

    def menu(self, *titles):
        menu = self.window.menuBar()
        for title in titles:
            [action] = [a for a in menu.actions() if a.text().replace("&", "") == title]
            assert action.isEnabled(), title
            QTest.mouseClick(
                menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center()
            )
            # Not action.menu(): PySide 6.9 would then delete the menu along with the action.
            menu = next((m for m in menu.findChildren(QMenu) if m.title() == action.text()), None)
            if menu is not None:
                self.wait_until(menu.isVisible)

    def tab(self, tabs, title):
        bar = tabs.tabBar()
        [place] = [place for place in range(bar.count()) if bar.tabText(place) == title]
        QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(place).center())
        assert tabs.currentIndex() == place
        pause(10)

    def page(self, title):
        """One of the pages below the cube."""
        results = self.window.workbench.results
        [page] = [page for page in results.pages if page.title == title]
        self.tab(results, results.tabText(results.indexOf(page.parentWidget())))
        if page in results.buttons:
            self.click(results.buttons[page])
        assert page.isVisible()
        self.wait_until(lambda: not awaits_turn(page))
        pause(10)

    def choose(self, box, text):
        assert box.isVisible() and box.isEnabled()
        place = box.findText(text)
        assert place >= 0, text
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(place, 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        assert box.currentText() == text

    def type(self, box, text):
        assert box.isVisible() and box.isEnabled()
        box.selectAll()
        QTest.keyClicks(box, str(text))
        QApplication.sendEvent(
            box, QFocusEvent(QEvent.Type.FocusOut, Qt.FocusReason.TabFocusReason)
        )

    def point_at(self, plot, x, y):
        """The pixel of the view that shows this point. Axes find their width only when painted."""
        view, box, places = plot.getViewWidget(), plot.getViewBox(), []

        def holds_still():
            view.viewport().repaint()
            QApplication.sendPostedEvents()
            places.append(view.mapFromScene(box.mapViewToScene(QPointF(x, y))))
            return places[-3:].count(places[-1]) == 3

        self.wait_until(lambda: not awaits_turn(view.window()) and holds_still())
        return places[-1]

    def drag(self, plot, start, stop):
        """Between two points of the plot that is, or holds, this item."""
        view = plot.getViewWidget().viewport()
        top = view.window()
        first, last = (view.mapTo(top, self.point_at(plot, *point)) for point in (start, stop))
        # Sent to the window, a move arrives at once, and not whenever the screen's server answers.
        QTest.mouseMove(top.windowHandle(), first)
        QTest.mousePress(top.windowHandle(), Qt.MouseButton.LeftButton, pos=first)
        for point in ((first + last) / 2, last):
            pause(30)  # pyqtgraph drops a move that comes within 10 ms of the last
            QTest.mouseMove(top.windowHandle(), point)
        QTest.mouseRelease(top.windowHandle(), Qt.MouseButton.LeftButton, pos=last)
        self.wait()

    def setting(self, path, within=None):
        return (within or self.window).findChild(QWidget, path)

    def next_dialog(self, use, kind=QWidget):
        """Calls `use` with the next modal dialog to open."""
        before = QApplication.activeModalWidget()

        def look():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, kind) or dialog is before:
                QTimer.singleShot(10, self.window, look)
                return
            try:
                use(dialog)
            except BaseException:
                dialog.reject()
                raise

        QTimer.singleShot(0, self.window, look)

    def next_file(self, path):
        """Types the path into the next file dialog."""

        def enter(dialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        self.next_dialog(enter, QFileDialog)

    def file_command(self, path, *titles):
        self.next_file(path)
        self.menu(*titles)
        self.wait()

    def hide_training(self):
        self.click("More")
        self.choose(self.window.workbench.cube.pace, "Off")
        self.click("More")

    def run_all(self):
        self.click("Run all")
        self.wait()
        assert not self.error_message

    def analyse(self, title):
        """Opens one of the analysis windows."""
        self.menu("Analyse", f"{title}…")
        self.wait()
        return next(d for d in self.window.analysis.dialogs.values() if d.title == title)

    def next_answer(self, text):
        """Presses a button of the next message box."""
        self.next_dialog(lambda box: self.click(text, box), QMessageBox)

    def screenshot(self, widget=None):
        """What is really on the screen."""
        widget = widget or self.window
        pause(150)
        top = widget.window()
        corner = widget.mapTo(top, widget.rect().topLeft())
        return top.screen().grabWindow(top.winId(), *corner.toTuple(), *widget.size().toTuple())

    def pixels(self, widget):
        return pixels_of(self.screenshot(widget).toImage())


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[:, :, :3].astype(int)


def count_like(pixels, colour):
    """Pixels of this hue, however faint."""
    wanted = np.array(QColor(colour).getRgb()[:3], float)
    tint, wanted = pixels - pixels.mean(axis=2, keepdims=True), wanted - wanted.mean()
    size = np.linalg.norm(tint, axis=2)
    return int(((size > 20) & (tint @ wanted > 0.97 * size * np.linalg.norm(wanted))).sum())


def cells(table):
    model = table.model()
    return [
        [model.index(r, c).data() for c in range(model.columnCount())]
        for r in range(model.rowCount())
    ]
