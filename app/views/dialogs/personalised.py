"""Personalised modelling: one person's model, its worth, and differences between cohorts."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLayout, QLineEdit

from ...common.progress import Progress
from ...engine.data.dataset import Dataset
from ...engine.evaluation.score_table import score_table
from ...engine.reporting import personal_words, summaries
from ...engine.snn.settings import Settings
from ...engine.studies import cohorts
from ...engine.studies.personalised import PersonalModel, compare_with_global, personalise
from ...engine.studies.similarity import (
    Personalising,
    is_numeric,
    lacking,
    people_of,
    traits_of,
    with_traits,
)
from ..charts.studies import profile_chart
from ..cube.scene_builder import SceneBuilder
from ..cube.view import CubeView
from ..importing.static_fields import StaticFields
from ..viewers.chart_view import ChartView
from ..viewers.cube_frame import FramedCube
from ..viewers.pickers import VariablePicker
from ..widgets.basic import (
    STRETCH,
    Choice,
    boxed,
    button,
    column,
    label,
    row,
    side_by_side,
    tabbed,
    tip,
)
from ..widgets.deferred import Deferred
from ..widgets.forms import Form
from ..widgets.table import Table
from ..widgets.theme import current_colours
from .base import StudyDialog
from .cohort_filter import CohortFilter

_MOST_LISTED = 5000
_NO_COHORTS = "Cohorts need static variables or dates. Choose them when you import the data."
_ADVICE = "Choose a person, then press “Make this person's model”."


class PersonalDialog(StudyDialog):
    title, help_page = "Personalised modelling", "early-and-personal"

    def build(self) -> QLayout:
        self._options = Personalising()
        self._sources: tuple[object, object] = ((), ())
        self.form, self.filter = Form(self._options, ["method", "neighbours"]), CohortFilter()
        self.form.edited.connect(self._edit)
        self.filter.edited.connect(self.refresh)
        side = boxed(column(self.form, self.filter))
        side.setFixedWidth(290)
        self.starters.append(side)
        pages = {
            "One person": self._person_page(),
            "Against the global model": self._comparison_page(),
            "Compare cohorts": self._cohorts_page(),
        }
        self.tabs = tabbed(pages)
        self.tabs.currentChanged.connect(lambda place: side.setVisible(place != 2))
        self.tabs.currentChanged.connect(lambda: self.refresh())
        return row(side, self.tabs)

    def choices(self) -> str:
        return repr(self.chosen_options())

    @property
    def personal(self) -> PersonalModel | None:
        personal: PersonalModel | None = self.held(self._person_choices())
        return personal

    def _person_choices(self) -> str:
        return repr((self.person.value(), self.traits.typed(), self.choices()))

    def _person_page(self) -> QLayout:
        self.person = Choice(
            help="Someone from the data, who is then held out, or from the New samples tab."
        )
        self.make = button("Make this person's model", self._make, main=True)
        self.traits = StaticFields()
        self.person.on_change(self._ask_for_traits).on_change(self._show_person)
        self.traits.edited.connect(self._show_person)
        self.starters += [self.person, self.make, self.traits]
        self.risk, self.weights = label(), label(size=0.92, muted=True)
        self.details, self.risks = label(bold=True), Table("Risks side by side")
        self.risks.setFixedSize(470, 3 * self.risks.verticalHeader().defaultSectionSize() + 8)
        self.neighbours = Table("Neighbours")
        self.profile = ChartView()
        self.cube = CubeView(_ADVICE)
        variable = VariablePicker(self.selection)
        top = row(("Person", self.person), self.make, STRETCH, ("Profile of", variable))
        listed = column(self.neighbours, self.weights, margin=4, grow=self.neighbours)
        self.beside = tabbed({"Neighbours": listed, "Cube": FramedCube(self.cube)})
        body = side_by_side(self.profile, self.beside, 0.58)
        words = column(self.details, self.risk, STRETCH)
        answer = row(self.risks, words, grow=words)
        return column(top, self.traits, answer, body, margin=6, grow=body)

    def _comparison_page(self) -> QLayout:
        help = (
            "Score the personal model, the global one and the static variables on held-out people."
        )
        self.compare = button("Compare on the same folds", self._compare, help, main=True)
        self.starters.append(self.compare)
        self.verdict, self.method = label(bold=True), label(muted=True)
        self.scores = Table("Personalised and global scores", bold_first_row=True)
        top = row(self.compare, STRETCH)
        return column(top, self.verdict, self.scores, self.method, margin=6, grow=self.scores)

    def _cohorts_page(self) -> QLayout:
        self.trait = Choice(help="What divides the cohorts.")
        self.bands = QLineEdit(placeholderText="the median")
        self.bands.setToolTip(tip("Where each band after the first starts, such as 50, 65, 80."))
        self.bands.textChanged.connect(self._test)
        self.trait.on_change(self.bands.clear).on_change(self._test)
        self.measure = Choice(help="What is compared between them.").on_change(self._test)
        self.differences, self.finding = Table("Differences"), label()
        self._tester = Deferred(self.differences, self._show_test, self._show_no_test)
        top = row(
            ("Compare", self.measure), ("between", self.trait), ("cut at", self.bands), STRETCH
        )
        return column(top, self.finding, self.differences, margin=6, grow=self.differences)

    def _edit(self, path: str, value: Any) -> None:
        self._options = self._options.changed({path: value})
        self.form.show_settings(self._options)
        self.refresh()

    def chosen_options(self) -> Personalising:
        narrowed = {"ignored": self.filter.ignored(), "cohort": self.filter.cohort()}
        return self._options.changed(narrowed)

    def _ask_for_traits(self) -> None:
        is_new, person = self.person.value() or (False, "")
        dataset, new_samples = self.selection.workflow.dataset, self.selection.workflow.new_samples
        if is_new and new_samples and dataset:
            self.traits.ask_for(lacking(new_samples.dataset, person, dataset))
        else:
            self.traits.ask_for({})

    def _make(self) -> None:
        (is_new, person), options = self.person.value(), self.chosen_options()
        new_samples = self.session.workflow.new_samples
        newcomers = new_samples.dataset if is_new and new_samples else None
        typed = self.traits.typed()

        def make(dataset: Dataset, settings: Settings, progress: Progress) -> PersonalModel:
            own = with_traits(newcomers, person, dataset, typed) if newcomers else None
            return personalise(dataset, person, settings, options, own, progress)

        self.work(make, self.hold(self._person_choices()))

    def _compare(self) -> None:
        options = self.chosen_options()
        self.find_out(
            lambda data, settings, progress: compare_with_global(data, settings, options, progress),
            lambda flow, found: replace(flow, personalised=found),
        )

    def refresh(self) -> None:
        workflow = self.selection.workflow
        dataset = workflow.dataset
        newcomers = workflow.new_samples.dataset if workflow.new_samples else None
        if dataset is not self._sources[0] or newcomers is not self._sources[1]:
            if dataset is not self._sources[0]:
                self.filter.show_dataset(dataset)
            self._sources = dataset, newcomers
            self.person.offer(_people(newcomers, True) | _people(dataset, False))
            self._ask_for_traits()
            self.trait.offer({name: name for name in (traits_of(dataset) if dataset else ())})
            fixed = {cohorts.OUTCOME: "The outcome"}
            if dataset is not None and len(dataset.classes) > 2:
                fixed = {name: f"Share that is {name}" for name in dataset.classes}
            fixed[cohorts.PERFORMANCE] = "The model's score"
            self.measure.offer(fixed | {name: f"Mean {name}" for name in workflow.variables})
        result = self.kept(workflow.personalised)
        if self.tabs.currentIndex() != 1:
            self.stale.hide()
        self._show_person()
        self.verdict.setText(
            result.verdict if result else self.missing(self.session.workflow.personalised, "")
        )
        self.scores.show_rows(score_table(result) if result else [])
        self.method.setText(" ".join(summaries.describe_method(result)) if result else "")
        self._test()

    def _show_person(self) -> None:
        personal, variable = self.personal, self.selection.current.variable
        if self.tabs.currentIndex() == 0:
            self.stale.say(summaries.describe_doubt(self.selection.workflow) if personal else "")
        self.risk.setText(personal_words.describe_person(personal) if personal else "")
        self.details.setText(personal_words.describe_details(personal) if personal else "")
        self.risks.show_rows(personal_words.risk_rows(personal) if personal else [])
        self.weights.setText(personal_words.describe_likeness(personal) if personal else "")
        self.neighbours.show_columns(personal.neighbour_columns() if personal else {})
        if personal is None:
            self.profile.say(_ADVICE)
            self.cube.say(_ADVICE)
            return
        model = personal.model
        builder = SceneBuilder(model.cube, model.variables, current_colours(), variable)
        self.profile.compute(lambda _: profile_chart(personal, variable or 0))
        self.cube.compute(lambda _: builder.connections(builder.cube.weight, None))

    def _test(self) -> None:
        workflow, trait, what = self.selection.workflow, self.trait.value(), self.measure.value()
        evaluation = workflow.current_evaluation
        if (dataset := workflow.dataset) is None or trait is None:
            self._show_no_test(_NO_COHORTS)
            return

        self.bands.setEnabled(is_numeric(traits_of(dataset)[trait]))
        typed = self.bands.text()

        def test(_: Progress) -> tuple[str, list[list[str]]]:
            title, measure = cohorts.measure_of(dataset, what, evaluation)
            found = cohorts.compare_cohorts(dataset, trait, measure, cohorts.bands_in(typed))
            return title, summaries.cohort_table(found)

        self._tester.request(test)

    def _show_test(self, result: tuple[str, list[list[str]]]) -> None:
        self.finding.setText(
            f"{result[0]}, by a t-test. A corrected p below 0.05 is unlikely to be luck."
        )
        self.differences.show_rows(result[1])

    def _show_no_test(self, reason: str) -> None:
        self._tester.cancel()
        self.finding.setText(reason)
        self.differences.show_rows([])


def _people(dataset: Dataset | None, new: bool) -> dict[tuple[bool, str], str]:
    if dataset is None:
        return {}
    people = people_of(dataset)
    first = np.sort(np.unique(people, return_index=True)[1])[:_MOST_LISTED]
    names = dataset.sample_names if dataset.groups is None else people
    names = names if dataset.files is None else dataset.files
    prefix = "New: " if new else ""
    return {(new, str(people[sample])): prefix + names[sample] for sample in first}
