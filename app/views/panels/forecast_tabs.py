"""A table's forecasts as an ecologist reads them: by site and date, and as warnings."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction

from ...common.progress import Progress
from ...engine.data.recipe import Recipe
from ...engine.evaluation.cross_validation import SHORTENED
from ...engine.outlook.outlook import Outlook
from ...engine.reporting.forecast_tables import (
    Text,
    describe_outlook,
    describe_threshold_of,
    outlook_table,
    score_tables,
)
from ...engine.reporting.prediction_tables import describe_declined
from ...engine.reporting.summaries import describe_score
from ...engine.workflow.workflow import MOVED_THRESHOLD, Workflow
from ..charts.forecast import forecast_chart
from ..viewers.chart_view import ChartView
from ..widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    Content,
    action_button,
    boxed,
    column,
    label,
    row,
    side_by_side,
)
from ..widgets.deferred import Deferred
from ..widgets.forms import Form
from ..widgets.table import Table
from .page import Page

_STAGES = (
    "An outbreak is new if the site was at or below its threshold when the forecast was made. AUC "
    "is 0.5 by chance and 1 at best. Compare it with that of the last value alone."
)


class _ForecastPage(Page):
    """Its tables are made on a worker, once it can be seen."""

    warning_changed = Signal(str, object)  # a path in the recipe, and its new value
    offered: tuple[str, ...] = ("threshold_of", "warn_from")

    def __init__(self, content: Content) -> None:
        self.problem = Banner(closable=False)
        paths = ("threshold_of", "threshold", "own_level", "warn_from")
        self.controls = {name: Form(Recipe(), [f"windows.{name}"]) for name in paths}
        content = boxed(content)
        top = row(*self.controls.values(), STRETCH, spacing=16)
        super().__init__(column(self.problem, top, content, grow=content))
        for kinds in self.controls["threshold_of"].findChildren(Choice):
            kinds.setMinimumContentsLength(14)
        for form in self.controls.values():
            form.edited.connect(self.warning_changed)
        self._deferred = Deferred(self, self._deliver, self.problem.say)
        self._made_from: tuple[object, ...] = ()
        self.outlook: Outlook | None = None

    def subject(self, workflow: Workflow) -> object:
        return workflow.validation if workflow.has_held_out_forecasts else None

    def show_workflow(self, workflow: Workflow) -> None:
        parts = (workflow.dataset, workflow.readout, workflow.new_samples)
        if list(map(id, parts)) != list(map(id, self._made_from)):
            self._made_from, self._shown = parts, None
        super().show_workflow(workflow)
        if workflow.model is not None and (recipe := workflow.model.recipe) is not None:
            self.controls["threshold_of"].show_settings(recipe)  # a choice may have been refused

    def fill(self) -> None:
        workflow, model = self.workflow, self.workflow.model
        if self.subject(workflow) is None or model is None or (recipe := model.recipe) is None:
            self._deferred.cancel()
            return
        kind = recipe.windows.threshold_of
        wanted = {"threshold": kind == "all", "own_level": kind == "own"}
        for name, form in self.controls.items():
            form.show_settings(recipe)
            # A model of classes has learned its threshold, which only a new import can change.
            form.setVisible(not model.classes and wanted.get(name, name in self.offered))

        def work(_: Progress) -> tuple[Outlook, dict[str, Text]]:
            outlook = workflow.outlook()
            return outlook, self.tables_of(outlook)

        self._deferred.request(work)

    def tables_of(self, outlook: Outlook) -> dict[str, Text]:
        return score_tables(outlook.held_out)

    def show_outlook(self, outlook: Outlook, tables: dict[str, Text]) -> None:
        raise NotImplementedError

    def _deliver(self, found: tuple[Outlook, dict[str, Text]]) -> None:
        evaluation, model = self.workflow.evaluation, self.workflow.model
        notes = [n for n in evaluation.notes if n.startswith(SHORTENED)] if evaluation else []
        notes += [MOVED_THRESHOLD] * bool(evaluation and model and model.moved_threshold)
        self.problem.say(" ".join(notes))
        self.outlook = found[0]
        self.show_outlook(*found)


class OutlookPage(_ForecastPage):
    key, title, offered = "outlook", "Outlook", ("threshold_of",)

    def __init__(self, actions: list[QAction]) -> None:
        self.verdict, self.words = label(bold=True), label(muted=True)
        self.chart, self.table = ChartView(), Table("Next outlooks")
        self._history: object = None
        self.site = Choice(help="The site that is drawn.", name="Site").on_change(self._draw)
        help = "How far ahead the held-out forecasts that are drawn were made."
        self.horizon = Choice(help=help, name="Horizon").on_change(self._draw)
        self.table.selectionModel().currentRowChanged.connect(self._follow_row)
        choices = row(("Site", self.site), ("Made ahead", self.horizon), STRETCH)
        drawn = column(choices, self.chart, grow=self.chart)
        listed = column(
            self.words, self.table, row(STRETCH, *map(action_button, actions)), grow=self.table
        )
        sides = side_by_side(drawn, listed, 0.6)
        super().__init__(column(self.verdict, sides, grow=sides))

    def subject(self, workflow: Workflow) -> object:
        return workflow.new_samples if workflow.has_newer_outlook else super().subject(workflow)

    def tables_of(self, outlook: Outlook) -> dict[str, Text]:
        return {"": outlook_table(outlook.coming)}

    def show_outlook(self, outlook: Outlook, tables: dict[str, Text]) -> None:
        history = outlook.history
        self.verdict.setText(describe_score(self.workflow)[0] or "")
        self.words.setText(f"{describe_outlook(outlook)}.")
        self.table.show_rows(tables[""])
        if outlook.newer and (new := self.workflow.new_samples) is not None:
            self.problem.say(describe_declined(new.dataset, new.prediction))
        sites = {site: name or "All" for site, name in enumerate(history.names.tolist())}
        if history is not self._history:
            self._history = history
            self.site.offer(sites)
            self.site.show_value(int(outlook.coming.sites[0]) if len(outlook.coming) else 0)
        horizons = sorted(set(outlook.held_out.ahead.tolist()), reverse=True)
        self.horizon.offer({ahead: history.pace.time_axis.length(ahead) for ahead in horizons})
        self.horizon.setEnabled(bool(horizons))
        self._draw()

    def _follow_row(self) -> None:
        if self.outlook is not None and (chosen := self.table.currentIndex().row()) >= 0:
            self.site.show_value(int(self.outlook.coming.sites[chosen]))
            self._draw()

    def _draw(self) -> None:
        if (outlook := self.outlook) is not None:
            site, ahead = self.site.value(), self.horizon.value()
            self.chart.compute(lambda _: forecast_chart(outlook, site, ahead))


class WarningsPage(_ForecastPage):
    key, title = "warnings", "Warnings"

    def __init__(self) -> None:
        self.stages, self.horizons = Table("New and continuing outbreaks"), Table("By horizon")
        self.stages.setFixedHeight(4 * (self.stages.fontMetrics().height() + 7))
        self.words = label(muted=True)
        super().__init__(column(self.stages, self.words, self.horizons, grow=self.horizons))

    def show_outlook(self, outlook: Outlook, tables: dict[str, Text]) -> None:
        self.stages.show_rows(tables["Outbreaks"])
        self.horizons.show_rows(tables["By horizon"])
        self.words.setText(f"{_at_horizon(outlook)} {_STAGES}")


class SitesPage(_ForecastPage):
    key, title = "by_site", "By site"

    def __init__(self) -> None:
        self.table, self.words = Table("Scores by site"), label(muted=True)
        super().__init__(column(self.table, self.words, grow=self.table))

    def show_outlook(self, outlook: Outlook, tables: dict[str, Text]) -> None:
        self.table.show_rows(tables["By site"])
        self.words.setText(_at_horizon(outlook))


def _at_horizon(outlook: Outlook) -> str:
    held_out = outlook.held_out
    ahead = held_out.history.pace.time_axis.length(held_out.ahead.max())
    return f"Held-out forecasts {ahead} ahead, of a value above {describe_threshold_of(held_out)}."
