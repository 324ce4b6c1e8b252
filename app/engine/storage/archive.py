"""The container of saved files: a zip of NumPy arrays and one JSON description.

Only listed classes are rebuilt and arrays never hold objects, so opening a file runs no code.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.lib.npyio import NpzFile

from ...common.atomic import atomic_write
from ...common.errors import InputError
from ...common.settings import Group
from ..readers.npz import ARCHIVE_DAMAGE
from ..utils.arrays import Array

Value = TypeVar("Value")

_Arrays = dict[object, tuple[str, Array]]

_DESCRIPTION = "description"
_DAMAGE = (*ARCHIVE_DAMAGE, AttributeError, LookupError, TypeError)


@dataclass(frozen=True)
class Format:
    """A kind of file. The names of its classes and their fields are part of the format."""

    name: str
    version: int
    classes: tuple[type, ...]

    def save(self, value: object, path: Path) -> None:
        arrays: _Arrays = {}
        description = {
            "format": self.name,
            "version": self.version,
            "content": self._flat(value, arrays),
        }
        text = np.frombuffer(json.dumps(description).encode(), np.uint8)
        with atomic_write(path) as file:
            np.savez(file, allow_pickle=False, **{_DESCRIPTION: text}, **dict(arrays.values()))

    def load(self, path: Path, check: Callable[[Any], Value]) -> Value:
        """`check` returns the content, or raises ValueError if it makes no sense."""
        with self._opened(path) as archive:
            description = json.loads(archive[_DESCRIPTION].tobytes())
            if description["format"] != self.name:
                raise InputError(f"“{path.name}” is a {description['format']}, not a {self.name}.")
            if description["version"] > self.version:
                raise InputError(
                    f"“{path.name}” was saved by a newer NeuCube GUI. Update this one to open it."
                )
            return check(self._built(description["content"], dict(archive)))

    def describes(self, path: Path) -> bool:
        """Whether the file claims to be of this kind, whatever its name."""
        try:
            with self._opened(path) as archive:
                return bool(json.loads(archive[_DESCRIPTION].tobytes())["format"] == self.name)
        except (InputError, OSError):
            return False

    @contextmanager
    def _opened(self, path: Path) -> Iterator[Mapping[str, Array]]:
        with path.open("rb") as file:
            try:
                with NpzFile(file, allow_pickle=False) as archive:
                    yield archive
            except InputError:
                raise
            except _DAMAGE:
                raise InputError(
                    f"“{path.name}” is damaged, or is not a {self.name}. "
                    "Open another copy of it, or make it again."
                ) from None

    def _flat(self, value: Any, arrays: _Arrays) -> Any:
        if isinstance(value, np.ndarray):
            memory = (value.ctypes.data, value.shape, value.strides, value.dtype)  # stored once
            return {"array": arrays.setdefault(memory, (f"array{len(arrays)}", value))[0]}
        if isinstance(value, tuple):
            return [self._flat(item, arrays) for item in value]
        if isinstance(value, dict):
            return {"mapping": {key: self._flat(item, arrays) for key, item in value.items()}}
        if isinstance(value, Group) and type(value) in self.classes:
            return {"class": type(value).__name__, "values": value.model_dump(mode="json")}
        if is_dataclass(value) and type(value) in self.classes:
            parts = {f.name: self._flat(getattr(value, f.name), arrays) for f in fields(value)}
            return {"class": type(value).__name__, "fields": parts}
        return value.item() if isinstance(value, np.generic) else value

    def _built(self, flat: Any, archive: Mapping[str, Array]) -> Any:
        if isinstance(flat, list):
            return tuple(self._built(item, archive) for item in flat)
        if not isinstance(flat, dict):
            return flat
        if "array" in flat:
            return archive[flat["array"]]
        if "mapping" in flat:
            return {key: self._built(item, archive) for key, item in flat["mapping"].items()}
        kind = {kind.__name__: kind for kind in self.classes}[flat["class"]]
        if issubclass(kind, Group):
            return kind.model_validate(flat["values"])
        return kind(**{name: self._built(item, archive) for name, item in flat["fields"].items()})
