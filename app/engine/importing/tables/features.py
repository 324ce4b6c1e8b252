"""Inputs that are made from others. Each value comes from the present step and earlier ones."""

from typing import Any

import numpy as np

from ....common.errors import InputError
from ...data.dataset import Dataset, lengths_of
from ...data.levels import level_name, level_numbers
from ...data.make_dataset import make_dataset
from ...data.recipe import Inputs
from ...utils.arrays import Array
from ..job import ImportJob
from .join import is_known

MOST_LEVELS = 8


def with_derived(columns: dict[str, Array], runs: Array, inputs: Inputs) -> dict[str, Array]:
    """`runs` holds the first step that each step may look back to."""
    derived = dict(columns)
    for name, column in columns.items():
        if inputs.trailing_mean > 1:
            mean = _trailing_mean(column, runs, inputs.trailing_mean)
            derived[f"{name}, mean of {inputs.trailing_mean}"] = mean
        if inputs.differences != "none":
            derived[f"{name}, change"] = change = _difference(column, runs)
            if inputs.differences == "second":
                derived[f"{name}, change of change"] = _difference(change, runs)
    return derived


def latest_known(column: Array, runs: Array) -> Array:
    if not np.isnan(column).any():
        return column
    latest = np.maximum.accumulate(np.where(np.isnan(column), -1, np.arange(len(column))))
    return np.where(latest >= runs, column[latest], np.nan)


def _trailing_mean(column: Array, runs: Array, steps: int) -> Array:
    ends = np.arange(1, len(column) + 1)
    starts = np.maximum(runs, ends - steps)
    sums = np.append(0, np.nan_to_num(column).cumsum())
    counts = np.append(0, (~np.isnan(column)).cumsum())
    known = counts[ends] - counts[starts]
    return np.asarray((sums[ends] - sums[starts]) / np.where(known > 0, known, np.nan))


def _difference(column: Array, runs: Array) -> Array:
    before = np.append(np.nan, latest_known(column, runs)[:-1])
    return np.where(np.arange(len(column)) > runs, column - before, np.nan)


def finished_samples(
    values: Array, variables: list[str], static: dict[str, Array], job: ImportJob, **facts: Any
) -> Dataset:
    """The finished samples. If the recipe says so, static variables become constant inputs."""
    recipe = job.recipe
    people = [name for table in recipe.tables for name in table.having("person") if name in static]
    if people and facts["groups"] is not None and not job.predicting:
        person = static[people[0]]
        names = np.char.mod("%.15g", person) if person.dtype.kind == "f" else person
        facts["groups"] = np.where(is_known(person), names, facts["groups"])
    static = {name: column for name, column in static.items() if name not in people}
    traits = {name: column for name, column in static.items() if name != recipe.centre}
    if recipe.inputs.static and traits:
        levels = recipe.inputs.levels if job.predicting else _levels_of(traits)
        constants = _constant_inputs(traits, levels)
        within = np.arange(values.shape[1]) < lengths_of(values)[:, None]
        added = np.column_stack(list(constants.values()))[:, None]
        values = np.concatenate([values, np.where(within[:, :, None], added, np.nan)], axis=2)
        variables, recipe = [*variables, *constants], recipe.changed({"inputs.levels": levels})
    facts |= {"task": job.task, "notes": tuple(job.notes), "left_out": dict(job.left_out)}
    return make_dataset(values, variables=variables, static=static, recipe=recipe, **facts)


def _levels_of(static: dict[str, Array]) -> dict[str, tuple[str, ...]]:
    levels = {}
    for name, column in static.items():
        if column.dtype.kind == "U":
            levels[name] = found = tuple(sorted(set(column.tolist()) - {""}))
            if len(found) > MOST_LEVELS:
                raise InputError(
                    f"“{name}” holds {len(found)} different texts, too many for an input. Set it "
                    "to “Not used”, or keep static variables out of the cube."
                )
    return levels


def _constant_inputs(
    static: dict[str, Array], levels: dict[str, tuple[str, ...]]
) -> dict[str, Array]:
    """Static variables as numbers: a text becomes a 0 or 1 for each of its categories."""
    numbers = {}
    for name, column in static.items():
        if name not in levels and column.dtype.kind == "U":
            raise InputError(f"“{name}” holds text, but the recipe expects numbers. Correct it.")
        if name not in levels:
            numbers[name] = column
            continue
        own = level_numbers(column, levels[name])
        for number, level in enumerate(levels[name]):
            numbers[level_name(name, level)] = np.where(np.isnan(own), np.nan, own == number)
    return numbers
