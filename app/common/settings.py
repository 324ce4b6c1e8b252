"""Declares a setting once. Forms, options, file checks and the reference page all read this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from .errors import InputError, listing


class SettingsGroup(BaseModel):
    """Its fields are made with `setting`, and the docstring below each is its help."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    def value(self, path: str) -> Any:
        """The setting with a dotted name."""
        found: Any = self
        for name in path.split("."):
            found = getattr(found, name)
        return found

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A checked copy. Keys may be nested or dotted, as in "cube.radius"."""
        try:
            return self.model_validate(merged(type(self), self.model_dump(), changes))
        except ValidationError as error:
            raise _invalid(type(self), error) from None


@dataclass(frozen=True)
class Setting:
    title: str
    low: float | None = None
    high: float | None = None
    unit: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)  # stored value -> label
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # path -> values
    needs: Literal["classes", "two classes", "bands"] | None = None  # or else it plays no part
    zero: str = ""  # what 0 means, where it is special
    per_cent: bool = False  # a share, which the window shows in per cent
    search: tuple[float, float] | None = None  # the range that the optimiser proposes
    help: str = ""

    def chosen(self, value: str) -> str:
        if value not in self.choices:
            raise ValueError(f"it should be one of {listing(self.choices, 12)}")
        return value

    def applies(self, settings: SettingsGroup) -> bool:
        return all(settings.value(path) in values for path, values in self.when.items())


def setting(default: Any, title: str, *limits: float, **details: Any) -> Any:
    declared = Setting(title, *limits, **details)  # type: ignore[arg-type]
    info = Field(default, ge=declared.low, le=declared.high)
    info.metadata.append(declared)
    if "choices" in details:
        info.metadata.append(AfterValidator(declared.chosen))
    return info


@cache
def declared_settings(
    group: type[SettingsGroup], prefix: str = ""
) -> tuple[tuple[str, Setting], ...]:
    """Every setting, by dotted path."""
    found: list[tuple[str, Setting]] = []
    for name, info in group.model_fields.items():
        if isinstance(info.default, SettingsGroup):
            found += declared_settings(type(info.default), f"{prefix}{name}.")
        else:
            help = " ".join((info.description or "").split())
            declared = (item for item in info.metadata if isinstance(item, Setting))
            found += [(prefix + name, replace(item, help=help)) for item in declared]
    return tuple(found)


def merged(
    group: type[SettingsGroup], base: Mapping[str, Any], changes: Mapping[str, Any]
) -> dict[str, Any]:
    """`base` with `changes`, whose keys may be nested or dotted."""
    result = dict(base)
    for path, value in changes.items():
        name, _, rest = str(path).partition(".")
        info = group.model_fields.get(name)
        inner = {rest: value} if rest else value
        if (
            info is not None
            and isinstance(info.default, SettingsGroup)
            and isinstance(inner, Mapping)
        ):
            result[name] = merged(type(info.default), result.get(name, {}), inner)
        else:
            result[path] = value
    return result


def _invalid(group: type[SettingsGroup], error: ValidationError) -> InputError:
    problem = error.errors()[0]
    path = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        parent = path.rpartition(".")[0]
        known = (name for name, _ in declared_settings(group) if name.startswith(parent))
        return InputError(f"There is no setting called {path}. Use one of {listing(known, 14)}.")
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not path:
        return InputError(reason)
    return InputError(f"The setting {path} cannot be {str(problem['input'])[:60]}: {reason}.")
