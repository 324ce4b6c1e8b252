"""All the findings of one data set."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ...common.errors import listing
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.levels import level_columns
from ..model.pipeline import Pipeline
from ..model.stages import CubeState
from ..snn.settings import Settings
from ..utils.parallel import plain_blas
from .contrast import Contrast, contrast_of
from .drivers import find_drivers, moves_in_time, own_past, seasonal_contrast
from .echoes import lags_among
from .effects import Measured, find_effects, unevenly_measured
from .heard import Heard
from .links.search import find_links
from .neurons import find_neurons
from .results import LEVEL, THESE_ONLY, UNTESTABLE, Findings, Link, NeuronEffect

_EFFECTS_SHARE = 0.5  # of the error rate; the links have the rest


def explain(
    dataset: Dataset, settings: Settings | None = None, progress: Progress = SILENT
) -> Findings:
    """The effects, links and neurons that pass their tests. Without labels, only links."""
    return findings_of(Pipeline(dataset, settings or Settings.of()), progress)


@plain_blas()
def findings_of(pipeline: Pipeline, progress: Progress = SILENT) -> Findings:
    settings, progress = pipeline.settings, progress.part(1, "Testing the findings")
    encoded = pipeline.encoded(progress.part(0.1))
    dataset, effects, neurons = encoded.dataset, list[Measured](), list[NeuronEffect]()
    method = "Effects were not sought, as the samples have no labels that differ."
    labelled = dataset.targets is not None and len(np.unique(dataset.targets)) > 1
    share = 1 - _EFFECTS_SHARE * labelled
    links = find_links(dataset, settings, share, progress.part(0.9 - 0.6 * labelled))
    if labelled:
        trained = pipeline.trained(progress.part(0.1))
        effects, neurons, method = _effects(
            trained, settings, links.differences, progress.part(0.5)
        )
    points, horizon = (
        int(dataset.lengths.max()),
        dataset.forecast.horizon if dataset.forecast else 0,
    )
    lagged = horizon or (labelled and moves_in_time(dataset))
    return Findings(
        variables=dataset.variables,
        classes=dataset.classes,
        time_axis=dataset.time_axis,
        time_points=points,
        target=dataset.target_name,
        target_point=encoded.time_points - 1 + horizon if lagged else None,
        effects=tuple(each.effect for each in effects),
        neurons=tuple(neurons),
        links=links.pooled,
        class_links=links.by_class,
        link_differences=links.differences,
        methods=(method, links.method),
        categories=tuple(chain(*level_columns(dataset.variables, dataset.recipe))),
    )


def contrast_for(dataset: Dataset, settings: Settings) -> Contrast:
    make = seasonal_contrast if moves_in_time(dataset) else contrast_of
    return make(dataset, settings.random("findings"))


def _effects(
    trained: CubeState, settings: Settings, differences: Sequence[Link], progress: Progress
) -> tuple[list[Measured], list[NeuronEffect], str]:
    encoded, dataset = trained.encoded, trained.encoded.dataset
    contrast, beyond = contrast_for(dataset, settings), ""
    rows = contrast.rows if len(contrast.rows) < len(dataset) else slice(None)
    units = f"{contrast.count:,} {contrast.unit_name}"
    if contrast.least_p > _EFFECTS_SHARE * LEVEL:
        few = f"{units} are" if contrast.count > 1 else "one stretch of each class is"
        return [], [], f"{UNTESTABLE}: {few} too few."
    heard, share = Heard.of(encoded)[rows], progress.part(0.5)
    if moves_in_time(dataset):
        effects = find_drivers(dataset, heard, contrast, _EFFECTS_SHARE, share)
        contrast = contrast.given(past := own_past(dataset, contrast.rows))
        beyond = (
            ", beyond season, trend and the target's own past"
            if past.size
            else ", beyond season and trend"
        )
    else:
        uneven = unevenly_measured(dataset, contrast)
        effects = find_effects(dataset, heard, contrast, _EFFECTS_SHARE, uneven, share)
        lags = lags_among([each.effect for each in effects], differences)
        effects = [each for each, is_lag in zip(effects, lags, strict=True) if not is_lag]
        if names := [dataset.variables[n] for n in uneven]:
            beyond = (
                ". Only levels were tested where the number or timing of measurements "
                f"itself goes with the target: {listing(names, 4)}"
            )
    # A cube that was rewarded has seen the labels, and would differ by them even on noise.
    cube = trained.untrained if trained.cube.rewarded else trained.cube
    spikes, lines = encoded.spikes[rows], encoded.encoder.lines
    neurons = find_neurons(dataset, cube, spikes, lines, contrast, effects, share)
    some = f" on {len(contrast.rows):,} of the samples" * (len(contrast.rows) < len(dataset))
    scope = f" {THESE_ONLY}" * (dataset.design == "subjects" and "blocks" in contrast.unit_name)
    return effects, neurons, f"Effects were tested{some} across {units}{beyond}.{scope}"
