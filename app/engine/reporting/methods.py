"""A methods paragraph, made of what each fitted stage says of itself."""

import numpy as np

from ...common.errors import listing
from ...common.formats import APP_VERSION
from ...common.settings import declared_settings
from ..data.dataset import Dataset
from ..data.recipe import Recipe
from ..evaluation.cross_validation import Evaluation
from ..findings.results import Findings
from ..model.model import Model
from ..snn.settings import Settings
from ..snn.wiring.base import describe_learning, wiring_of
from ..tuning.optimiser import Optimisation
from ..tuning.search_space import Search

_CORRECTED = (
    ", corrected for small samples and for any overlap between folds, with shares given Wilson "
    "intervals at their effective sample size"
)
_FINDINGS = (
    "Effects were sought in the input spike counts at several time scales, by a step-down "
    "permutation test of the largest statistic. Links were sought by regressing each variable's "
    "counts on the delayed counts of all, after removing cycles, trends and evoked responses; each "
    "had to pass a Bonferroni-corrected test and to be stronger than on time-reversed data. The "
    "family-wise error of both together was held at 5%."
)


def methods_paragraph(model: Model, evaluation: Evaluation) -> str:
    split = evaluation.split[0].lower() + evaluation.split[1:]
    sentences = [
        f"The data were modelled with NeuCube GUI {APP_VERSION}, an independent implementation of "
        "the NeuCube architecture.",
        *describe_stages(model),
        f"Validation used {split}.",
        *evaluation.notes,
        "Each fold's model was fitted to that fold's training samples alone.",
    ]
    if any(evaluation.model.intervals.values()):
        how = _CORRECTED if evaluation.corrected else ""
        sentences.append(
            f"The 95% intervals come from a bootstrap over {evaluation.resampled}{how}."
        )
    baselines = ", ".join(result.name for result in evaluation.baselines) or "none"
    sentences.append(f"Baselines on the same folds were: {baselines}.")
    return " ".join([*sentences, f"The random seed was {model.settings.seed}."])


def describe_stages(model: Model) -> list[str]:
    """Only the stages that the readout depends on."""
    settings, cube, readout = model.settings, model.cube, model.readout
    sentences = [f"The targets were learned by {readout.describe()}{_listed(model, 'readout')}."]
    if model.calibration is not None:
        sentences.append("Risks were calibrated on training samples that the readout had held out.")
    if readout.reads == "values":
        return [*sentences, "No cube took part."]
    learning = describe_learning(cube, settings)
    if cube.changed_share:
        learning = f"{learning[:-1]}{_listed(model, 'learning')}."
    return [
        f"The {len(model.variables)} variables were encoded as spikes by "
        f"{model.encoder.describe()}{_listed(model, 'encoding')}.",
        f"These drove a three-dimensional network of {cube.placed:,} spiking neurons with "
        f"{cube.connections:,} connections. The neurons were connected "
        f"{wiring_of(settings).describe()}{_listed(model, 'cube')}.",
        learning,
        *sentences,
    ]


def _listed(model: Model, group: str) -> str:
    """The settings that played a part."""
    settings, parts = model.settings, []
    has = {"classes": bool(model.classes), "bands": any(line.band for line in model.encoder.lines)}
    has["two classes"] = len(model.classes) == 2
    for path, declared in declared_settings(Settings):
        value = settings.value(path)
        used = declared.applies(settings) and (declared.needs is None or has[declared.needs])
        if path.startswith(f"{group}.") and used and np.isscalar(value):
            shown = declared.choices.get(str(value), value or declared.zero or value)
            shown = ("yes" if value else "no") if isinstance(value, bool) else shown
            title = declared.title if declared.title[1].isupper() else declared.title.lower()
            parts.append(f"{title}: {shown!s}")
    return f" ({'; '.join(parts)})"


def search_paragraph(tuning: Optimisation) -> str:
    search, titles = tuning.search, dict(declared_settings(Settings))
    ranges = (f"{titles[r.path].title.lower()} from {r.low:g} to {r.high:g}" for r in search.ranges)
    method = dict(declared_settings(Search))["method"].choices[search.method]
    return (
        f"Settings were tuned in {tuning.trials_made:,} trials (method: {method}), each scored "
        f"on {search.folds} inner folds, over {listing(ranges, len(search.ranges))}. To repeat the "
        "score, load the settings below, set these back, and run that search again."
    )


def findings_paragraph(findings: Findings) -> str:
    return " ".join([_FINDINGS, *findings.how_tested])


def describe_preparation(dataset: Dataset) -> str:
    """What was done to the data on import. It names no file, since those may name people."""
    sentences = _cleaning(dataset.recipe) if dataset.recipe else []
    if (timeline := dataset.timeline) is not None and timeline.dates is not None:
        first, last = (np.datetime_as_string(day, "D") for day in np.sort(timeline.dates)[[0, -1]])
        sentences.append(f"The samples end on dates from {first} to {last}.")
    if dataset.forecast is not None and timeline is not None:
        axis, points = dataset.time_axis, dataset.values.shape[1]
        sentences.append(
            f"Each covers {axis.length(points)}, and the horizon is "
            f"{axis.length(dataset.forecast.horizon)}."
        )
    if dataset.left_out is not None:
        lost = [f"{count:,} {what}" for what, count in dataset.left_out.items() if count]
        sentences.append(f"Left out: {listing(lost)}." if lost else "No sample was rejected.")
    return " ".join(sentences)


def _design(recipe: Recipe) -> list[str]:
    windows, declared = recipe.windows, dict(declared_settings(Recipe))
    how = declared["windows.summary"].choices[windows.summary].lower()
    if windows.layout == "crossover":
        controls = declared["windows.controls"].choices[windows.controls]
        return [f"The design is case-crossover, with these controls: {controls.lower()}."]
    seasons = (
        f"Each sample is the start of a season that begins in month {windows.first_month}, and its "
        f"target is the {how} over the rest of those twelve months."
    )
    sites = f"Each sample holds all sites, and its target is the {how} over them."
    together = recipe.inputs.sites_together and windows.layout in ("sliding", "season")
    return [seasons] * (windows.layout == "season") + [sites] * together


def _cleaning(recipe: Recipe) -> list[str]:
    if recipe.kind == "tables":
        marks = recipe.reading.missing
        return [f"These marks were read as missing: {marks}."] * bool(marks) + _design(recipe)
    signals = recipe.signals
    steps = {
        "cleared of blinks by ICA, each on its own": signals.blinks,
        f"re-referenced to {signals.reference}": signals.reference,
        f"high-pass filtered at {signals.high_pass:g} Hz": signals.high_pass,
        f"low-pass filtered at {signals.low_pass:g} Hz": signals.low_pass,
        f"notch filtered at {signals.notch:g} Hz": signals.notch,
        "not filtered": not signals.is_filtered,
        f"sampled at {signals.rate:g} Hz": True,
    }
    around = f", starting {signals.offset:g} s from each event" * (signals.epochs == "around")
    limit = f" Epochs that swung by more than {signals.reject:g} µV were rejected."
    how = "ran forward only (Butterworth)" if signals.forward_only else "had zero phase (FIR)"
    around += ", less their baseline" * signals.baseline
    return [
        *[f"Flat{' and noisy' * signals.noisy_channels} channels were interpolated or left out."]
        * signals.bad_channels,
        f"The recordings were {listing((step for step, done in steps.items() if done), 12)}.",
        *[f"The filters {how}."] * signals.is_filtered,
        f"They were cut into epochs of {signals.length:g} s{around}.{limit * bool(signals.reject)}",
    ]
