"""What a watcher sees while the cube learns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ...utils.arrays import Array
from .network import Cube


@dataclass(frozen=True)
class Frame:
    """One step of learning."""

    cube: Cube  # its neurons and synapses; the weights of the moment are below
    weight: Array
    firing: Array  # spikes of each neuron at this step
    round: int
    sample: int
    step: int

    @property
    def moment(self) -> str:
        return f"Round {self.round + 1}, sample {self.sample + 1}, step {self.step + 1}."


class Observer(Protocol):
    def watching(self) -> bool:
        """Whether to go step by step. Asked again and again, so it may change during a run."""

    def show(self, frame: Callable[[], Frame]) -> None:
        """Offered every watched step. It may wait, and need not build every frame."""
