"""Whether targets are classes or values, and how classes are named and ordered."""

import re
from difflib import get_close_matches
from typing import Literal

import numpy as np

from ...common.errors import InputError
from ..utils.arrays import Array

Task = Literal["classification", "regression"]

MOST_GUESSED_CLASSES = 30

FEW_CLASSES = 5

_NOTHING_WRONG = re.compile(
    r"background|controls?|ctrl|hc|healthy|normal|well|alive|surviv\w+|negative|no|false|0"
    r"|standard|placebo|sham|baseline"
    r"|absent|benign|good|un(infected|affected)|neg|n|cn|discharged|(no|not) .*|non.*"
)
_NO_EVENT = re.compile(
    r"none|no|normal|background|bckg|baseline|non?[ _-](?!rem)\w+|nontarget", re.IGNORECASE
)


def as_task(targets: Array, task: Task | None = None) -> Array:
    """Labels as text, or values as floats. Without a task, the targets decide."""
    if targets.dtype.kind in "SUO":
        targets = np.char.strip(_as_text(targets))
    numbers = _as_numbers(targets)
    blank = targets == "" if numbers is None else ~np.isfinite(numbers)
    if blank.any():
        raise InputError(
            f"Sample {blank.argmax() + 1} has no label or target value. "
            "Give it one, or remove the sample."
        )
    if numbers is None:
        if task == "regression":
            word = next(str(text) for text in targets if _as_numbers(np.array([text])) is None)
            raise InputError(
                f"The targets include the text “{word}”, so they cannot be predicted as values. "
                "Choose classification, or correct the targets."
            )
        return targets.astype(str)
    if (task or _guess(numbers)) == "regression":
        return numbers
    distinct, first, which = np.unique(numbers, return_index=True, return_inverse=True)
    if targets.dtype.kind == "U":
        names = targets[first]  # "1" and "1.0" are one class, named as it was first written
    elif targets.dtype.kind in "iu":
        names = targets[first].astype(str)
    else:
        names = np.array([np.format_float_positional(value, trim="-") for value in distinct])
    labels: Array = names[which]
    return labels


def ordered_labels(labels: Array) -> tuple[str, ...]:
    """The distinct labels, with numbers in order of size."""
    distinct = np.unique(labels)
    numbers = _as_numbers(distinct)
    if numbers is not None:
        return tuple(distinct[numbers.argsort()].tolist())
    return tuple(sorted(distinct.tolist(), key=natural_order))


def class_numbers(labels: Array, classes: tuple[str, ...]) -> Array:
    distinct, which = np.unique(labels, return_inverse=True)
    numbers: Array = np.array([classes.index(label) for label in distinct])[which]
    return numbers


def guess_positive_class(classes: tuple[str, ...], labels: Array) -> str:
    """Of two classes, the one to detect: not one that says "nothing wrong"; else the rarer."""
    order = [
        (_says_nothing_is_wrong(name.casefold()), (labels == name).sum(), -place, name)
        for place, name in enumerate(classes)
    ]
    return min(order)[-1]


def _says_nothing_is_wrong(name: str) -> bool:
    """“Not ill” does, and “not good” does not."""
    denied = re.fullmatch(r"no[nt][\W_]?(..+)", name)
    return bool(
        _NOTHING_WRONG.fullmatch(name) and not (denied and _NOTHING_WRONG.fullmatch(denied[1]))
    )


def refuse_mistyped(labels: Array, owners: Array) -> None:
    """A label that one subject has, and that is all but the same as a common one."""
    pairs = np.unique(np.column_stack([labels, owners]), axis=0)
    names, counts = np.unique(pairs[:, 0], return_counts=True)
    common = {letters_of(name): name for name in names[counts > 2].tolist()}
    for name in names[counts == 1].tolist():
        for meant in get_close_matches(letters_of(name), common, 1, 0.82):
            if re.findall(r"\d+|\b[ivx]+\b", name, re.I) == re.findall(
                r"\d+|\b[ivx]+\b", common[meant], re.I
            ):
                raise InputError(
                    f"Only {owners[labels == name][0]} has the label “{name}”, which is very like "
                    f"“{common[meant]}”. Correct it. If it is a class of its own, choose "
                    "classification (--task classification on the command line)."
                )


def letters_of(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def natural_order(name: str) -> list[str | int]:
    """A sorting key under which "trial 9" comes before "trial 10"."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _guess(numbers: Array) -> Task:
    """Classes are few, or numbered from 0 or 1, or scattered codes that are equally common."""
    distinct, counts = np.unique(numbers, return_counts=True)
    if (distinct != distinct.round()).any() or len(distinct) > MOST_GUESSED_CLASSES:
        return "regression"
    numbered = distinct[0] in (0, 1) and np.ptp(distinct) == len(distinct) - 1
    coded = (
        len(distinct) <= FEW_CLASSES
        or numbered
        or (np.ptp(counts) == 0 and np.ptp(distinct) >= 1.5 * len(distinct))
    )
    return (
        "classification"
        if (coded and counts.min() >= 2) or len(distinct) == 2 < len(numbers)
        else "regression"
    )


def _as_text(values: Array) -> Array:
    if values.dtype.kind == "S":
        return np.char.decode(values, "utf-8", "replace")
    return values.astype(str)


def _as_numbers(values: Array) -> Array | None:
    if values.dtype.kind == "b":
        return None
    try:
        return values.astype(float)
    except ValueError:
        return None


def comparison_groups(targets: Array, classes: tuple[str, ...]) -> tuple[tuple[str, ...], Array]:
    """Names, and each sample's place among them: the classes, or thirds of the values."""
    if classes:
        return classes, class_numbers(targets, classes)
    thirds = np.searchsorted(np.quantile(targets, [1 / 3, 2 / 3]), targets)
    place = np.unique(thirds, return_inverse=True)[1]
    members = (targets[place == number] for number in range(place.max() + 1))
    return tuple(f"{own.min():.3g} to {own.max():.3g}" for own in members), place


def is_no_event(label: str) -> bool:
    """Whether an annotation says that nothing is happening."""
    return bool(_NO_EVENT.fullmatch(label))
