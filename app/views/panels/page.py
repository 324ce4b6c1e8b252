"""What the tabs below the cube share."""

from PySide6.QtWidgets import QWidget

from ...engine.model.steps import Step
from ...engine.workflow.workflow import State, Workflow
from ..widgets.basic import Banner, Content, boxed, column

STALE = "Out of date: settings have changed since this was made. Press Run all."


class Page(QWidget):
    """A tab that shows one step's result, and says when that is out of date."""

    key = title = ""  # the first is what a study file knows it by
    step = Step.VALIDATE

    def __init__(self, content: Content) -> None:
        super().__init__()
        self.stale = Banner(closable=False)
        self.workflow = Workflow()
        self._shown: object = None
        content = boxed(content)
        self.setLayout(column(self.stale, content, margin=6, grow=content))

    def subject(self, workflow: Workflow) -> object:
        """What the page shows; None when there is nothing yet."""
        return workflow.result_of(self.step)

    def fill(self) -> None:
        raise NotImplementedError

    def show_workflow(self, workflow: Workflow) -> None:
        self.workflow = workflow
        stale = workflow.state(self.step) == State.STALE
        self.stale.say(STALE if stale else "")
        if (subject := self.subject(workflow)) is not self._shown:
            self._shown = subject
            self.fill()
