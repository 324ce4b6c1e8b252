"""Sets up Qt and opens the main window."""

import gc
import sys
from importlib.resources import files

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication

from ...common.errors import explain
from ...common.formats import APP_VERSION
from ...engine.workflow.warm_up import warm_up
from ..cube.view import load_opengl, opengl_body
from ..widgets.theme import apply_theme
from ..widgets.worker import Worker
from .main_window import MainWindow
from .menus import chosen_theme

# Drawing asks for the GIL thousands of times a frame, and each wait for a worker lasts this long.
_SWITCH_SECONDS = 0.0002


def create_application() -> QApplication:
    application = QApplication(sys.argv[:1])
    application.setOrganizationName("NeuCube GUI")
    application.setApplicationName("NeuCube GUI")
    application.setApplicationVersion(APP_VERSION)
    application.setWindowIcon(QIcon(str(files("neucube_gui.resources").joinpath("icon.png"))))
    application.setStyle("Fusion")
    apply_theme(chosen_theme())
    QGuiApplication.styleHints().colorSchemeChanged.connect(lambda: apply_theme(chosen_theme()))
    sys.setswitchinterval(_SWITCH_SECONDS)
    return application


def open_window(recover: bool = True) -> MainWindow:
    window = MainWindow()
    window.show()
    _collect_garbage_on_this_thread(window)
    QTimer.singleShot(0, window, lambda: _prepare(window))

    if recover:
        QTimer.singleShot(0, window, window.saver.offer_recovery)

    def report(kind: type[BaseException], error: BaseException, trace: object) -> None:
        sys.__excepthook__(kind, error, error.__traceback__)
        if isinstance(error, Exception):
            window.banner.say(explain(error))

    sys.excepthook = report
    return window


def _prepare(window: MainWindow) -> None:
    """While the user looks for data."""
    Worker(window).start(warm_up, lambda _: gc.freeze())
    Worker(window).start(lambda _: load_opengl(), lambda _: opengl_body())


def _collect_garbage_on_this_thread(window: MainWindow) -> None:
    """Python may collect on any thread, and Qt crashes when a worker deletes a plot's parts.

    The libraries' own objects are set aside, so that a collection stays short.
    """
    gc.freeze()
    gc.disable()

    def collect() -> None:
        counts, limits = gc.get_count(), gc.get_threshold()
        if counts[0] > limits[0]:
            gc.collect(max(age for age in range(3) if counts[age] > limits[age]))

    timer = QTimer(window, interval=100)
    timer.timeout.connect(collect)
    timer.start()
