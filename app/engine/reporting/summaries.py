"""Data and results in words and tables, for the window and the command line alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ...common.errors import counted, listing
from ...common.settings import declared_settings
from ..data.dataset import Dataset
from ..evaluation.cross_validation import Evaluation, MethodScores
from ..evaluation.metrics import TITLES, format_risk, format_score
from ..findings.results import Findings
from ..model.model import BEATS_CHANCE, Model
from ..model.stages import CubeState, Encoded
from ..model.steps import Step
from ..snn.settings import Settings
from ..snn.wiring.base import describe_learning
from ..snn.wiring.placement import known_positions
from ..studies.cohorts import Difference
from ..tuning.optimiser import Optimisation, best_of
from ..workflow.workflow import INHERITED, State, Workflow
from .finding_words import cautions, describe_findings


def data_facts(dataset: Dataset) -> dict[str, Any]:
    sizes = Counter(dataset.known_targets.tolist() if dataset.classes else ())
    placed = zip(dataset.variables, known_positions(dataset), strict=True)
    return {
        "samples": len(dataset),
        "time_points": dataset.values.shape[1],
        "variables": list(dataset.variables),
        "placed": {name: point.tolist() for name, point in placed if np.isfinite(point).all()},
        "task": dataset.task,
        "classes": {label: sizes[label] for label in dataset.classes},
        "groups": dataset.group_count,
        "people": dataset.people and asdict(dataset.people),
        "design": dataset.design,
        "positive_class": dataset.positive_class,
        "time_axis": asdict(dataset.time_axis),
        "horizon": dataset.forecast.horizon if dataset.forecast else None,
        "missing": dataset.missing,
        "sampling_rate": dataset.sampling_rate,
        "notes": list(dataset.notes),
    }


def describe_data(dataset: Dataset, notes: bool = True) -> list[str]:
    facts = data_facts(dataset)
    shortest, longest = dataset.lengths.min(), dataset.lengths.max()
    points = f"{longest:,}" if shortest == longest else f"{shortest:,} to {longest:,}"
    rate = f" at {dataset.sampling_rate:g} Hz" if dataset.sampling_rate else ""
    lines = [
        f"{counted(len(dataset), 'sample')} of {points} time points{rate}.",
        f"{counted(len(dataset.variables), 'variable')}: {listing(dataset.variables, 24)}.",
        describe_task(dataset),
    ]
    if dataset.people is not None:
        lines.append(describe_people(dataset))
    elif facts["groups"]:
        matched = dataset.design == "matched"
        several = f"{facts['groups']:,} {'matched sets' if matched else 'subjects or sites'}."
        lines.append(several if facts["groups"] > 1 else "One subject or site.")
    if dataset.inferred:
        lines.append(dataset.inferred)
    if facts["placed"]:
        lines.append(f"The position is known for {counted(len(facts['placed']), 'variable')}.")
    if facts["missing"]:
        # Not as a count: samples that overlap would count one empty cell many times.
        share = facts["missing"] / (dataset.lengths.sum() * len(dataset.variables))
        amount = "Under 0.1%" if share < 0.001 else f"{share:.1%}"
        lines.append(f"{amount} of the values are missing; each gap repeats the value before.")
    return [*lines, *dataset.notes] if notes else lines


def describe_people(dataset: Dataset) -> str:
    if (people := dataset.people) is None:
        return ""
    recordings, count = counted(people.recordings, "recording"), dataset.group_count
    if not people.basis:
        return f"{recordings}, each taken to be of another person: nothing shows that any repeat."
    whose = f"{count:,} people" if count > 1 else "one person"
    return f"{recordings} of {whose}, going by {people.basis}."


def describe_threshold(model: Model) -> str:
    if model.threshold is None:
        return ""
    learned = "follows from all its samples" if model.added_samples else "was chosen in training"
    origin = "you set" if model.moved_threshold else learned
    return (
        f"The answer is “{model.positive_class}” from a risk of {format_risk(model.threshold, 1)}, "
        f"a threshold that {origin}."
    )


def describe_task(dataset: Dataset) -> str:
    if dataset.targets is None:
        return "No labels: a saved model can predict these samples."
    axis, forecast, aim = dataset.time_axis, dataset.forecast, ""
    if forecast is not None and dataset.timeline is not None:
        seasons = dataset.recipe is not None and dataset.recipe.windows.layout == "season"
        rest = "the rest of the season, from " * seasons
        aim = f" The answer is for {rest}{axis.length(forecast.horizon)} after each sample."
    if not dataset.classes:
        low, high = dataset.targets.min(), dataset.targets.max()
        return f"Regression: values from {low:g} to {high:g}.{aim}"
    sizes = Counter(dataset.targets.tolist())
    classes = listing((f"{label} ({sizes[label]:,})" for label in dataset.classes), 12)
    if dataset.positive_class is not None:
        aim += f" The class to detect is “{dataset.positive_class}”."
    return f"Classification into {len(dataset.classes)} classes (samples): {classes}.{aim}"


def score_rows(evaluation: Evaluation) -> list[list[object]]:
    """The scores as numbers, for a spreadsheet."""
    rows: list[list[object]] = [["method", "score", "value", "95% low", "95% high"]]
    for result in (evaluation.model, *evaluation.baselines):
        for name, value in result.scores.items():
            rows.append([result.name, TITLES[name], value, *(result.intervals[name] or ("", ""))])
    return rows


def before_teaching(model: Model | None) -> list[str]:
    """For scores that stand beside a model which has been taught since."""
    taught = model is not None and model.added_samples > 0
    return ["The scores are from before more samples were taught."] * taught


def describe_method(evaluation: Evaluation) -> list[str]:
    lines = [f"{evaluation.split}.", *evaluation.notes]
    if evaluation.events is not None:
        lines.insert(0, evaluation.events.words)
    if any(evaluation.model.intervals.values()):
        lines.append(f"Intervals count {evaluation.resampled} as the independent units.")
    if any(result.lead for result in evaluation.baselines):
        capped = ", and starts no higher than its lead over chance" * bool(evaluation.classes)
        lines.append(f"The model's lead over each method is a 95% interval too{capped}.")
    if len(evaluation.classes) == 2:
        lines.append(f"Sensitivity is for “{evaluation.classes[evaluation.positive]}”.")
    return lines


def evaluation_facts(evaluation: Evaluation) -> dict[str, Any]:
    classes = evaluation.classes
    facts: dict[str, Any] = {
        "task": "classification" if classes else "regression",
        "split": evaluation.split,
        "positive_class": classes[evaluation.positive] if len(classes) == 2 else None,
        **_finite_scores(evaluation.model),
        "intervals": evaluation.model.intervals,
        "baselines": {result.name: _finite_scores(result) for result in evaluation.baselines},
        "leads": {result.name: result.lead for result in evaluation.baselines},
        "verdict": evaluation.verdict,
        "notes": list(evaluation.notes),
        "tested": len(evaluation.tested),
    }
    if (events := evaluation.events) is not None:
        facts["events"] = vars(events) | {"false_alarms_per_hour": events.false_alarms_per_hour}
    if (subjects := evaluation.by_subject()) is not None and subjects.confusion is not None:
        facts["subject_confusion"] = subjects.confusion.tolist()
    if evaluation.confusion is not None:
        facts |= {"classes": list(evaluation.classes), "confusion": evaluation.confusion.tolist()}
    return facts


def _finite_scores(result: MethodScores) -> dict[str, float | None]:
    return {name: value if np.isfinite(value) else None for name, value in result.scores.items()}


def describe_step(workflow: Workflow, step: Step) -> str:
    """A step's state or result, in a line."""
    state, result, dataset = workflow.state(step), workflow.result_of(step), workflow.dataset
    taught = workflow.model.added_samples if workflow.model else 0
    later = f", and {taught:,} taught later" * (taught > 0 and step == Step.TRAIN_CLASSIFIER)
    if dataset is None and (step < Step.VALIDATE or result is None):
        kept = workflow.model is not None and Step.LOAD < step < Step.VALIDATE
        return f"From the saved model{later}" if kept else "No data open"
    if state != State.DONE:
        return "Out of date: settings have changed" if state == State.STALE else state.value
    match result.value if result else dataset:
        case Dataset() as data:
            kind = f"{len(data.classes)} classes" if data.classes else data.task or "no labels"
            return f"{len(data):,} samples, {counted(len(data.variables), 'variable')}, {kind}"
        case Encoded(encoder=encoder, spikes=spikes) if encoder.population:
            return f"{len(encoder.lines)} spike trains a variable, {spikes.counts.shape[1]:,} steps"
        case Encoded(spike_rate=rate):
            return f"Spikes at {rate:.0%} of the steps"
        case CubeState(cube=cube) if step == Step.INITIALISE:
            return f"{cube.placed:,} neurons, {cube.connections:,} connections"
        case CubeState(cube=cube) if result and result.choices == INHERITED:
            return f"{cube.connections:,} connections, trained by M1"
        case CubeState(cube=cube) if cube.rates is not None:
            added = cube.connections - np.count_nonzero(cube.initial_weight)
            return f"{cube.connections:,} connections, of which {added:,} are new"
        case CubeState(cube=cube):
            return f"{cube.connections:,} connections, of which {cube.changed_share:.0%} changed"
        case Findings() as findings:
            return describe_findings(findings)
        case Evaluation(main_score=score, model=scored):
            before = ", before teaching" * (taught > 0)
            return f"{TITLES[score]} {format_score(score, scored.scores[score])}{before}"
    count = len(workflow.learned_from or ())
    return f"Learned from {'all ' * (workflow.learned_from is dataset)}{count:,} samples{later}"


def describe_workflow(workflow: Workflow) -> list[str]:
    """The data, and what was decided from them."""
    dataset, model, step = workflow.dataset, workflow.model, workflow.cube_step
    if dataset is not None:
        lines = [dataset.title, *describe_data(dataset)]
    elif model is not None:
        answer = f"one of {listing(model.classes, 12)}" if model.classes else "a value"
        lines = [
            f"A saved model that predicts {answer}.",
            f"It needs {counted(len(model.variables), 'variable')}: "
            f"{listing(model.variables, 24)}.",
            f"It learned from samples of {model.time_points:,} time points.",
            *filter(None, describe_score(workflow)),
        ]
    else:
        return []
    lines += ["", workflow.advice] * bool(workflow.advice)
    if step is not None and (made := workflow.current(workflow.shown, step)):
        lines += ["", *made.choices]
    if model is not None and model.threshold is not None:
        lines.append(describe_threshold(model))
    if (findings := workflow.current_findings) is not None:
        lines += ["", *cautions(findings)]
    return lines


def describe_score(workflow: Workflow) -> tuple[str | None, str]:
    """The verdict of a study or of a saved model, if it has one, and what that rests on."""
    if (evaluation := workflow.evaluation) is not None:
        stale = "Out of date: settings have changed since."
        return evaluation.verdict, f"{evaluation.split}." if workflow.current_evaluation else stale
    if workflow.model is not None and (score := workflow.model.score) is not None:
        return score.verdict, score.method
    return None, "It has not been validated."


def describe_doubt(workflow: Workflow) -> str:
    """For whatever rests on the model's answers; empty text if those beat chance."""
    if (evaluation := workflow.current_evaluation) is None:
        return "These settings have not been validated, so this may be noise. Press Run all."
    shown = BEATS_CHANCE in evaluation.verdict
    return "" if shown else "The model has not been shown to beat chance, so this may be noise."


def describe_stdp(workflow: Workflow, advice: bool = True) -> str:
    """Whether the learned connections matter, for every view of them."""
    evaluation, shown = workflow.current_evaluation, workflow.shown
    if shown is None or workflow.cube_step == Step.INITIALISE:
        return "The cube has not been trained yet."
    if not shown.value.cube.changed_share:
        return "No change of any connection by learning is on record."
    where = " (Run > More baselines)" if advice else ""
    helps = (evaluation and evaluation.stdp_verdict) or f"Whether that helps is untested{where}."
    return f"{describe_learning(shown.value.cube, shown.settings)} {helps}"


def stability_table(findings: Sequence[Any]) -> list[list[str]]:
    rows = [
        [
            f.title,
            format_score("r2", f.agreement),
            "{} ({} of {} seeds)".format(*f.leader, len(f.values)),
            f.verdict,
        ]
        for f in findings
    ]
    return [["Finding", "Agreement", "Comes first", "Verdict"], *rows]


def cohort_table(differences: Sequence[Difference]) -> list[list[str]]:
    rows = [
        [
            *(
                f"{name}: {mean:.3g} (n = {n})"
                for name, mean, n in zip(d.cohorts, d.means, d.sizes, strict=True)
            ),
            f"{d.t:.2f}" if np.isfinite(d.t) else "",  # not if neither cohort varies
            f"{d.degrees_of_freedom:.1f}" if np.isfinite(d.t) else "",
            f"{d.p_value:.2g}",
            f"{d.corrected:.2g}",
        ]
        for d in differences
    ]
    return [
        ["One cohort's mean", "The other's", "t", "Degrees of freedom", "p", "Corrected p"],
        *rows,
    ]


def describe_best(result: Optimisation) -> str:
    best, titles = best_of(result.trials), dict(declared_settings(Settings))
    values = ", ".join(f"{titles[path].title} {value:g}" for path, value in best.values.items())
    score = format_score(result.evaluation.main_score, best.score)
    words = f"Best settings: {values}. The search scored them {score}, which is optimistic."
    made, planned = result.trials_made, result.search.budget
    return words + f" There was time for {made:,} of its {planned:,} trials." * (made < planned)
