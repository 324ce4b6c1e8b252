"""Finds the hospital, farm or year whose subjects are alike in their target.

They share their equipment or weather too. A model could then tell the centre from the inputs, and
the target from the centre, and would seem to know what it does not.
"""

from contextlib import suppress

import numpy as np
import scipy

from ....common.errors import InputError
from ...data.recipe import Reading
from ...data.targets import FEW_CLASSES
from ...readers.table import ORIGINS
from ...utils.arrays import Array
from ..people.confounders import confounder_notes
from ..tables.join import Part, is_constant_within, is_known, per_subject
from ..tables.near_names import matched
from .columns import is_called, sampled
from .roles import ColumnRoles, target_of

_LEAST_CENTRES, _MOST_CLASSES = 4, 30
_LEAST_SHARE, _LUCK = 0.25, 0.001  # of the target's variance; a p-value


def guess_centre(all_roles: list[ColumnRoles], reading: Reading) -> None:
    if (found := target_of(all_roles)) is None or any(r.having("centre") for r in all_roles):
        return
    candidates = []
    with suppress(InputError):  # making the samples will tell of it
        answers = found[0].part(reading, sampled(found[0].table))
        for roles in all_roles:
            part = answers if roles is found[0] else roles.part(reading, sampled(roles.table))
            unused = [*roles.free, *roles.reasons]
            for name in filter(lambda name: is_called(name, "centre"), unused):
                if (pair := _by_subject(part, name, answers, found[1])) is not None:
                    candidates.append((_share_explained(*pair), name, roles))
    share, name, roles = max(candidates, key=lambda each: each[0], default=(0, "", found[0]))
    if share >= _LEAST_SHARE:
        roles.assign("centre", name)
        roles.reasons.pop(name, None)


def unused_confounders(all_roles: list[ColumnRoles], reading: Reading) -> list[str]:
    """A note on the age, hospital or scanner that was left out, but goes with the class."""
    if (found := target_of(all_roles)) is None:
        return []
    traits = {}
    with suppress(InputError):
        answers = found[0].part(reading, sampled(found[0].table))
        for roles in all_roles:
            part = answers if roles is found[0] else roles.part(reading, sampled(roles.table))
            for name in roles.having("ignore"):
                if name not in ORIGINS and is_called(name, "demographic", "centre", "equipment"):
                    traits[name] = _by_subject(part, name, answers, found[1])
    pairs = {name: pair for name, pair in traits.items() if pair is not None}
    return confounder_notes({n: p for n, p in pairs.items() if len(np.unique(p[1])) <= FEW_CLASSES})


def _by_subject(part: Part, name: str, answers: Part, target: str) -> tuple[Array, Array] | None:
    """Each subject's value of the column and of the target, if each has just one."""
    ours, theirs = part.subjects, answers.subjects
    if ours is None or theirs is None:
        return None
    is_amount, targets = is_called(name, "demographic"), answers.values(target)
    column = part.values(name) if is_amount else part.table.categories(name).texts
    if not (is_constant_within(column, ours.codes) and is_constant_within(targets, theirs.codes)):
        return None
    places = matched(ours.names.tolist(), theirs.names.tolist(), near=True)
    targets = per_subject(targets, theirs.codes, len(theirs.names) + 1)[places]
    return per_subject(column, ours.codes), targets


def _share_explained(centres: Array, targets: Array) -> float:
    """Omega squared, of a one-way analysis of variance; 0 if it could be luck."""
    known = is_known(centres) & is_known(targets)
    _, centre, sizes = np.unique(centres[known], return_inverse=True, return_counts=True)
    y, count = targets[known, None], len(sizes)
    if y.dtype.kind == "U":
        y = (y == np.unique(y)[:_MOST_CLASSES]).astype(float)
    if not _LEAST_CENTRES <= count <= len(y) / 2 or not (total := len(y) * y.var(axis=0).sum()):
        return 0
    means = np.column_stack([np.bincount(centre, column) / sizes for column in y.T])
    within = ((y - means[centre]) ** 2).sum()
    noise = max(within / (len(y) - count), 1e-12 * total)
    between = (total - within) / (count - 1)
    if scipy.special.fdtrc(count - 1, len(y) - count, between / noise) > _LUCK:
        return 0
    return float((count - 1) * (between - noise) / (total + noise))
