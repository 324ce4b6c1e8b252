"""One person's risk in words, beside what simpler models say."""

import numpy as np

from ...common.errors import listing
from ..evaluation.metrics import format_risk
from ..evaluation.verdict import GLOBAL
from ..studies.personalised import PERSONAL, PersonalModel
from ..studies.similarity import details_of

_CONFLICT = 0.15


def risk_rows(personal: PersonalModel) -> list[list[str]]:
    """A header, and a row for each outcome, with the one to detect first."""
    said, classes = (
        personal.rivals | {PERSONAL: personal.prediction},
        personal.rivals[GLOBAL].classes,
    )
    means = [each.in_classes(classes).outputs.mean(axis=0) for each in said.values()]
    header = ["Probability of" if classes else "", *(name.capitalize() for name in said)]
    if not classes:
        return [header, ["Predicted value", *(f"{each[0]:.4g}" for each in means)]]
    order = sorted(range(len(classes)), key=lambda n: classes[n] != personal.model.positive_class)
    return [header, *([classes[n], *(format_risk(each[n]) for each in means)] for n in order)]


def describe_details(personal: PersonalModel) -> str:
    details = (f"{name} {value}" for name, value in details_of(personal.own, 0).items())
    return f"{personal.person}: {listing(details, 12)}."


def describe_person(personal: PersonalModel) -> str:
    outputs, classes = personal.risk, personal.prediction.classes
    if not classes:
        return f"{personal.person}: predicted value {outputs[0]:.4g}. {personal.basis}"
    ranked = (
        f"“{classes[c]}” {format_risk(outputs[c])}" for c in np.argsort(-outputs, kind="stable")
    )
    words = f"Probability of each outcome for {personal.person}: {listing(ranked, 5)}."
    common = personal.rivals[GLOBAL]
    own = personal.prediction.in_classes(common.classes).outputs.mean(axis=0)
    if abs(own - common.outputs.mean(axis=0)).max() > _CONFLICT:
        words += (
            " The global model gives quite other probabilities. Compare the two on held-out people."
        )
    return f"{words} {personal.basis}"


def describe_likeness(personal: PersonalModel) -> str:
    weights = sorted(personal.neighbourhood.weights.items(), key=lambda pair: -pair[1])
    shares = listing(f"{name} {weight:.0%}" for name, weight in weights)
    return (
        f"How much each static variable counts in finding neighbours: {shares}." if weights else ""
    )
