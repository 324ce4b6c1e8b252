"""The main window: it holds the pages together, and shuts them down in order."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QStackedWidget

from ...engine.model.steps import Step
from ...engine.workflow.workflow import State
from ..panels.start_page import StartPage
from ..state.selection import SelectionModel
from ..state.session import Session
from ..state.study_saving import StudySaver
from ..widgets.basic import Banner, agrees, boxed, column, tabbed
from ..widgets.progress_bar import ProgressBar
from ..widgets.worker import Worker, stop_all_work
from .actions import Commands
from .analysis_actions import AnalysisCommands
from .help import STEP_PAGES, HelpWindow
from .menus import build_menus
from .workbench import Workbench

if TYPE_CHECKING:
    from ..head.tab import HeadTab
    from ..monitor.tab import MonitorTab

_HEAD, _MONITOR = 1, 2
_NOTE_MILLISECONDS = 8000


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.commands = commands = Commands(self, session)
        self.banner = Banner()
        self.start_page = StartPage(
            [commands.open_folder, commands.open_file, commands.open_model, commands.open_study]
        )
        self.selection = SelectionModel(self)
        self.analysis = AnalysisCommands(self, session, self.selection)
        self.workbench = Workbench(session, commands, self.analysis, self.selection)
        self.saver = StudySaver(self, session, self.workbench.state)
        self.manual = HelpWindow(self)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(self.workbench)
        self.head: HeadTab | None = None
        self.monitor: MonitorTab | None = None
        self.tabs = tabbed({"Model": self._pages, "Head": column(), "Monitor": column()})
        self.tabs.setDocumentMode(True)
        self.tabs.currentChanged.connect(self._build_tab)
        self.setCentralWidget(boxed(column(self.banner, self.tabs, grow=self.tabs)))
        self.progress = ProgressBar(session.worker)
        self.statusBar().addPermanentWidget(self.progress)
        build_menus(
            self,
            session,
            commands,
            self.analysis,
            self.saver,
            self.show_help,
            self.workbench.cube.fill.toggle,
        )
        QShortcut(QKeySequence("Esc"), self, self.progress.cancel)

        self.start_page.example_chosen.connect(session.open_example)
        self.start_page.path_chosen.connect(session.open)
        session.agrees = partial(agrees, self)
        session.changed.connect(self._show)
        session.reached.connect(self._bring_up_model)
        session.failed.connect(self.banner.say)
        session.worker.started.connect(self.banner.hide)
        session.noted.connect(lambda text: self.statusBar().showMessage(text, _NOTE_MILLISECONDS))
        self.setAcceptDrops(True)
        self.resize(QSize(1360, 860).boundedTo(self.screen().availableSize() - QSize(6, 40)))
        self._show()

    def _show(self) -> None:
        workflow = self.session.workflow
        self.start_page.setEnabled(not self.session.busy)
        if workflow.variables or workflow.results:
            self._pages.setCurrentWidget(self.workbench)
        title = "" if workflow.dataset is None else f"{workflow.dataset.title} – "
        self.setWindowTitle(f"{title}NeuCube GUI")

    def _bring_up_model(self) -> None:
        """A model that was opened for the monitor stays there."""
        if self.tabs.currentIndex() != _MONITOR or self.session.workflow.dataset is not None:
            self.tabs.setCurrentIndex(0)

    def _build_tab(self, place: int) -> None:
        """On first use, so that OpenCV, MNE and the devices' libraries do not delay the start."""
        if place == _HEAD and self.head is None:
            from ..head.tab import HeadTab

            self.head = HeadTab(self.session)
            self.tabs.widget(place).layout().addWidget(self.head)  # type: ignore[union-attr]
        elif place == _MONITOR and self.monitor is None:
            from ..monitor.tab import MonitorTab

            self.monitor = MonitorTab(self.session)
            self.monitor.alarmed.connect(lambda: self.tabs.setCurrentIndex(_MONITOR))
            self.tabs.widget(place).layout().addWidget(self.monitor)  # type: ignore[union-attr]

    def show_help(self) -> None:
        """Opens the manual at the page for whatever is in front."""
        page = getattr(QApplication.activeWindow(), "help_page", "")
        page = page or {_HEAD: "head", _MONITOR: "monitor"}.get(self.tabs.currentIndex())
        if not page and self._pages.currentWidget() is self.workbench:
            workflow = self.session.workflow
            done = [step for step in Step if workflow.state(step) == State.DONE]
            step = self.workbench.steps.open_step
            page = STEP_PAGES[max(done, default=Step.LOAD) if step is None else step]
        self.manual.show_page(page or "tutorial")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self.session.busy and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.session.open(*paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if all(part.may_quit() for part in (self.head, self.monitor, self.saver) if part):
            self.shut_down()
        else:
            event.ignore()

    def shut_down(self) -> None:
        if self.isHidden():
            return
        self.hide()
        for dialog in self.findChildren(QDialog):
            dialog.hide()
        self.saver.finish()
        for tab in (self.head, self.monitor):
            if tab is not None:
                tab.shut_down()
        for worker in self.findChildren(Worker):
            worker.cancel()
        stop_all_work()
