"""Divides samples for validation, so that no model sees a test sample's subject or future."""

import warnings
from dataclasses import dataclass

import numpy as np

from ...common.errors import InputError
from ..data.dataset import Dataset, Timeline
from ..snn.settings import Validation
from ..utils.arrays import Array

Fold = tuple[Array, Array]
"""The samples to train on, and those to test."""
_Folds = tuple[list[Fold], str]  # and how they were made

_LEAST_TRAINING_SAMPLES = 2
_SITE_PARTS = 3
_ONE_RUN = (
    "a class was recorded in one unbroken run, so it cannot be told from slow drift. "
    "Record each class several times, taking turns."
)
_FILLED_IN = (
    "most of the target's values lie on straight lines between others, as when gaps are filled in, "
    "so they hold later ones. Leave the filled-in cells empty, and import again."
)


@dataclass(frozen=True)
class Split:
    folds: tuple[Fold, ...]
    description: str
    units: Array  # samples that are not independent share a number; intervals resample these
    unit_name: str
    doubt: str = ""  # why no score from these folds can be trusted

    def require_testable(self) -> None:
        if self.doubt:
            raise InputError(f"These labels cannot be tested: {self.doubt}")

    @property
    def is_crossed(self) -> bool:
        """Whether the first fold learns from samples that others test."""
        return bool(np.isin(self.folds[0][0], self.tested).any())

    @property
    def tested(self) -> Array:
        return np.sort(np.concatenate([test for _, test in self.folds]))


def split_samples(dataset: Dataset, settings: Validation, seed: int) -> Split:
    if len(dataset) < 3:
        raise InputError(f"{len(dataset)} samples are too few to validate. Add more samples.")
    (units, unit_name), doubt = dataset.independent_units(), ""
    match dataset.design, dataset.timeline:
        case "forecast", Timeline() as timeline:
            folds, description = _forward(timeline, settings)
            doubt = _FILLED_IN * bool(timeline.history and timeline.history.is_interpolated)
        case "matched", Timeline() as timeline:
            folds, description = _by_matched_set(units, timeline, settings)
        case "subjects", _:
            folds, description = _by_subject(dataset, units, settings, seed)
        case "sites", Timeline() as timeline:
            folds, description = _by_site_and_date(dataset, timeline, settings, seed)
        case "recording", _:
            folds, description, doubt = _in_blocks(dataset, settings)
        case _:
            folds, description = _at_random(dataset, settings, seed)
    if not folds or min(len(train) for train, _ in folds) < _LEAST_TRAINING_SAMPLES:
        raise InputError(
            f"Too few samples are left to learn from when {len(dataset)} are split this way "
            f"({description}). Add samples, or change the method under Validate."
        )
    return Split(tuple(folds), description, units, unit_name, doubt)


def _scheme(settings: Validation, folds: int, unit: str) -> str:
    if settings.scheme == "ratio":
        return f"One split, {settings.ratio:.0%} for training"
    if settings.scheme == "leave_one_out":
        return f"Leave one {unit} out ({folds} folds)"
    fewer = f" (the data allow no more; {settings.folds} were asked for)"
    return f"{folds} folds" + (fewer if folds < settings.folds else "")


def _parts(ordered: Array, settings: Validation, spare: int = 0) -> list[Array]:
    """Runs of the ordered items to test. The first `spare` runs are only ever trained on."""
    if settings.scheme == "ratio":
        cut = int(np.clip(settings.ratio * len(ordered) + 1e-9, 1, len(ordered) - 1))
        return [ordered[cut:]]
    count = len(ordered) if settings.scheme == "leave_one_out" else settings.folds + spare
    return np.array_split(ordered, min(count, len(ordered)))[spare:]


def _against_rest(tests: list[Array], count: int) -> list[Fold]:
    return [(np.setdiff1d(np.arange(count), t), np.sort(t)) for t in tests if len(t)]


def _forward(timeline: Timeline, settings: Validation) -> _Folds:
    times = np.unique(timeline.end)
    # One at a time, the earliest tests would have next to nothing to learn from.
    spare = len(times) // 3 if settings.scheme == "leave_one_out" else 1
    folds = []
    for block in _parts(times, settings, spare):
        known = (timeline.end < block[0]) & (timeline.target_time <= block[0]) if len(block) else []
        if np.sum(known) >= _LEAST_TRAINING_SAMPLES:
            folds.append((np.flatnonzero(known), np.flatnonzero(np.isin(timeline.end, block))))
    description = (
        f"{_scheme(settings, len(folds), 'time point')}, forward in time: each test comes after "
        "all that its model learned from"
    )
    return folds, description


def _by_subject(dataset: Dataset, groups: Array, settings: Validation, seed: int) -> _Folds:
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    names, first, subject = np.unique(groups, return_index=True, return_inverse=True)
    if settings.scheme == "leave_one_out":
        tests = [np.flatnonzero(subject == number) for number in range(len(names))]
    elif settings.scheme == "ratio":
        labels = dataset.known_targets[first] if dataset.classes else np.zeros(len(names))
        tests = [np.flatnonzero(np.isin(subject, _held_out(labels, settings, seed)))]
    else:
        count = min(settings.folds, len(names))
        stratified = bool(dataset.classes) and _largest_class(dataset) >= count
        splitter = StratifiedGroupKFold if stratified else GroupKFold
        tests = _tests(splitter(count, shuffle=True, random_state=seed), dataset, groups)
    folds = _against_rest(tests, len(dataset))
    how = f"by subject: none of the {len(names)} subjects or sites is on both sides"
    if dataset.recipe is not None and dataset.centres is not None:
        column = dataset.recipe.centre
        how = f"by centre: none of the {len(names)} values of “{column}” is on both sides"
    elif dataset.people is not None and not dataset.people.known:
        how = (
            f"by subject, as far as is known: the recordings are taken to be of {len(names)} people"
        )
    elif dataset.groups is None:
        how = f"by series: none of the {len(names)} sets of joined or repeated samples is split"
    return folds, f"{_scheme(settings, len(folds), 'subject')}, {how}"


def _by_site_and_date(
    dataset: Dataset, timeline: Timeline, settings: Validation, seed: int
) -> _Folds:
    """Sites share weather and outbreaks, so a test's dates go from training with its sites."""
    site = np.unique(np.asarray(dataset.clusters), return_inverse=True)[1]
    part = np.random.default_rng(seed).permutation(site.max() + 1)[site] % _SITE_PARTS
    blocks, folds = _parts(np.unique(timeline.end), settings), []
    for block in blocks:
        for number in np.unique(part):
            test = np.flatnonzero(np.isin(timeline.end, block) & (part == number))
            train = _clear_of(np.flatnonzero(part != number), test, timeline)
            if len(test) and len(train) >= _LEAST_TRAINING_SAMPLES:
                folds.append((train, test))
    description = (
        f"{_scheme(settings, len(blocks), 'date')} in time, each for {part.max() + 1} sets of "
        "sites in turn: no date, and no subject or site, is on both sides"
    )
    return folds, description


def _by_matched_set(groups: Array, timeline: Timeline, settings: Validation) -> _Folds:
    """Sets are tested in runs of time, since training windows that overlap a test's must go."""
    _, first, member_of = np.unique(groups, return_index=True, return_inverse=True)
    runs = _parts(np.argsort(timeline.end[first], kind="stable"), settings)
    tests = [np.flatnonzero(np.isin(member_of, run)) for run in runs]
    folds = []
    for train, test in _against_rest(tests, len(groups)):
        touched = member_of[np.setdiff1d(train, _clear_of(train, test, timeline))]
        folds.append((train[~np.isin(member_of[train], touched)], test))
    description = (
        f"{_scheme(settings, len(folds), 'case')}, by case: each stays with its controls, and no "
        "training window overlaps a tested one"
    )
    return folds, description


def _in_blocks(dataset: Dataset, settings: Validation) -> tuple[list[Fold], str, str]:
    """Neighbours in time are alike, so a run of one class is tested whole."""
    labels, runs, doubt = dataset.known_targets, dataset.runs, ""
    of_class = [np.unique(runs[labels == label]) for label in dataset.classes]
    if dataset.classes and sum(len(own) > 1 for own in of_class) < 2:
        runs, doubt = dataset.times.argsort(kind="stable").argsort(), _ONE_RUN
        of_class = [np.unique(runs[labels == label]) for label in dataset.classes]
    tests = [np.flatnonzero(np.isin(runs, part)) for part in _parts(np.unique(runs), settings)]
    if dataset.classes and settings.scheme != "leave_one_out" and _are_lopsided(labels, tests):
        count = min(settings.folds, sorted(map(len, of_class))[-2])
        parts = [_parts(own, settings.changed({"folds": max(2, count)})) for own in of_class]
        tests = [
            np.flatnonzero(np.isin(runs, np.concatenate([p[n] for p in parts if n < len(p)])))
            for n in range(max(map(len, parts)))
        ]
    folds = _against_rest(tests, len(dataset))
    if (timeline := dataset.timeline) is not None:
        folds = [(_clear_of(train, test, timeline), test) for train, test in folds]
    whole = bool(dataset.classes) and not doubt
    description = (
        f"{_scheme(settings, len(folds), 'run' if whole else 'sample')}, in time blocks"
        f"{' that keep each run of a class whole' if whole else ''}, within-subject: this says "
        "nothing about other people"
    )
    return folds, description, doubt


def _are_lopsided(labels: Array, blocks: list[Array]) -> bool:
    """Whether a class is missing from a block, or from what is left without it."""
    sides = [side for block in blocks for side in (labels[block], np.delete(labels, block))]
    return any(len(np.unique(side)) < len(np.unique(labels)) for side in sides)


def _clear_of(train: Array, test: Array, timeline: Timeline) -> Array:
    """The training samples that share no time point with a test sample."""
    starts, ends = np.sort(timeline.start[test]), np.sort(timeline.target_time[test])
    begun = np.searchsorted(starts, timeline.target_time[train], side="right")
    finished = np.searchsorted(ends, timeline.start[train], side="left")
    return np.asarray(train[begun == finished])


def _at_random(dataset: Dataset, settings: Validation, seed: int) -> _Folds:
    from sklearn.model_selection import KFold, StratifiedKFold

    everyone = np.arange(len(dataset))
    if settings.scheme == "leave_one_out":
        tests = _parts(everyone, settings)
    elif settings.scheme == "ratio":
        labels = dataset.known_targets if dataset.classes else np.zeros(len(dataset))
        tests = [_held_out(labels, settings, seed)]
    else:
        count = min(settings.folds, _largest_class(dataset))
        splitter = StratifiedKFold if dataset.classes else KFold
        tests = _tests(splitter(count, shuffle=True, random_state=seed), dataset, None)
    folds = _against_rest(tests, len(dataset))
    how = ", stratified by class" if dataset.classes else ", at random"
    how = "" if settings.scheme == "leave_one_out" else how
    description = (
        f"{_scheme(settings, len(folds), 'sample')}{how}: samples are taken to be independent"
    )
    return folds, description


def _largest_class(dataset: Dataset) -> int:
    if not dataset.classes:
        return len(dataset)
    return int(np.unique(dataset.known_targets, return_counts=True)[1].max())


def _tests(splitter: object, dataset: Dataset, groups: Array | None) -> list[Array]:
    # scikit-learn warns of a class smaller than the fold count; the result's notes say so instead.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        folds = splitter.split(dataset.sample_names, dataset.targets, groups)  # type: ignore[attr-defined]
        return [test for _, test in folds]


def _held_out(labels: Array, settings: Validation, seed: int) -> Array:
    """As in M1, each class gives its share, rounded down, to training."""
    random = np.random.default_rng(seed)
    members = (random.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels))
    return np.concatenate([m[max(1, int(settings.ratio * len(m) + 1e-9)) :] for m in members])
