"""The results below the cube: a few places, some with several pages."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QTabWidget

from ...engine.model.steps import Step
from ...engine.outlook.forecasts import has_forecasts
from ...engine.workflow.workflow import Workflow
from ..state.selection import SelectionModel
from ..widgets.basic import boxed, row, tool_button
from .activity_tabs import EmittedPage, EncodingPage, NeuronPage, PlaybackPage
from .clinical_tabs import RiskPage, SubjectsPage
from .evidence_tab import EvidencePage, WavesPage
from .forecast_tabs import OutlookPage, SitesPage, WarningsPage
from .page import Page
from .result_tabs import InformationPage, NewSamplesPage, RocPage, SamplesPage, ScoresPage


class ResultsPanel(QTabWidget):
    page_shown = Signal()

    def __init__(
        self,
        selection: SelectionModel,
        compare: list[QAction],
        exports: tuple[QAction, QAction],
        new_samples: list[QAction],
        outlook: list[QAction],
    ) -> None:
        super().__init__()
        self.information, self.encoding = InformationPage(), EncodingPage(selection)
        self.playback, self.emitted = PlaybackPage(selection), EmittedPage(selection)
        self.neuron, self.evidence = NeuronPage(selection), EvidencePage(selection)
        self.scores, self.samples = ScoresPage(compare), SamplesPage(exports[0])
        self.subjects, self.risk = SubjectsPage(exports[1]), RiskPage()
        self.roc, self.new_samples = RocPage(), NewSamplesPage(new_samples)
        self.waves = WavesPage(selection)
        self.outlook, self.warnings, self.sites = OutlookPage(outlook), WarningsPage(), SitesPage()
        places: dict[str, tuple[Page, ...]] = {
            "Information": (self.information,),
            "Scores": (self.scores, self.subjects, self.samples, self.roc, self.risk),
            "Evidence": (self.evidence, self.waves),
            "Spikes": (self.encoding, self.playback, self.emitted, self.neuron),
            "New samples": (self.new_samples,),
            "Forecast": (self.outlook, self.warnings, self.sites),
        }
        self._places = list(places.values())
        self.pages = [page for pages in self._places for page in pages]
        self._stacks = [QStackedWidget() for _ in places]
        for stack, (title, pages) in zip(self._stacks, places.items(), strict=True):
            for page in pages:
                stack.addWidget(page)
            self.addTab(stack, title)
        self.buttons, group = {}, QButtonGroup(self)
        for page in (page for pages in self._places if len(pages) > 1 for page in pages):
            self.buttons[page] = made = tool_button(page.title, "")
            made.setCheckable(True)
            made.clicked.connect(lambda _, page=page: self.show_page(page))
            group.addButton(made)
        self.setCornerWidget(boxed(row(*self.buttons.values(), spacing=0)))
        self.currentChanged.connect(self._offer_pages)
        self._offer_pages()

    @property
    def page(self) -> Page:
        place = self.currentIndex()
        return self._places[place][self._stacks[place].currentIndex()]

    def show_page(self, page: Page) -> None:
        place = next(place for place, pages in enumerate(self._places) if page in pages)
        self._stacks[place].setCurrentWidget(page)
        with QSignalBlocker(self):
            self.setCurrentIndex(place)
        self._offer_pages()

    def show_workflow(self, workflow: Workflow) -> None:
        if self.page.subject(workflow) is None:
            self.show_page(self.information)
        for place, (stack, pages) in enumerate(zip(self._stacks, self._places, strict=True)):
            ready = [page for page in pages if page.subject(workflow) is not None]
            for page in pages:
                page.show_workflow(workflow)
                if page in self.buttons:
                    self.buttons[page].setEnabled(page in ready)
            if ready and stack.currentWidget() not in ready:
                stack.setCurrentWidget(ready[0])
            self.setTabEnabled(place, bool(ready))
        self.setTabVisible(
            len(self._places) - 1, has_forecasts(workflow.dataset) or workflow.has_outlook
        )

    def bring_up(self, step: Step) -> None:
        pages = {
            Step.ENCODE: self.encoding,
            Step.VALIDATE: self.outlook if self.outlook.workflow.has_outlook else self.scores,
            Step.EXPLAIN: self.evidence,
        }
        page = pages.get(step, self.information)
        self.show_page(self.information if page.subject(page.workflow) is None else page)

    def show_predictions(self) -> None:
        newer = self.outlook.workflow.has_newer_outlook
        self.show_page(self.outlook if newer else self.new_samples)

    def _offer_pages(self) -> None:
        for page, made in self.buttons.items():
            made.setVisible(page in self._places[self.currentIndex()])
            made.setChecked(page is self.page)
        self.cornerWidget().adjustSize()
        self.page_shown.emit()
