"""Early prediction, teaching and the permutation test, by clicks."""

from neucube_gui.views.widgets.theme import BLUE
from support.samples import waves, write_folder
from support.user import count_like


def test_how_early(trained):
    dialog = trained.analyse("How early, how accurate")
    trained.click(dialog.start)
    trained.wait()
    assert "reaches 80.0%" in dialog.summary.text()
    assert count_like(trained.pixels(dialog.scores), BLUE) > 500
    trained.type(dialog.sample, 2)
    trained.choose(dialog.outcome, "=fast")
    assert "=fast" in dialog.truth.text()
    trained.type(dialog.level, 95)
    trained.type(dialog.threshold, 60)
    assert dialog.level.text() == "95 %" and "95.0%" in dialog.summary.text()
    plots = [view.graphics.getItem(0, 0) for view in (dialog.scores, dialog.risk)]
    assert all(p.vb.xInverted() and "Time ahead" in p.getAxis("bottom").labelText for p in plots)
    ahead, risk = plots[1].listDataItems()[0].getData()
    assert f"first sounds {ahead[risk >= 60].max():.3g} points ahead" in dialog.risk.reading.text()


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
