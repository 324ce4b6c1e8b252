"""Settings remember the samples that they were tuned on, and are never scored on those."""

from collections.abc import Mapping

from ..data.dataset import Dataset
from ..data.fingerprints import fingerprints_of, holds_any
from ..snn.settings import Settings

SET_ASIDE = (
    "Some settings were tuned on these samples, so the score is of their values before tuning. "
    "The optimiser's own score is the fair one for tuned settings."
)


def tuned(settings: Settings, values: Mapping[str, float], dataset: Dataset) -> Settings:
    """With the values that a search over `dataset` chose."""
    after = {path: value for path, value in values.items() if value != settings.value(path)}
    if not after:
        return settings
    before = {path: settings.value(path) for path in after}
    tuning = {"before": before, "after": after, "fingerprints": fingerprints_of(dataset)}
    return settings.changed({**after, "tunings": (*settings.tunings, tuning)})


def untuned(settings: Settings, dataset: Dataset) -> Settings:
    """Without what was tuned on any of these samples. A value changed by hand since then stays."""
    for tuning in reversed(settings.tunings):
        in_use = [path for path, value in tuning.after.items() if settings.value(path) == value]
        if in_use and holds_any(dataset, tuning.fingerprints):
            settings = settings.changed({path: tuning.before[path] for path in in_use})
    return settings
