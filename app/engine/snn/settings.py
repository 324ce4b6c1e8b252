"""Every choice that shapes a model, and the presets."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal
from zlib import crc32

import numpy as np
from pydantic import NonNegativeFloat

from ...common.formats import Format
from ...common.settings import SettingsGroup, declared_settings, setting
from ..utils.stored import stored
from .registry import ENCODERS, READOUTS, WIRINGS

Point = tuple[float, float, float]
Preset = Literal["recommended", "m1"]

_M1_ENCODERS = ("threshold", "step_forward", "moving_window", "bsa")
_M1_CUBE = {"cube.wiring": ("m1",)}
_POPULATION = {"encoding.method": ("population",)}
_DELAYED = {"cube.wiring": ("delayed",)}
_LINEAR = {"readout.method": ("linear",)}
_CHANCY = {"cube.neuron": ("probabilistic",)}
_DESNN = {"readout.method": ("desnn", "desnn_1nn", "desnn_wknn")}
_ESNN = {"readout.method": ("eesnn", "resnn")}
_RACING = {"readout.method": ("desnnm", "eesnn", "resnn")}
_SPAN = {"readout.method": ("span",)}


class Encoding(SettingsGroup):
    method: str = setting("population", "Method", choices=ENCODERS)
    """How values become spikes, the brief pulses that neurons hear. Population suits most data: it
    tells both a signal's level and its changes. The others are M1's. Threshold marks sudden
    changes, step-forward and moving window mark a drift away from recent values, and BSA follows
    the level."""
    gain: float = setting(5.0, "Spike gain", 0.1, 40, when=_POPULATION, search=(1, 12))
    """Higher makes more spikes from the same signal, so the cube hears smaller changes. At 5, a
    value that is one standard deviation from the usual makes five spikes."""
    steps: int = setting(
        0, "Most steps", 0, 100_000, zero="automatic", when=_POPULATION, search=(32, 256)
    )
    """Longer samples are averaged down to this many time steps. More is slower, and hears briefer
    events. Automatic takes up to 128, and no more than the frequency bands need."""
    bands: bool = setting(True, "Frequency bands", when=_POPULATION, needs="bands")
    """When the sampling rate is known, also send the power in each band, such as alpha in EEG."""
    spike_threshold: float = setting(
        0.5, "Spike threshold", 0, 100, when={"encoding.method": _M1_ENCODERS}, search=(0.1, 3)
    )
    """How large a change must be to make a spike. Higher gives fewer spikes."""
    variable_thresholds: dict[str, NonNegativeFloat] = setting(
        {}, "By variable", when={"encoding.method": _M1_ENCODERS}
    )
    """A spike threshold of its own for any variable."""
    window: int = setting(
        5,
        "Window",
        1,
        10_000,
        unit="points",
        when={"encoding.method": ("moving_window",)},
        search=(2, 20),
    )
    """How many earlier points are averaged into the baseline."""
    filter: Literal["short", "smooth", "long"] = setting(
        "short",
        "Filter",
        choices={"short": "Short (SS)", "smooth": "Long, smooth (LR)", "long": "Long, sharp (LM)"},
        when={"encoding.method": ("bsa",)},
    )
    """The shape that each spike stands for. M1 calls these SS, LR and LM."""
    training_length: float = setting(1.0, "Training length", 0.01, 1)
    """The share of each sample, from its start, that the model learns from. 1 is all of it."""
    most_samples: int = setting(0, "Most samples", 0, 100_000_000, zero="automatic")
    """A large study is learned from this many samples, drawn evenly from its subjects and classes.
    Every sample is still tested. Automatic uses all, unless they would fill over 400 MB."""


class CubeSettings(SettingsGroup):
    shape: Literal["auto", "grid", "brain", "file"] = setting(
        "auto",
        "Shape",
        choices={"auto": "Automatic", "grid": "Grid", "brain": "Brain", "file": "From a file"},
    )
    """Where the neurons sit. Automatic uses coordinates that came with the data, a brain for EEG
    channels, and otherwise a grid, which grows if the variables need more room."""
    grid: tuple[int, int, int] = setting(
        (11, 11, 11), "Grid", when={"cube.shape": ("auto", "grid")}
    )
    """Neurons along x, y and z, when the cube is a grid."""
    coordinates: tuple[Point, ...] = setting((), "Coordinates", when={"cube.shape": ("file",)})
    """The x, y and z of every neuron, read from a CSV file."""
    inputs: Literal["auto", "matching", "sites", "given"] = setting(
        "auto",
        "Inputs",
        choices={
            "auto": "Automatic",
            "matching": "Alike ones together",
            "sites": "Matched to my sites",
            "given": "Typed or from a file",
        },
    )
    """Where each variable enters the cube. Automatic uses positions that are known, and places the
    rest so that variables that behave alike are close together (graph matching)."""
    input_positions: dict[str, Point] = setting(
        {}, "Positions", when={"cube.inputs": ("given", "sites")}
    )
    """The x, y and z of each variable's input neuron."""
    similarity: Literal["density", "coincidence", "signal"] = setting(
        "density",
        "Similarity",
        choices={
            "density": "Spike density",
            "coincidence": "Same-step spikes",
            "signal": "Signal correlation",
        },
        when={"cube.inputs": ("auto", "matching", "sites")},
    )
    """How to judge which variables behave alike, so that they can be placed together: by how busy
    their spikes are over time, by spikes at the same moment, or by the signals themselves."""
    wiring: str = setting("delayed", "Wiring", choices=WIRINGS)
    """How the neurons are connected and how they learn. With delays, each neuron looks for its own
    short pattern in time; this predicts better. M1's wiring repeats the original program's."""
    reach: float = setting(
        0.0, "Reach of inputs", 0, 10, zero="automatic", when=_DELAYED, search=(0.05, 1)
    )
    """How far from its input neuron a variable is usually heard, as a share of the cube's side.
    Automatic is 0.04 for electrodes and sites, so that a neuron hears what is near it, and 0.25 for
    variables that have no real place."""
    memory: float = setting(1.0, "Longest shape", 0.01, 1, when=_DELAYED, search=(0.1, 1))
    """The longest pattern that one neuron can look for, as a share of a sample. Lower it if only
    brief events matter."""
    activity: float = setting(
        0.5, "Highest firing rate", 0.02, 0.95, when=_DELAYED, search=(0.1, 0.8)
    )
    """How busy the busiest neurons are. At 0.5 they fire in half of the time steps. The quietest
    fire in 2%."""
    radius: float = setting(
        2.5, "Small-world radius", 1, 20, unit="spacings", when=_M1_CUBE, search=(1.5, 6)
    )
    """Neurons closer than this are connected. Larger gives many more connections."""
    firing_threshold: float = setting(
        0.5, "Firing threshold", 0.001, 100, when=_M1_CUBE, search=(0.2, 0.8)
    )
    """How much input a neuron must collect before it fires. Lower makes the cube more active."""
    leak: float = setting(0.002, "Leak", 0, 1, when=_M1_CUBE, search=(0.0005, 0.02))
    """How much of its collected input a neuron loses at each step. Higher makes it forget
    sooner."""
    refractory: int = setting(
        6, "Refractory time", 0, 100, unit="steps", when=_M1_CUBE, search=(2, 8)
    )
    """How long a neuron rests after it fires."""
    neuron: Literal["lif", "probabilistic"] = setting(
        "lif", "Neuron", choices={"lif": "Integrate and fire", "probabilistic": "Probabilistic"}
    )
    """Probabilistic neurons sometimes fail to pass on a spike or to fire. The seed fixes when."""
    connection_chance: float = setting(
        0.9, "Arrival chance", 0.01, 1, when=_CHANCY, search=(0.5, 1)
    )
    """The chance that a spike travels the length of a connection."""
    synapse_chance: float = setting(0.9, "Synapse chance", 0.01, 1, when=_CHANCY, search=(0.5, 1))
    """The chance that a spike that has arrived has any effect on the neuron."""
    firing_chance: float = setting(0.9, "Firing chance", 0.01, 1, when=_CHANCY, search=(0.5, 1))
    """The chance, at each step, that a neuron above its threshold fires."""
    precision: Literal["float64", "float32"] = setting(
        "float64", "Precision", choices={"float64": "Double", "float32": "Single"}, when=_M1_CUBE
    )
    """Double precision reproduces M1's spikes exactly. Single precision is faster."""


class Learning(SettingsGroup):
    rule: Literal["stdp", "auto", "random"] = setting(
        "stdp",
        "Rule",
        choices={
            "stdp": "By spike timing (STDP)",
            "auto": "With a reward, if it applies",
            "random": "Random links",
        },
        when=_DELAYED,
    )
    """How links between neurons are chosen. By spike timing (STDP), a link grows where one neuron
    often fires just before another, and the answers are not used. A reward also favours the spikes
    that tell three or more classes apart; it can help or harm. Random links show what happens
    without learning."""
    unmix: bool = setting(True, "Unmix rhythms", when=_DELAYED, needs="bands")
    """Neurons that hear rhythms learn to ignore what neighbouring channels share, and to follow
    one source that comes and goes."""
    strength: float = setting(0.45, "Strength", 0, 10, when=_DELAYED, search=(0, 1.5))
    """How much neurons sway one another, compared with the inputs. 0 leaves them unlinked."""
    links: int = setting(4, "Links kept", 1, 24, when=_DELAYED, search=(2, 12))
    """How many of its 24 possible links from other neurons each neuron keeps."""
    samples: int = setting(32, "Samples", 1, 1024, when=_DELAYED)
    """How many samples, drawn at random, are played to the cube while its links are chosen."""
    stdp_rate: float = setting(0.01, "STDP rate", 0, 10, when=_M1_CUBE, search=(0.001, 0.01))
    """How fast a link grows when one neuron fires just before the other, which is called STDP. 0
    turns this off. As in M1, the real step is a tenth of this, divided by the square root of the
    rounds."""
    rounds: int = setting(1, "Rounds", 1, 1000, when=_M1_CUBE, search=(1, 9))
    """How many times the cube sees the training samples."""
    long_distance: float = setting(0.0, "Long-distance links", 0, 1, when=_M1_CUBE)
    """The chance, at each step, that links grow between inputs that fire one after the other."""


class ReadoutSettings(SettingsGroup):
    method: str = setting("linear", "Method", choices=READOUTS)
    """How the cube's firing becomes an answer. Linear weighs how much each neuron fired, and
    usually scores best. The deSNN methods are M1's: the most similar training samples vote. deSNNm,
    eeSNN, reSNN and SPAN come from the NeuCube papers, and are for classes only."""
    penalty: float = setting(0.0, "Penalty", 0, 10_000, zero="automatic", when=_LINEAR)
    """Higher makes the model more cautious, so that it is less misled by noise. Automatic tries
    several values on the training samples."""
    balance: bool = setting(True, "Balance classes", when=_LINEAR, needs="classes")
    """Set the threshold so that a rare class is found as often as a common one. The risks
    themselves follow the real rates either way."""
    prevalence: float = setting(
        0.0,
        "Real prevalence",
        0,
        0.99999,
        zero="as in the data",
        needs="two classes",
        per_cent=True,
    )
    """How common the class to detect is among those whom the model will be used on, such as 5%
    (0.05 in a script). Give it if your study chose its cases and controls, so that new risks are
    not overstated."""
    mod: float = setting(0.8, "Mod", 0.001, 1, when=_DESNN, search=(0.4, 0.95))
    """How much the order of first spikes counts. Lower gives more weight to the very first."""
    drift: float = setting(
        0.005,
        "Drift",
        0,
        10,
        when={"readout.method": (*_DESNN["readout.method"], "desnnm")},
        search=(0.001, 0.05),
    )
    """How much each later spike counts."""
    neighbours: int = setting(
        3,
        "Neighbours (K)",
        1,
        1000,
        when={"readout.method": ("desnn", "desnn_wknn")},
        search=(1, 9),
    )
    """How many of the most similar training samples vote."""
    sigma: float = setting(
        1.0, "Sigma", 0.01, 100, when={"readout.method": ("desnn",)}, search=(0.2, 2)
    )
    """How evenly the neighbours vote. Lower favours the nearest."""
    probability_threshold: float = setting(
        0.5,
        "Probability threshold",
        0.01,
        0.99,
        when={"readout.method": ("desnn_wknn",)},
        search=(0.2, 0.8),
    )
    """With two classes, the share of the votes that the second needs to be chosen."""
    rank_mod: float = setting(0.0, "Mod", 0, 1, zero="automatic", when=_RACING)
    """How much the order of spikes counts. Automatic gives the last spike a twentieth of the first
    one's weight, however many there are."""
    fraction: float = setting(0.7, "Fraction (C)", 0.01, 1, when=_RACING, search=(0.3, 0.95))
    """Each training sample has an output neuron, which answers once a new sample has matched this
    share of its own. Lower decides earlier."""
    merge_distance: float = setting(0.1, "Merge distance", 0, 2, when=_ESNN, search=(0.01, 0.8))
    """Training samples of one class are remembered as one when they differ by less than this
    share."""
    fields: int = setting(6, "Receptive fields", 3, 50, when=_ESNN, search=(4, 16))
    """How many neurons share the range of each value."""
    span_rate: float = setting(0.5, "Learning rate", 0.001, 10, when=_SPAN, search=(0.05, 2))
    """How much the model changes each time that it is corrected. Higher learns faster, but less
    steadily."""
    span_epochs: int = setting(100, "Epochs", 1, 10_000, when=_SPAN, search=(20, 300))
    """How many times the model is corrected on the training samples."""


class Validation(SettingsGroup):
    scheme: Literal["folds", "ratio", "leave_one_out"] = setting(
        "folds",
        "Method",
        choices={
            "folds": "Cross-validation",
            "ratio": "One split",
            "leave_one_out": "Leave one out",
        },
    )
    """How samples are held back for testing. Subjects and time order are always respected."""
    folds: int = setting(5, "Folds", 2, 1000, when={"validation.scheme": ("folds",)})
    """The samples are divided into this many parts, and each part is tested in turn."""
    ratio: float = setting(
        0.5, "Training share", 0.05, 0.95, when={"validation.scheme": ("ratio",)}
    )
    """The share of the samples to learn from. The rest are tested."""
    length: float = setting(0.0, "Validation length", 0, 1, zero="as in training")
    """The share of each test sample, from its start, that the model may see. Less than the training
    length tests early prediction."""


class FindingsSettings(SettingsGroup):
    longest_lag: int = setting(0, "Longest lag", 0, 200, unit="points", zero="automatic")
    """How far back one variable may lead another. Automatic looks up to 12 time points back. Longer
    takes more time, and needs stronger links."""


class Tuning(SettingsGroup):
    """What a search changed, and fingerprints of the samples that it saw."""

    before: dict[str, float]
    after: dict[str, float]
    fingerprints: str


SETTINGS_FORMAT = Format("NeuCube GUI settings", "a file of settings")


@stored("settings")
class Settings(SettingsGroup):
    """Every choice that shapes a model. Make one with `Settings.of`."""

    preset: Preset = setting(
        "recommended", "Preset", choices={"recommended": "Recommended", "m1": "As NeuCube M1"}
    )
    """A complete set of starting values."""
    seed: int = setting(0, "Seed", 0, 2**31 - 1)
    """Fixes every random choice, so that a run can be repeated. Try others to see how much a result
    depends on chance."""
    encoding: Encoding = Encoding()
    cube: CubeSettings = CubeSettings()
    learning: Learning = Learning()
    readout: ReadoutSettings = ReadoutSettings()
    validation: Validation = Validation()
    findings: FindingsSettings = FindingsSettings()
    tunings: tuple[Tuning, ...] = ()  # oldest first

    @classmethod
    def of(cls, preset: str | None = None, changes: Mapping[str, Any] | None = None) -> "Settings":
        """A preset with changes."""
        changes = SETTINGS_FORMAT.upgraded(changes or {}, "settings")
        name = preset or changes.get("preset") or cls().preset
        return cls().changed(_PRESETS.get(str(name), {})).changed(changes | {"preset": name})

    def departures(self) -> list[str]:
        """The settings in use that differ from the preset's. The seed is a choice of its own."""
        usual = Settings.of(self.preset)
        return [
            path
            for path, declared in declared_settings(Settings)
            if path != "seed" and declared.applies(self) and self.value(path) != usual.value(path)
        ]

    def reset(self, paths: Iterable[str] | None = None) -> "Settings":
        """With the preset's values for some settings, or for all but the seed."""
        usual = Settings.of(self.preset, {"seed": self.seed})
        return usual if paths is None else self.changed({p: usual.value(p) for p in paths})

    def random(self, purpose: str) -> np.random.Generator:
        """Each stage draws its own numbers, so that changing one leaves the others alone."""
        return np.random.default_rng([self.seed, crc32(purpose.encode())])


_PRESETS: dict[str, dict[str, Any]] = {
    "m1": {
        "encoding.method": "threshold",
        "cube.wiring": "m1",
        "cube.grid": (10, 10, 10),
        "readout.method": "desnn",
    }
}
