"""A personal risk, by clicks."""

from dataclasses import replace

import numpy as np
import pytest

from neucube_gui.engine.studies.profiles import profiles_of
from neucube_gui.engine.workflow.workflow import Workflow
from support.samples import opposite_cohorts, reversing_cohort, small
from support.user import cells


def opened(user, dataset):
    user.window.session.keep(Workflow(dataset, small("recommended")))
    return user.analyse("Personalised modelling")


def make(user, dialog, person):
    user.choose(dialog.person, person)
    user.click(dialog.make)
    user.wait()


def test_three_risks_stand_side_by_side_and_the_personal_one_follows_the_series(user):
    dataset = reversing_cohort()
    dialog, smokers = opened(user, dataset), np.flatnonzero(dataset.static["smoker"] == "yes")
    by_rise = smokers[dataset.values[smokers, 20:, 0].mean(axis=1).argsort()]
    for outcome, sample in (("ill", by_rise[5]), ("well", by_rise[-5])):
        make(user, dialog, dialog.person.itemText(sample))
        assert f"smoker yes, age {dataset.static['age'][sample]:g}" in dialog.details.text()
        [risks] = [row[1:] for row in cells(dialog.risks) if row[0] == outcome]
        static, common, own = (float(each.rstrip("%")) for each in risks)
        assert abs(static - 50) < 15 and own > max(70, common)
        assert "depending on smoker" in dialog.risk.text()


def test_a_personal_risk_from_noise_is_marked_as_such(user):
    dataset = reversing_cohort()
    dialog = opened(user, replace(dataset, targets=np.roll(dataset.targets, 7)))
    make(user, dialog, dialog.person.itemText(0))
    assert "have not been validated" in dialog.stale.message.text()
    user.run_all()
    assert "not been shown to beat chance" in dialog.stale.message.text()


def test_the_thesiss_nearest_neighbours(user):
    dialog = opened(user, opposite_cohorts(30))
    user.choose(user.setting("method", dialog), "Only the nearest (thesis)")
    user.type(user.setting("neighbours", dialog), 8)
    make(user, dialog, "P3")
    rows = cells(dialog.neighbours)
    assert len(rows) == 8 and {row[3] for row in rows} == {"yes"}
    assert "P3" not in [row[0] for row in rows] and "learned from 8 people" in dialog.risk.text()
    user.tab(dialog.beside, "Cube")
    user.wait()
    assert dialog.cube.scene is not None
    user.choose(dialog.filter.categories["smoker"], "no")
    user.tab(dialog.tabs, "Against the global model")
    user.click(dialog.compare)
    user.wait()
    assert "does better than the global model" in dialog.verdict.text()


def test_someone_outside_the_cohort_is_declined(user):
    dialog = opened(user, opposite_cohorts(30))
    user.choose(dialog.filter.categories["smoker"], "no")
    make(user, dialog, "P3")
    assert "outside the cohort: their smoker is yes" in dialog.banner.message.text()
    assert not cells(dialog.risks)


def test_a_profile_has_no_mean_where_few_were_measured(user):
    dataset = reversing_cohort(90)
    values = dataset.values.copy()
    values[3:, 24:, 0] = np.nan
    dialog = opened(user, replace(dataset, values=values))
    make(user, dialog, dialog.person.itemText(5))
    assert "95% band" in dialog.profile.reading.text()
    drawn, counted = (dialog.profile.graphics.getItem(row, 0).listDataItems() for row in (0, 1))
    for place, profile in enumerate(profiles_of(dialog.personal.neighbours, 0).values()):
        late = profile.points > 25
        means, counts = drawn[place].yData, counted[place].yData
        assert np.isnan(means[late]).all() and np.isfinite(means[~late][:5]).all()
        assert counts[late].max() <= 3 and counts[0] >= 5


@pytest.mark.parametrize("typed", ["40, 60", "60;40", "40,60"])
def test_the_user_chooses_age_bands(user, typed):
    dataset = reversing_cohort(90)
    dialog, age = opened(user, dataset), dataset.static["age"]
    user.tab(dialog.tabs, "Compare cohorts")
    user.choose(dialog.trait, "age")
    user.type(dialog.bands, typed)
    user.wait()
    rows = cells(dialog.differences)
    assert len(rows) == 3 and rows[0][0].startswith("under 40: ")
    assert f"{((age >= 40) & (age < 60)).sum()}" in rows[0][1] and "60 and over" in rows[1][1]
    user.type(dialog.bands, "old")
    user.wait()
    assert "not a list of numbers" in dialog.finding.text()
