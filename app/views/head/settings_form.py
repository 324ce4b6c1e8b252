"""Forms for the head's settings."""

from collections.abc import Iterable

from ..widgets.forms import Form
from .state import HeadLink


class SettingsForm(Form):
    def __init__(self, link: HeadLink, names: Iterable[str]) -> None:
        super().__init__(link.profile.settings, names)
        self._link = link
        self.edited.connect(link.edit)
        link.changed.connect(self._show)

    def _show(self) -> None:
        self.show_settings(self._link.profile.settings)
