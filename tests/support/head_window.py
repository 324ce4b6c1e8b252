"""The Head tab in a window of its own, with someone at it."""

import gc
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QMainWindow

from neucube_gui.views.head.tab import HeadTab
from neucube_gui.views.session import Session
from neucube_gui.views.theme import apply_theme
from support.user import User


class Demonstrator(User):
    def type(self, box, text):
        box.setFocus()  # a number is taken when the focus leaves its box
        self.wait_until(box.hasFocus)
        super().type(box, text)


@contextmanager
def demonstrator():
    """Yields the user and the tab, once the simulated room is running."""
    apply_theme("Light")
    QSettings().clear()
    gc.disable()  # as in the application, Qt's objects must not be collected on a worker
    window = QMainWindow()
    window.session = Session(window)
    window.setCentralWidget(tab := HeadTab(window.session))
    window.banner = tab.banner
    window.resize(1360, 670)
    window.show()
    window.activateWindow()
    user = Demonstrator(window)
    try:
        user.wait_until(lambda: tab.link.status.pixels is not None)
        yield user, tab
    finally:
        window.hide()
        tab.shut_down()
        window.session.worker.shut_down()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        gc.enable()
