"""Network analysis: clusters, interactions, routes and regions."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QLayout

from ...common.errors import InputError
from ...common.progress import Progress
from ...engine.analysis.anatomy import CAUTION, sum_by_region
from ...engine.analysis.inspector import Basis, CubeInspector
from ...engine.analysis.routes import Routes, gradient_routes, spreading_routes
from ...engine.analysis.shuffled import (
    WIRING_ONLY,
    describe_likeness_to_shuffled,
    likeness,
    shuffled_twin,
)
from ...engine.reporting.summaries import describe_stdp
from ...engine.utils.arrays import Array
from ...engine.workflow.workflow import State
from ..charts.drawing import Chart
from ..charts.network import interaction_charts, proportions_chart, regions_chart
from ..cube.scene_builder import SceneBuilder
from ..cube.view import CubeView
from ..viewers.chart_view import ChartView
from ..viewers.cube_frame import FramedCube, selecting_view
from ..viewers.pickers import VariablePicker
from ..widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    column,
    label,
    row,
    side_by_side,
    sidebar,
    tabbed,
    tick_box,
)
from ..widgets.deferred import Deferred
from ..widgets.forms import Number
from ..widgets.theme import current_colours
from .base import StudyDialog

_BASES = {"weight": "Connection weight", "spike": "Spikes sent"}
_MEASURES = {False: "Total", True: "Mean"}
_MEASURE_HELP = "Mean divides by the two clusters' sizes."
_LEVEL_HELP = "The input is level 1, its targets level 2, and so on."
_AMOUNT_HELP = "The least share of a neuron's spikes that stem from the input."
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
        self.basis = Choice(_BASES, "What counts as a strong link.").on_change(refresh)
        self.variable = VariablePicker(selection, "All")
        self.clusters, self.routes = selecting_view(selection), selecting_view(selection)
        self._charts = [ChartView() for _ in range(4)]
        self.proportions, self.ring, self.matrix, self.regions = self._charts
        self.measure = Choice(_MEASURES, _MEASURE_HELP).on_change(refresh)
        self.route = Choice(_ROUTES, _ROUTE_HELP).on_change(refresh)
        self.level = Number(2, 100, True, help=_LEVEL_HELP, value=3).on_change(refresh)
        self.amount = Number(0, 1, False, help=_AMOUNT_HELP, value=0.1).on_change(refresh)
        self.hide_others = tick_box(
            "Hide others", refresh, "Hide the neurons that are on no route."
        )
        route_controls = sidebar(
            ("Route", self.route), ("Level", self.level), ("Amount", self.amount), self.hide_others
        )
        measure = sidebar(("Interaction", self.measure))
        clusters = side_by_side(FramedCube(self.clusters), self.proportions, 0.62)
        pages = {
            "Clusters": row(clusters, margin=6),
            "Interactions": row(measure, side_by_side(self.ring, self.matrix), margin=6),
            "Routes": row(route_controls, FramedCube(self.routes), margin=6),
            "Brain regions": row(self.regions, margin=6),
        }
        self.tabs = tabbed(pages)
        self.tabs.currentChanged.connect(lambda place: self.basis.setEnabled(place != 2))
        self.tabs.currentChanged.connect(self._compare)
        self.caution, self.shuffled = label(), Banner(closable=False)
        self._compared = Deferred(self, self.shuffled.say, lambda _: self.shuffled.say(WIRING_ONLY))
        top = row(("Judge by", self.basis), ("Variable", self.variable), STRETCH)
        return column(self.shuffled, top, self.tabs, self.caution, grow=self.tabs)

    def refresh(self) -> None:
        inspector, workflow = self.selection.inspector, self.selection.workflow
        if inspector is None or workflow.cube_step is None:
            self.caution.clear()
            self.shuffled.hide()
            views: list[CubeView | ChartView] = [self.clusters, self.routes, *self._charts]
            for view in views:
                view.say("There is no cube yet. Press Run all in the main window.")
            return
        current = workflow.state(workflow.cube_step) == State.DONE
        stale = "" if current else "Out of date: settings have changed. "
        self.caution.setText(
            f"{stale}{describe_stdp(workflow)} {CAUTION if inspector.anatomy else ''}"
        )
        basis = self.basis.value()
        names = inspector.variables
        chosen = self.selection.current.variable
        builder = SceneBuilder(inspector.cube, names, current_colours(), chosen)
        mean = self.measure.value()
        route = self._chosen_route()
        hide = self.hide_others.isChecked()
        self.level.setEnabled(route[0] == "level")
        self.amount.setEnabled(route[0] == "amount")
        clusters = partial(inspector.clusters, basis)
        self.clusters.compute(lambda p: builder.clustered(clusters(p).labels))
        self.proportions.compute(lambda p: proportions_chart(names, clusters(p), chosen))
        self.ring.compute(lambda p: interaction_charts(names, clusters(p), mean, chosen)[0])
        self.matrix.compute(lambda p: interaction_charts(names, clusters(p), mean, chosen)[1])
        self.routes.compute(lambda p: builder.routed(routes_of(inspector, chosen, route, p), hide))
        self.regions.compute(lambda p: region_chart(inspector, basis, p))
        self._compare()

    def _chosen_route(self) -> tuple[str, int, float]:
        return self.route.value(), round(self.level.value()), self.amount.value()

    def _compare(self) -> None:
        inspector, chosen = self.selection.inspector, self.selection.current.variable
        if inspector is None or self.selection.workflow.cube_step is None:
            return
        tab, basis, mean = self.tabs.currentIndex(), self.basis.value(), self.measure.value()
        route = self._chosen_route()

        def pattern(cube: CubeInspector, progress: Progress) -> Array:
            """What the tab in front shows, as numbers."""
            if tab == 2:
                routes, senders = (
                    routes_of(cube, chosen, route, progress),
                    np.full(cube.cube.size, -1),
                )
                senders[routes.edges[:, 1]] = routes.edges[:, 0]
                return senders
            if tab == 3:
                incoming = np.asarray(cube.graph(basis, progress).sum(axis=0))
                assert cube.anatomy is not None
                return sum_by_region(cube.anatomy, incoming).sums.ravel()
            found = cube.clusters(basis, progress)
            between = (found.mean if mean else found.total)[np.triu_indices(len(found.total), 1)]
            return between if tab else found.labels

        def compare(progress: Progress) -> str:
            if tab == 3 and inspector.anatomy is None:
                return ""
            both = (inspector, shuffled_twin(inspector, progress))
            return describe_likeness_to_shuffled(
                likeness(*(pattern(one, progress) for one in both))
            )

        self.shuffled.say("This shows the wiring, not a finding. Comparing it with shuffled data…")
        self._compared.request(compare)


def routes_of(
    inspector: CubeInspector, chosen: int | None, route: tuple[str, int, float], progress: Progress
) -> Routes:
    kind, level, amount = route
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
    incoming = inspector.graph(basis, progress).sum(axis=0)
    return regions_chart(sum_by_region(inspector.anatomy, incoming), what)
