"""Forms for the head's settings."""

from collections.abc import Iterable
from typing import Any, cast

from pydantic import create_model
from pydantic.fields import FieldInfo

from ...common.settings import Group, setting
from ...hardware.profile import HeadSettings
from ..widgets.forms import Form
from .state import HeadLink


def _declared(info: FieldInfo) -> Any:
    limits = [rule.ge if hasattr(rule, "ge") else rule.le for rule in info.metadata]
    details = cast(dict[str, Any], info.json_schema_extra)
    title, help = str(info.title), str(info.description)
    return info.annotation, setting(info.default, title, help, *sorted(limits), **details)


# The hardware may not import the engine, so its declarations are restated in the engine's terms.
_FIELDS = {name: _declared(info) for name, info in HeadSettings.model_fields.items()}
_Shown = create_model("_Shown", __base__=Group, **_FIELDS)


class SettingsForm(Form):
    def __init__(self, link: HeadLink, names: Iterable[str]) -> None:
        super().__init__(_Shown(), names)
        self._link = link
        self.edited.connect(link.edit)
        link.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        self.show_settings(_Shown(**self._link.profile.settings.model_dump()))
