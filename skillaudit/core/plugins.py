"""Find what a name stands for, among the built-in parts and those that installed packages add."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from skillaudit.core.errors import InputError


@dataclass(frozen=True)
class Plugins:
    """A group of entry points. Nothing is imported until its name is asked for."""

    group: str
    built_in: Mapping[str, str]
    """`module:attribute` by name, as a package would declare it. No package can replace one of these."""

    def names(self) -> set[str]:
        return {*self.built_in, *entry_points(group=self.group).names}

    def load(self, name: str) -> Any:
        """What the name stands for, or None."""
        if name in self.built_in:
            return EntryPoint(name, self.built_in[name], self.group).load()
        for added in entry_points(group=self.group, name=name):
            try:
                return added.load()
            except Exception as error:
                raise InputError(
                    f'"{name}" is the plugin {added.value}, and importing it raised {error!r}. '
                    "Repair or uninstall its package."
                ) from error
        return None
