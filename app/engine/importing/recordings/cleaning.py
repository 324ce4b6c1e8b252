"""One recording as a recipe has it cleaned, to be read a piece at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import mne
import numpy as np

from ...data.recipe import Signals
from ...readers.recordings.recording import Recording
from ...utils.arrays import Array
from .filters import filtered, margin_of, rate_ratio
from .quality import to_mend
from .spatial import AVERAGE, blink_removal, interpolation, reference_places
from .units import scales_of

Stretch = tuple[int, int]

LEAST_INTERPOLATED, _MOST_LACKING = 8, 1 / 3


def can_do_without(lacking: Sequence[str], signals: Signals) -> bool:
    """Whether enough channels are left for these to be interpolated."""
    count = len(signals.channels)
    enough = count >= LEAST_INTERPOLATED and len(lacking) <= _MOST_LACKING * count
    return not lacking or (signals.bad_channels and enough)


def completed(recording: Recording, signals: Signals) -> Recording:
    lacking = recording.lacking(signals.channels)
    return recording.with_absent(lacking) if can_do_without(lacking, signals) else recording


@dataclass(frozen=True)
class Cleaned:
    """Nothing in it was learned from any other recording."""

    recording: Recording
    signals: Signals
    places: list[int]  # of the channels that are read: the recipe's, and then the reference's
    scales: Array
    mixing: Array | None  # the recipe's channels x those that are read
    bad: dict[str, str]  # why each is
    lost: Array  # whether each is bad and could not be interpolated
    blinks: int  # sources taken out

    @classmethod
    def of(cls, recording: Recording, signals: Signals) -> "Cleaned":
        recording = completed(recording, signals)
        wanted = [
            *recording.places(signals.channels),
            *reference_places(recording, signals.reference),
        ]
        recording = recording.at_own_rate(wanted)
        own, others = (
            recording.places(signals.channels),
            reference_places(recording, signals.reference),
        )
        places = [*own, *(place for place in others if place not in own)]
        scales = scales_of(recording, places, signals.unit)
        why = to_mend(recording, places, signals)
        bad, blinks = np.isin(places, list(why)), 0
        channels = [recording.channels[place] for place in places]
        with mne.use_log_level("error"):
            mixing, mended = interpolation(channels, bad)
            if signals.blinks:
                good = np.flatnonzero(~bad & [each.kind == "eeg" for each in channels])
                without = np.eye(len(places))
                without[np.ix_(good, good)], blinks = blink_removal(
                    recording, [places[n] for n in good], scales[good]
                )
                mixing = mixing @ without
        lost, count = bad & ~mended, len(own)
        sources = [places.index(place) for place in others]
        if signals.reference == AVERAGE:
            sources = np.flatnonzero(~lost).tolist()
        if sources:
            mixing -= mixing[sources].mean(axis=0)
        plain = np.array_equal(mixing, np.eye(count))
        reasons = {recording.names[place]: reason for place, reason in why.items()}
        lost = lost[:count] | lost[sources].any()
        return cls(
            recording,
            signals,
            places,
            scales,
            None if plain else mixing[:count],
            reasons,
            lost,
            blinks,
        )

    def length_of(self, stretch: Stretch) -> int:
        """In time points at the recipe's rate."""
        return int((stretch[1] - stretch[0]) * rate_ratio(self.recording.rate, self.signals.rate))

    def read(self, stretch: Stretch, first: int, last: int) -> Array:
        """Channels x time in microvolts. `first` and `last` count from the stretch's start."""
        recording, signals = self.recording, self.signals
        up, down = rate_ratio(recording.rate, signals.rate).as_integer_ratio()
        uneven = any(recording.channels[place].rate for place in self.places)  # MNE resamples those
        margin = round(margin_of(signals) * signals.rate) * (
            signals.is_filtered or up != down or uneven
        )
        cycles = max(0, first - margin) // up
        stop = min(stretch[1], stretch[0] - (-(last + margin) * down // up))
        values = recording.read(self.places, stretch[0] + cycles * down, stop)
        values *= self.scales[:, None]
        if self.mixing is not None:
            gaps = np.isnan(values)
            values = self.mixing @ np.where(gaps, 0, values)
            if gaps.any():
                values[(self.mixing != 0) @ gaps] = np.nan
        with mne.use_log_level("error"):
            values = filtered(values, signals, recording.rate)[
                :, first - cycles * up : last - cycles * up
            ]
        values[self.lost] = np.nan
        return values
