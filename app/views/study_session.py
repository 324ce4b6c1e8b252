"""Temporary home of the session's study methods."""

from collections.abc import Callable
from typing import Any

from ..engine.study.workflow import Workflow
from .session import Session
from .worker import Job


class StudySession(Session):
    def study(self, job: Job, on_done: Callable[[Any], object]) -> None:
        """Work whose result goes to `on_done` and not into a step."""

        def done(result: object) -> None:
            on_done(result)
            self.changed.emit()

        self.worker.start(job, done)

    def keep(self, workflow: Workflow) -> None:
        self.workflow = workflow
        self.changed.emit()
