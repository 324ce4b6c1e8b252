"""The optimiser, by clicks."""

import re
from dataclasses import replace

from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.reporting.summaries import describe_best
from neucube_gui.engine.workflow.workflow import State
from support.user import cells

QUICK = {"preset": "m1", "cube.grid": [5, 5, 5], "readout.drift": 0, "readout.mod": 0.05}


def test_a_paused_search_is_kept_in_the_study_and_hands_over_its_settings(loaded, tmp_path):
    loaded.window.session.change_settings(QUICK)
    dialog = loaded.analyse("Optimiser")
    loaded.type(loaded.setting("trials", dialog), 30)
    loaded.click(dialog.ranges.rows["cube.refractory"][0])
    loaded.click("Start", dialog)
    loaded.wait_until(lambda: cells(dialog.table))
    loaded.click("Cancel", dialog)
    loaded.wait()
    assert not dialog.verdict.text() and not dialog.use.isEnabled()
    tried = cells(dialog.table)
    loaded.type(loaded.setting("trials", dialog), 7)
    dialog.close()
    loaded.file_command(study := tmp_path / "paused.neustudy", "File", "Save the study as…")
    loaded.file_command(study, "File", "Open a study…")
    dialog = loaded.analyse("Optimiser")
    assert cells(dialog.table) == tried and loaded.setting("trials", dialog).value() == 30
    loaded.click("Resume", dialog)
    loaded.wait()
    result = loaded.workflow.current(loaded.workflow.search)
    assert len(cells(dialog.table)) == 31 and "cube.refractory" not in result.trials[0].values
    assert [row[0] for row in cells(dialog.scores)][:3] == ["NeuCube", "95% interval", "untuned"]
    loaded.click("Use these settings", dialog)
    assert loaded.workflow.settings == result.best and loaded.workflow.paused is None
    assert loaded.workflow.state(Step.VALIDATE) == State.DONE
    assert "Nested" in loaded.window.workbench.results.scores.method.text()
    loaded.file_command(report := tmp_path / "r.html", "File", "Write a report…")
    loaded.wait_until(report.exists)
    assert "Settings were tuned in 30 trials" in report.read_text("utf-8")
    cut_short = replace(result, trials=result.trials[:6])
    assert "time for 5 of its 30 trials" in describe_best(cut_short)


def test_a_second_search_can_be_watched_again_and_leaves_the_first_when_paused(loaded):
    loaded.window.session.change_settings(QUICK)
    dialog = loaded.analyse("Optimiser")
    loaded.type(loaded.setting("trials", dialog), 2)
    loaded.click("Start", dialog)
    loaded.wait()
    first = dialog.verdict.text()
    loaded.type(loaded.setting("trials", dialog), 500)
    loaded.click("Start", dialog)
    loaded.wait_until(lambda: len(cells(dialog.table)) > 3)
    dialog.close()
    loaded.menu("Analyse", "Optimiser…")
    assert dialog.isVisible() and len(cells(dialog.table)) > 3 and not dialog.verdict.text()
    loaded.click("Cancel", dialog)
    loaded.wait()
    assert (
        first and dialog.verdict.text() == first and "paused search" in dialog.stale.message.text()
    )


def test_one_button_searches_within_a_time(loaded):
    loaded.window.session.change_settings(QUICK)
    dialog = loaded.analyse("Optimiser")
    for tick, *_ in dialog.ranges.rows.values():
        tick.setChecked(False)
    loaded.type(dialog.minutes, 0.1)
    loaded.click("Search for me", dialog)
    loaded.wait()
    result = loaded.workflow.current(loaded.workflow.search)
    assert len(result.search.ranges) > 2 and len(cells(dialog.table)) == len(result.trials) > 2
    assert dialog.verdict.text() and "Trial 0" in dialog.chart.reading.text()


def test_a_search_says_how_long_it_will_take_and_is_plotted_by_generation(loaded):
    loaded.window.session.change_settings(QUICK)
    dialog = loaded.analyse("Optimiser")
    loaded.choose(loaded.setting("method", dialog), "Grid search")
    said = r"78,125 trials.*about [\d,]+ (minutes|hours|days) on this computer"
    assert re.search(said, dialog.size_note.text())
    loaded.choose(loaded.setting("method", dialog), "Genetic algorithm")
    loaded.type(loaded.setting("population", dialog), 4)
    loaded.type(loaded.setting("generations", dialog), 3)
    loaded.click("Start", dialog)
    loaded.wait()
    for title, last in (("By generation", 3), ("By trial", 12)):
        loaded.choose(dialog.by, title)
        loaded.wait()
        assert dialog.chart.graphics.getItem(0, 0).listDataItems()[-1].xData[-1] == last
