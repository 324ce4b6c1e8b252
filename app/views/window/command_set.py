"""How a command is declared: once, with its text, its help and when it is available."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ...engine.workflow.workflow import Workflow
from ..state.session import Session
from ..widgets.basic import after_typing, tip

Condition = Callable[[Workflow], object]


def _always(_: Workflow) -> bool:
    return True


def has_data(workflow: Workflow) -> bool:
    return workflow.dataset is not None


def is_validated(workflow: Workflow) -> bool:
    return workflow.current_evaluation is not None


def has_model(workflow: Workflow) -> bool:
    return workflow.model is not None


def command(
    text: str, when: Condition = _always, keys: str = ""
) -> Callable[[Callable[[Any], None]], cached_property[QAction]]:
    """Turns a method of a `CommandSet` into an action. Its docstring is the help that users see."""

    def declare(run: Callable[[Any], None]) -> cached_property[QAction]:
        help = " ".join((run.__doc__ or "").split())
        return cached_property(lambda owner: owner.add(text, help, partial(run, owner), when, keys))

    return declare


class CommandSet(QObject):
    """Actions that are enabled while no work is under way and their conditions hold."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._conditions: dict[QAction, Condition] = {}
        self._any_time: set[QAction] = set()  # those that need not wait for work to end
        session.changed.connect(self._update)

    @property
    def _workflow(self) -> Workflow:
        return self._session.workflow

    def add(
        self,
        text: str,
        help: str,
        run: Callable[[], object],
        when: Condition = _always,
        keys: str = "",
    ) -> QAction:
        action = QAction(text, self._window, statusTip=help, toolTip=tip(help))
        action.setIconText(text.replace("&", ""))
        action.setShortcut(keys)
        action.triggered.connect(lambda: after_typing(run))
        action.setEnabled(bool(when(self._workflow)))
        self._conditions[action] = when
        return action

    def _update(self) -> None:
        for action, when in self._conditions.items():
            waits = self._session.busy and action not in self._any_time
            action.setEnabled(not waits and bool(when(self._workflow)))
