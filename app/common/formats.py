"""The header of every file that the product writes, and the way up from older versions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from .errors import InputError

Document = dict[str, Any]

APP_VERSION = version("neucube-gui")


@dataclass(frozen=True)
class Format:
    name: str  # as written in the file
    title: str  # as said in a message
    migrations: tuple[Callable[[Document], Document], ...] = ()  # from 1 to 2, from 2 to 3, ...

    @property
    def version(self) -> int:
        return 1 + len(self.migrations)

    def stamped(self, content: Document) -> Document:
        return {"format": self.name, "version": self.version, "app_version": APP_VERSION} | content

    def upgraded(self, document: Mapping[str, Any], source: str) -> Document:
        """The content, as today's version holds it. Without a header it is of version 1."""
        content = dict(document)
        name, number = content.pop("format", self.name), content.pop("version", 1)
        writer = content.pop("app_version", "unknown")
        if name != self.name or not isinstance(number, int) or number < 1:
            raise InputError(
                f"“{source}” is not {self.title}: it says “{name}, version {number}”. "
                "Choose another file."
            )
        if number > self.version:
            raise InputError(
                f"“{source}” was saved by a newer NeuCube GUI ({writer}). Update the app."
            )
        for migrate in self.migrations[number - 1 :]:
            content = migrate(content)
        return content
