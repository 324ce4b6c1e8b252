"""Early prediction, personal models, teaching and the optimiser, by clicks."""

from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.workflow.workflow import State, Workflow
from neucube_gui.views.widgets.theme import BLUE
from support.samples import opposite_cohorts, small, waves, write_folder
from support.user import cells, count_like


def test_how_early(trained):
    dialog = trained.analyse("How early, how accurate")
    trained.click(dialog.start)
    trained.wait()
    assert "reaches 80.0%" in dialog.summary.text()
    assert count_like(trained.pixels(dialog.scores), BLUE) > 500
    trained.type(dialog.sample, 2)
    trained.choose(dialog.outcome, "=fast")
    assert "first sounds" in dialog.risk.reading.text() and "=fast" in dialog.truth.text()


def test_personalised_modelling(user):
    user.window.session.keep(Workflow(opposite_cohorts(30), small("recommended")))
    dialog = user.analyse("Personalised modelling")
    user.choose(dialog.person, "P3")
    user.type(user.setting("neighbours", dialog), 8)
    user.click(dialog.make)
    user.wait()
    rows = cells(dialog.neighbours)
    assert (
        len(rows) == 8
        and {row[3] for row in rows} == {"yes"}
        and "P3" not in [row[0] for row in rows]
    )
    assert (
        "Probability" in dialog.risk.text()
        and dialog.cube.scene is not None
        and dialog.profile.chart.title
    )
    user.choose(dialog.filter.categories["smoker"], "no")
    user.tab(dialog.tabs, "Against the global model")
    user.click(dialog.compare)
    user.wait()
    assert "does better than the global model" in dialog.verdict.text()
    user.tab(dialog.tabs, "Compare cohorts")
    user.choose(dialog.measure, "Mean feature 1")
    user.wait()
    assert cells(dialog.differences)[0][0].startswith("no: ")


def test_teaching_a_new_class(trained, tmp_path):
    values, labels = waves(count=18, seed=3, labels=("a", "b", "fastest"))
    more = write_folder(tmp_path / "more", values[2::3], labels[2::3])
    trained.file_command(more, "Run", "Teach it a folder…")
    assert trained.workflow.model.classes[-1] == "fastest"
    assert "6 more samples" in trained.window.workbench.results.information.text.toPlainText()


def test_the_permutation_test(trained):
    trained.click("Permutation test")
    trained.wait()
    assert "p = 0.005" in trained.window.workbench.results.scores.method.text()


def test_the_optimiser_stops_resumes_and_hands_over_its_settings(loaded):
    loaded.window.session.change_settings(
        {"preset": "m1", "cube.grid": [5, 5, 5], "readout.drift": 0, "readout.mod": 0.05}
    )
    dialog = loaded.analyse("Optimiser")
    loaded.type(loaded.setting("trials", dialog), 30)
    loaded.click(dialog.ranges.rows["cube.refractory"][0])
    loaded.click("Start", dialog)
    loaded.wait_until(lambda: cells(dialog.table))
    loaded.click("Cancel", dialog)
    loaded.wait()
    assert not dialog.verdict.text() and not dialog.use.isEnabled()
    loaded.click("Resume", dialog)
    loaded.wait()
    result = loaded.workflow.current(loaded.workflow.search)
    assert len(cells(dialog.table)) == 31 and "cube.refractory" not in result.trials[0].values
    assert [row[0] for row in cells(dialog.scores)][:3] == ["NeuCube", "95% interval", "untuned"]
    loaded.click("Use these settings", dialog)
    assert (
        loaded.workflow.settings == result.best
        and loaded.workflow.state(Step.VALIDATE) == State.DONE
    )
    assert "Nested" in loaded.window.workbench.results.scores.method.text()
