"""Every choice that shapes a model, and the presets."""

from collections.abc import Mapping
from typing import Any, Literal
from zlib import crc32

import numpy as np
from pydantic import ValidationError

from ..declaration import Group, complaint, merged, setting

Point = tuple[float, float, float]
Preset = Literal["m1"]

_M1_ENCODERS = ("threshold", "step_forward", "moving_window", "bsa")
_M1_CUBE = {"cube.wiring": ("m1",)}
_DESNN = {"readout.method": ("desnn",)}


class Encoding(Group):
    method: Literal["threshold", "step_forward", "moving_window", "bsa"] = setting(
        "threshold",
        "Method",
        "How values become spikes. Threshold marks sudden changes; step-forward and moving window "
        "mark departures from a running baseline; BSA follows the level.",
        choices={
            "threshold": "Threshold (AER)",
            "step_forward": "Step-forward",
            "moving_window": "Moving window",
            "bsa": "BSA",
        },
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


class CubeSettings(Group):
    shape: Literal["auto", "grid", "brain", "file"] = setting(
        "auto",
        "Shape",
        "Where the neurons sit. Automatic uses coordinates that came with the data, a brain for "
        "EEG channels, and otherwise a grid.",
        choices={"auto": "Automatic", "grid": "Grid", "brain": "Brain", "file": "From a file"},
    )
    grid: tuple[int, int, int] = setting(
        (10, 10, 10),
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
    inputs: Literal["auto", "matching", "given"] = setting(
        "auto",
        "Inputs",
        "Where each variable enters the cube. Automatic uses positions that are known, and places "
        "the rest by graph matching, which puts variables that behave alike close together.",
        choices={
            "auto": "Automatic",
            "matching": "Graph matching",
            "given": "Typed or from a file",
        },
    )
    input_positions: dict[str, Point] = setting(
        {},
        "Positions",
        "The x, y and z of each variable's input neuron.",
        when={"cube.inputs": ("given",)},
    )
    wiring: Literal["m1"] = setting(
        "m1",
        "Wiring",
        "The kind of neurons, synapses and learning rule.",
        choices={"m1": "M1 small world"},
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
    precision: Literal["float64", "float32"] = setting(
        "float64",
        "Precision",
        "Double precision reproduces M1's spikes exactly. Single precision is faster.",
        choices={"float64": "Double", "float32": "Single"},
        when=_M1_CUBE,
    )


class Learning(Group):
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


class ReadoutSettings(Group):
    method: Literal["desnn"] = setting(
        "desnn",
        "Method",
        "How the cube's activity becomes a prediction.",
        choices={"desnn": "deSNN, weighted kNN"},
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
        when=_DESNN,
        search=(0.001, 0.05),
    )
    neighbours: int = setting(
        3,
        "Neighbours (K)",
        "How many of the most similar training samples vote.",
        1,
        1000,
        when=_DESNN,
        search=(1, 9),
    )
    sigma: float = setting(
        1.0,
        "Sigma",
        "How evenly the neighbours vote. Lower favours the nearest.",
        0.01,
        100,
        when=_DESNN,
        search=(0.2, 2),
    )


class Validation(Group):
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


class Settings(Group):
    preset: Preset = setting(
        "m1",
        "Preset",
        "A complete set of starting values.",
        choices={"m1": "As NeuCube M1"},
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
        """A preset with changes, whose keys may be nested or dotted, as in "cube.radius"."""
        changes = dict(changes or {})
        name = preset or changes.get("preset") or cls().preset
        return cls().changed(_PRESETS.get(str(name), {})).changed(changes | {"preset": name})

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        try:
            return Settings.model_validate(merged(Settings, self.model_dump(), changes))
        except ValidationError as error:
            raise complaint(Settings, error) from None

    def random(self, purpose: str) -> np.random.Generator:
        """Each stage draws its own numbers, so that changing one leaves the others alone."""
        return np.random.default_rng([self.seed, crc32(purpose.encode())])


_PRESETS: dict[str, dict[str, Any]] = {"m1": {}}
