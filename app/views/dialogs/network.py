"""Network analysis: clusters, interactions, routes and regions."""

import numpy as np
from PySide6.QtWidgets import QLayout, QTabWidget

from ...common.errors import InputError
from ...common.progress import Progress
from ...engine.analysis.anatomy import CAUTION, sum_by_region
from ...engine.analysis.inspector import Basis, CubeInspector
from ...engine.analysis.routes import Routes, gradient_routes, spreading_routes
from ...engine.reporting.summaries import describe_stdp
from ...engine.workflow.workflow import State
from ..charts.drawing import Chart
from ..charts.network import interaction_charts, proportions_chart, regions_chart
from ..cube.scene_builder import SceneBuilder
from ..viewers.chart_view import ChartView
from ..viewers.cube_frame import FramedCube, selecting_view
from ..viewers.pickers import VariablePicker
from ..widgets.basic import (
    STRETCH,
    Choice,
    boxed,
    caption,
    column,
    label,
    row,
    side_by_side,
    sidebar,
    tick_box,
)
from ..widgets.forms import Number
from ..widgets.theme import current_colours
from .base import StudyDialog

_ROUTES = {"gradient": "Busiest sender", "level": "Spreading level", "amount": "Information amount"}
_ROUTE_HELP = (
    "Busiest sender (M1's max spike gradient) links each neuron to the one that sent it most. "
    "Spreading level follows spikes outward, link by link. Information amount keeps the neurons "
    "that owe enough of their spikes to the input."
)


class NetworkDialog(StudyDialog):
    title, help_page = "Network analysis", "looking-inside"

    def build(self) -> QLayout:
        selection, refresh = self.selection, self.refresh
        self.basis = Choice(
            {"weight": "Connection weight", "spike": "Spikes sent"}, "What counts as a strong link."
        )
        self.variable = VariablePicker(selection, "All")
        self.clusters, self.routes = selecting_view(selection), selecting_view(selection)
        self.proportions, self.ring, self.matrix, self.regions = (ChartView() for _ in range(4))
        self.measure = Choice(
            {False: "Total", True: "Mean"}, "Mean divides by the two clusters' sizes."
        )
        self.route = Choice(_ROUTES, _ROUTE_HELP)
        self.level = Number(
            2, 100, True, help="The input is level 1, its targets level 2, and so on."
        )
        self.amount = Number(
            0, 1, False, help="The least share of a neuron's spikes that stem from the input."
        )
        for box, value in ((self.level, 3), (self.amount, 0.1)):
            box.setValue(value)
            box.valueChanged.connect(refresh)
        self.hide_others = tick_box(
            "Hide others", refresh, "Hide the neurons that are on no route."
        )
        for choice in (self.basis, self.measure, self.route):
            choice.on_change(refresh)
        route_controls = sidebar(
            ("Route", self.route), ("Level", self.level), ("Amount", self.amount), self.hide_others
        )
        self.tabs = QTabWidget()
        for name, layout in {
            "Clusters": row(side_by_side(FramedCube(self.clusters), self.proportions, 0.62)),
            "Interactions": row(
                sidebar(("Interaction", self.measure)), side_by_side(self.ring, self.matrix, 0.5)
            ),
            "Routes": row(route_controls, FramedCube(self.routes)),
            "Brain regions": row(self.regions),
        }.items():
            layout.setContentsMargins(6, 6, 6, 6)
            self.tabs.addTab(boxed(layout), name)
        self.tabs.currentChanged.connect(
            lambda: self.basis.setEnabled(self.tabs.currentIndex() != 2)
        )
        self.caution = label()
        top = row(
            caption("Judge by", self.basis),
            self.basis,
            caption("Variable", self.variable),
            self.variable,
            STRETCH,
        )
        return column(top, self.tabs, self.caution, grow=self.tabs)

    def refresh(self) -> None:
        inspector, workflow = self.selection.inspector, self.selection.workflow
        if inspector is None or workflow.cube_step is None:
            self.caution.clear()
            for view in (
                self.clusters,
                self.routes,
                self.proportions,
                self.ring,
                self.matrix,
                self.regions,
            ):
                view.say("There is no cube yet. Press Run all in the main window.")
            return
        current = workflow.state(workflow.cube_step) == State.DONE
        stale = "" if current else "Out of date: settings have changed. "
        check = "Analyse > What matters checks these findings against other seeds."
        self.caution.setText(
            f"{stale}{describe_stdp(workflow)} {check} {CAUTION if inspector.anatomy else ''}"
        )
        basis = self.basis.value()
        names = inspector.variables
        chosen = self.selection.current.variable
        builder = SceneBuilder(inspector.cube, names, current_colours(), chosen)
        mean = self.measure.value()
        route = (self.route.value(), round(self.level.value()), self.amount.value())
        hide = self.hide_others.isChecked()
        self.level.setEnabled(route[0] == "level")
        self.amount.setEnabled(route[0] == "amount")
        self.clusters.compute(lambda p: builder.clustered(inspector.clusters(basis, p).labels))
        self.proportions.compute(
            lambda p: proportions_chart(names, inspector.clusters(basis, p), chosen)
        )
        self.ring.compute(
            lambda p: interaction_charts(names, inspector.clusters(basis, p), mean, chosen)[0]
        )
        self.matrix.compute(
            lambda p: interaction_charts(names, inspector.clusters(basis, p), mean, chosen)[1]
        )
        self.routes.compute(lambda p: builder.routed(routes_of(inspector, chosen, *route, p), hide))
        self.regions.compute(lambda p: region_chart(inspector, basis, p))


def routes_of(
    inspector: CubeInspector,
    chosen: int | None,
    kind: str,
    level: int,
    amount: float,
    progress: Progress,
) -> Routes:
    traffic, inputs = inspector.graph("spike", progress), inspector.cube.input_neurons
    variables = np.arange(len(inputs)) if chosen is None else np.array([chosen])
    if kind == "gradient":
        routes = gradient_routes(traffic, inputs)
        kept = np.isin(routes.variables, variables)
        return Routes(routes.edges[kept], routes.variables[kept])
    limits = (level, -1.0) if kind == "level" else (inspector.cube.placed, amount)
    return spreading_routes(traffic, inputs, variables, *limits)


def region_chart(inspector: CubeInspector, basis: Basis, progress: Progress) -> Chart:
    if inspector.anatomy is None:
        raise InputError("This cube is not shaped like a brain, so it has no regions.")
    what = "Summed incoming weight" if basis == "weight" else "Spikes received"
    return regions_chart(
        sum_by_region(inspector.anatomy, inspector.graph(basis, progress).sum(axis=0)), what
    )
