"""Keeps work safe: study files, the question before unsaved work is lost, and crash recovery."""

from collections.abc import Callable
from pathlib import Path
from secrets import token_hex
from typing import Any

from PySide6.QtCore import QEventLoop, QLockFile, QObject, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from ...common.atomic import clear_leftovers
from ...engine.storage.study_file import STUDY_SUFFIX, Study, load_study, save_study
from ...engine.workflow.workflow import Workflow
from ..widgets.basic import agrees, ask
from ..widgets.file_dialogs import ask_to_save, own_folder, remember
from ..widgets.worker import Worker
from .session import Session

STUDIES = f"Studies (*{STUDY_SUFFIX})"

_QUIET_MILLISECONDS = 400
_Button = QMessageBox.StandardButton


class StudySaver(QObject):
    def __init__(
        self, window: QWidget, session: Session, views: Callable[[], dict[str, Any]]
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._views = window, session, views
        self._saved = self._backed_up = session.workflow
        self._path: Path | None = None
        self._stamp: object = None  # of the file, as it was read or written
        self._writer = Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._timer.timeout.connect(self._back_up)
        session.changed.connect(self._timer.start)
        session.restored.connect(lambda path, _: self.mark_saved(path))
        session.may_discard = self.may_discard
        self._folder = own_folder("recovery")
        self.recovery_file = self._folder / f"{token_hex(6)}{STUDY_SUFFIX}"
        self._lock = _lock_of(self.recovery_file)

    @property
    def unsaved(self) -> bool:
        now, saved = self._session.workflow, self._saved
        same = now.shares_results(saved) and now.settings == saved.settings
        return bool(now.results) and not same

    def mark_saved(self, path: Path | None) -> None:
        """The present work is in a file: the study at `path`, or else a model."""
        self._saved, self._path = self._session.workflow, path
        self._stamp = path and _stamp_of(path)

    def save(self, ask_for_name: bool = False) -> bool:
        """Starts saving, unless the user backs out."""
        workflow, path = self._session.workflow, self._path
        if ask_for_name or workflow.dataset is not self._saved.dataset:
            path = None
        if path is not None and _stamp_of(path) not in (None, self._stamp):
            question = (
                f"“{path.name}” has been changed since you opened or saved it, perhaps by someone "
                "else. Replace it? Choose No to save under another name."
            )
            answer = ask(self._window, question, _Button.Yes | _Button.No | _Button.Cancel)
            if answer == _Button.Cancel:
                return False
            path = path if answer == _Button.Yes else None
        if path is None:
            title = "NeuCube" if workflow.dataset is None else workflow.dataset.title
            path = ask_to_save(self._window, "Save the study", title + STUDY_SUFFIX, STUDIES)
            if path is None:
                return False
        study, target = Study(workflow, self._views()), path

        def saved(_: object) -> None:
            self.mark_saved(target)
            remember(target)
            self._session.noted.emit(f"Saved {target.name}")

        self._session.study(lambda _: save_study(study, target), saved)
        return True

    def may_discard(self) -> bool:
        """Asks about unsaved work, and waits until it is saved if that is the answer."""
        if not self.unsaved:
            return True
        question = "This study has results that are not saved. Save them first?"
        answer = ask(self._window, question, _Button.Save | _Button.Discard | _Button.Cancel)
        if answer != _Button.Save:
            return answer == _Button.Discard
        if not self.save():
            return False
        loop = QEventLoop()
        self._session.worker.settled.connect(loop.quit)
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        return not self.unsaved

    def may_quit(self) -> bool:
        question = "Work is still under way. Quit, and lose what it has done so far?"
        return (not self._session.busy or agrees(self._window, question)) and self.may_discard()

    def offer_recovery(self) -> None:
        """A recovery file whose lock is free belongs to a window that crashed."""
        for path in sorted(self._folder.glob(f"*{STUDY_SUFFIX}"), key=lambda p: -p.stat().st_mtime):
            lock = _lock_of(path)
            if not lock.tryLock(0):
                continue
            lock.unlock()
            question = (
                "NeuCube GUI did not close properly. Recover its settings and results? "
                "The recordings were not kept: open them again, and the results will rejoin them."
            )
            if ask(self._window, question, _Button.Yes | _Button.Discard) == _Button.Yes:
                self._recover(path)
                return
            path.unlink(missing_ok=True)
            clear_leftovers(path)

    def finish(self) -> None:
        """On a clean exit."""
        self._timer.stop()
        self._session.changed.disconnect(self._timer.start)
        self._writer.shut_down()
        self.recovery_file.unlink(missing_ok=True)
        self._lock.unlock()

    def _recover(self, path: Path) -> None:
        def recovered(study: Study) -> None:
            self._session.keep(study.workflow)
            if self._claim():
                path.replace(self.recovery_file)
                clear_leftovers(path)

        self._session.study(lambda _: load_study(path), recovered)

    def _claim(self) -> bool:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError:
            return False
        return self._lock.isLocked() or self._lock.tryLock(0)

    def _back_up(self) -> None:
        workflow: Workflow = self._session.workflow
        if workflow is not self._backed_up and self._claim():
            self._backed_up, study = workflow, Study(workflow)
            self._writer.start(lambda _: save_study(study.without_recordings(), self.recovery_file))


def _stamp_of(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # a lock is stale only when its process is gone
    return lock
