"""Every choice that shapes a model, and the presets."""

from collections.abc import Mapping
from typing import Any, Literal
from zlib import crc32

import numpy as np
from pydantic import NonNegativeFloat

from ...common.formats import Format
from ...common.settings import SettingsGroup, setting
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
    method: str = setting(
        "population",
        "Method",
        "How values become spikes. Population coding tells the cube both level and change. "
        "Threshold marks sudden changes; step-forward and moving window mark departures from a "
        "running baseline; BSA follows the level.",
        choices=ENCODERS,
    )
    gain: float = setting(
        5.0,
        "Sensitivity",
        "How many spikes a step stand for one standard deviation. Higher hears finer detail.",
        0.1,
        40,
        when=_POPULATION,
        search=(1, 12),
    )
    steps: int = setting(
        192,
        "Most steps",
        "Longer samples are averaged down to this many time steps. More is slower, and hears "
        "briefer events.",
        4,
        100_000,
        when=_POPULATION,
        search=(32, 256),
    )
    bands: bool = setting(
        True,
        "Frequency bands",
        "When the sampling rate is known, also send the power in each band, such as alpha in EEG.",
        when=_POPULATION,
    )
    spike_threshold: float = setting(
        0.5,
        "Spike threshold",
        "How large a change must be to make a spike. Higher gives fewer spikes.",
        0,
        100,
        when={"encoding.method": _M1_ENCODERS},
        search=(0.1, 3),
    )
    variable_thresholds: dict[str, NonNegativeFloat] = setting(
        {},
        "By variable",
        "A spike threshold of its own for any variable.",
        when={"encoding.method": _M1_ENCODERS},
    )
    window: int = setting(
        5,
        "Window",
        "How many earlier points are averaged into the baseline.",
        1,
        10_000,
        unit="points",
        when={"encoding.method": ("moving_window",)},
        search=(2, 20),
    )
    filter: Literal["short", "smooth", "long"] = setting(
        "short",
        "Filter",
        "The shape that each spike stands for. M1 calls these SS, LR and LM.",
        choices={"short": "Short (SS)", "smooth": "Long, smooth (LR)", "long": "Long, sharp (LM)"},
        when={"encoding.method": ("bsa",)},
    )
    training_length: float = setting(
        1.0,
        "Training length",
        "The share of each sample, from its start, that the model learns from. 1 is all of it.",
        0.01,
        1,
    )


class CubeSettings(SettingsGroup):
    shape: Literal["auto", "grid", "brain", "file"] = setting(
        "auto",
        "Shape",
        "Where the neurons sit. Automatic uses coordinates that came with the data, a brain for "
        "EEG channels, and otherwise a grid.",
        choices={"auto": "Automatic", "grid": "Grid", "brain": "Brain", "file": "From a file"},
    )
    grid: tuple[int, int, int] = setting(
        (13, 13, 13),
        "Grid",
        "Neurons along x, y and z, when the cube is a grid.",
        when={"cube.shape": ("auto", "grid")},
    )
    coordinates: tuple[Point, ...] = setting(
        (),
        "Coordinates",
        "The x, y and z of every neuron, read from a CSV file.",
        when={"cube.shape": ("file",)},
    )
    inputs: Literal["auto", "matching", "sites", "given"] = setting(
        "auto",
        "Inputs",
        "Where each variable enters the cube. Automatic uses positions that are known, and places "
        "the rest by graph matching, which puts variables that behave alike close together.",
        choices={
            "auto": "Automatic",
            "matching": "Graph matching",
            "sites": "Matched to my sites",
            "given": "Typed or from a file",
        },
    )
    input_positions: dict[str, Point] = setting(
        {},
        "Positions",
        "The x, y and z of each variable's input neuron.",
        when={"cube.inputs": ("given", "sites")},
    )
    similarity: Literal["density", "coincidence", "signal"] = setting(
        "density",
        "Similarity",
        "How graph matching judges which variables behave alike.",
        choices={
            "density": "Spike density",
            "coincidence": "Same-step spikes",
            "signal": "Signal correlation",
        },
        when={"cube.inputs": ("auto", "matching", "sites")},
    )
    wiring: str = setting(
        "delayed",
        "Wiring",
        "The kind of neurons, synapses and learning rule. With delays, each neuron looks for a "
        "shape in time, and its threshold is set from the training samples.",
        choices=WIRINGS,
    )
    reach: float = setting(
        0.25,
        "Reach of inputs",
        "How far from its input neuron a variable is usually heard, as a share of the cube's side.",
        0.01,
        10,
        when=_DELAYED,
        search=(0.05, 1),
    )
    memory: float = setting(
        1.0,
        "Longest shape",
        "The share of a sample that one neuron's delays may span.",
        0.01,
        1,
        when=_DELAYED,
        search=(0.1, 1),
    )
    activity: float = setting(
        0.5,
        "Highest firing rate",
        "Thresholds are set so that neurons fire at between 2% and this share of the steps.",
        0.02,
        0.95,
        when=_DELAYED,
        search=(0.1, 0.8),
    )
    radius: float = setting(
        2.5,
        "Small-world radius",
        "Neurons closer than this are connected. Larger gives many more connections.",
        1,
        20,
        unit="spacings",
        when=_M1_CUBE,
        search=(1.5, 6),
    )
    firing_threshold: float = setting(
        0.5,
        "Firing threshold",
        "The potential at which a neuron fires. Lower makes the cube more active.",
        0.001,
        100,
        when=_M1_CUBE,
        search=(0.2, 0.8),
    )
    leak: float = setting(
        0.002,
        "Leak",
        "How much potential a neuron loses at each step. Higher makes it forget sooner.",
        0,
        1,
        when=_M1_CUBE,
        search=(0.0005, 0.02),
    )
    refractory: int = setting(
        6,
        "Refractory time",
        "How long a neuron rests after it fires.",
        0,
        100,
        unit="steps",
        when=_M1_CUBE,
        search=(2, 8),
    )
    neuron: Literal["lif", "probabilistic"] = setting(
        "lif",
        "Neuron",
        "Probabilistic neurons sometimes fail to pass on a spike or to fire. The seed fixes when.",
        choices={"lif": "Integrate and fire", "probabilistic": "Probabilistic"},
    )
    connection_chance: float = setting(
        0.9,
        "Arrival chance",
        "The chance that a spike travels the length of a connection.",
        0.01,
        1,
        when=_CHANCY,
        search=(0.5, 1),
    )
    synapse_chance: float = setting(
        0.9,
        "Synapse chance",
        "The chance that a spike that has arrived changes the potential.",
        0.01,
        1,
        when=_CHANCY,
        search=(0.5, 1),
    )
    firing_chance: float = setting(
        0.9,
        "Firing chance",
        "The chance, at each step, that a neuron above its threshold fires.",
        0.01,
        1,
        when=_CHANCY,
        search=(0.5, 1),
    )
    precision: Literal["float64", "float32"] = setting(
        "float64",
        "Precision",
        "Double precision reproduces M1's spikes exactly. Single precision is faster.",
        choices={"float64": "Double", "float32": "Single"},
        when=_M1_CUBE,
    )


class Learning(SettingsGroup):
    rule: Literal["auto", "stdp", "random"] = setting(
        "auto",
        "Rule",
        "STDP links neurons whose spikes follow one another. Automatic also rewards the spikes "
        "that tell classes apart, where that is known to help. Random links are a control.",
        choices={"auto": "Automatic", "stdp": "STDP without labels", "random": "Random links"},
        when=_DELAYED,
    )
    strength: float = setting(
        0.45,
        "Strength",
        "How much neurons sway one another, compared with the inputs. 0 leaves them unlinked.",
        0,
        10,
        when=_DELAYED,
        search=(0, 1.5),
    )
    links: int = setting(
        4,
        "Links kept",
        "How many of its 24 possible links from other neurons each neuron keeps.",
        1,
        24,
        when=_DELAYED,
        search=(2, 12),
    )
    samples: int = setting(
        32,
        "Samples",
        "How many samples, drawn at random, STDP without labels learns from.",
        1,
        1024,
        when=_DELAYED,
    )
    stdp_rate: float = setting(
        0.01,
        "STDP rate",
        "How fast connections change with the timing of spikes; 0 turns this off. As in M1, the "
        "real step is a tenth of this, divided by the square root of the rounds.",
        0,
        10,
        when=_M1_CUBE,
        search=(0.001, 0.01),
    )
    rounds: int = setting(
        1,
        "Rounds",
        "How many times the cube sees the training samples.",
        1,
        1000,
        when=_M1_CUBE,
        search=(1, 9),
    )
    long_distance: float = setting(
        0.0,
        "Long-distance links",
        "The chance, at each step, that links grow between inputs that fire one after the other.",
        0,
        1,
        when=_M1_CUBE,
    )


class ReadoutSettings(SettingsGroup):
    method: str = setting(
        "linear",
        "Method",
        "How the cube's activity becomes a prediction. deSNNm, eeSNN, reSNN and SPAN are for "
        "classes only.",
        choices=READOUTS,
    )
    penalty: float = setting(
        0.0,
        "Penalty",
        "Higher gives a simpler, more cautious readout. Automatic tries several on the training "
        "samples.",
        0,
        10_000,
        zero="automatic",
        when=_LINEAR,
    )
    balance: bool = setting(
        True,
        "Balance classes",
        "Treat all classes as equally common, so that a rare one is not overlooked.",
        when=_LINEAR,
    )
    mod: float = setting(
        0.8,
        "Mod",
        "How much the order of first spikes counts. Lower gives more weight to the very first.",
        0.001,
        1,
        when=_DESNN,
        search=(0.4, 0.95),
    )
    drift: float = setting(
        0.005,
        "Drift",
        "How much each later spike counts.",
        0,
        10,
        when={"readout.method": (*_DESNN["readout.method"], "desnnm")},
        search=(0.001, 0.05),
    )
    neighbours: int = setting(
        3,
        "Neighbours (K)",
        "How many of the most similar training samples vote.",
        1,
        1000,
        when={"readout.method": ("desnn", "desnn_wknn")},
        search=(1, 9),
    )
    sigma: float = setting(
        1.0,
        "Sigma",
        "How evenly the neighbours vote. Lower favours the nearest.",
        0.01,
        100,
        when={"readout.method": ("desnn",)},
        search=(0.2, 2),
    )
    probability_threshold: float = setting(
        0.5,
        "Probability threshold",
        "With two classes, the share of the votes that the second needs to be chosen.",
        0.01,
        0.99,
        when={"readout.method": ("desnn_wknn",)},
        search=(0.2, 0.8),
    )
    rank_mod: float = setting(
        0.0,
        "Mod",
        "How much the order of spikes counts. Automatic gives the last spike a twentieth of the "
        "first one's weight, however many there are.",
        0,
        1,
        zero="automatic",
        when=_RACING,
    )
    fraction: float = setting(
        0.7,
        "Fraction (C)",
        "An output neuron fires at this share of the potential that its own sample gave it. "
        "Lower decides earlier.",
        0.01,
        1,
        when=_RACING,
        search=(0.3, 0.95),
    )
    merge_distance: float = setting(
        0.1,
        "Merge distance",
        "Output neurons of one class merge when their weights differ by less than this share.",
        0,
        2,
        when=_ESNN,
        search=(0.01, 0.8),
    )
    fields: int = setting(
        6,
        "Receptive fields",
        "How many neurons share the range of each value.",
        3,
        50,
        when=_ESNN,
        search=(4, 16),
    )
    span_rate: float = setting(
        0.5,
        "Learning rate",
        "The size of each correction to the output neurons' weights.",
        0.001,
        10,
        when=_SPAN,
        search=(0.05, 2),
    )
    span_epochs: int = setting(
        100,
        "Epochs",
        "How many times the output neurons are corrected on the training samples.",
        1,
        10_000,
        when=_SPAN,
        search=(20, 300),
    )


class Validation(SettingsGroup):
    scheme: Literal["folds", "ratio", "leave_one_out"] = setting(
        "folds",
        "Method",
        "How samples are held back for testing. Subjects and time order are always respected.",
        choices={
            "folds": "Cross-validation",
            "ratio": "One split",
            "leave_one_out": "Leave one out",
        },
    )
    folds: int = setting(
        5,
        "Folds",
        "The samples are divided into this many parts, and each part is tested in turn.",
        2,
        1000,
        when={"validation.scheme": ("folds",)},
    )
    ratio: float = setting(
        0.5,
        "Training share",
        "The share of the samples to learn from. The rest are tested.",
        0.05,
        0.95,
        when={"validation.scheme": ("ratio",)},
    )
    length: float = setting(
        0.0,
        "Validation length",
        "The share of each test sample, from its start, that the model may see. "
        "Less than the training length tests early prediction.",
        0,
        1,
        zero="as in training",
    )


SETTINGS_FORMAT = Format("NeuCube GUI settings", "a file of settings")


@stored("settings")
class Settings(SettingsGroup):
    preset: Preset = setting(
        "recommended",
        "Preset",
        "A complete set of starting values.",
        choices={"recommended": "Recommended", "m1": "As NeuCube M1"},
    )
    seed: int = setting(
        0,
        "Seed",
        "Fixes every random choice, so that a run can be repeated. Try others to see how much a "
        "result depends on chance.",
        0,
        2**31 - 1,
    )
    encoding: Encoding = Encoding()
    cube: CubeSettings = CubeSettings()
    learning: Learning = Learning()
    readout: ReadoutSettings = ReadoutSettings()
    validation: Validation = Validation()

    @classmethod
    def of(cls, preset: str | None = None, changes: Mapping[str, Any] | None = None) -> "Settings":
        """A preset with changes."""
        changes = SETTINGS_FORMAT.upgraded(changes or {}, "settings")
        name = preset or changes.get("preset") or cls().preset
        return cls().changed(_PRESETS.get(str(name), {})).changed(changes | {"preset": name})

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
