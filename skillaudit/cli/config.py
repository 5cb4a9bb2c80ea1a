"""Find and read `skillaudit.toml`."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from skillaudit.core.errors import InputError
from skillaudit.core.toml import SettingsFile

if TYPE_CHECKING:
    from skillaudit.findings.versions import Acceptance

NAME = "skillaudit.toml"
CONFIG_FORMAT = 1
_ACCEPT_KEYS = ("skill", "digest", "reason")


class Config(SettingsFile):
    def acceptances(self) -> "tuple[Acceptance, ...]":
        """The `[[accept]]` entries."""
        from skillaudit.findings.versions import Acceptance

        entries = self.values.get("accept", [])
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise InputError(f"{self.place('accept')}: start each accepted risk with a line [[accept]].")
        for number, entry in enumerate(entries):
            if fault := _fault_in_acceptance(entry):
                raise InputError(f"{self.place('accept', number)}: [[accept]] {fault}")
        return tuple(Acceptance(**entry) for entry in entries)


def _fault_in_acceptance(entry: Mapping[str, object]) -> str | None:
    if strays := [key for key in entry if key not in _ACCEPT_KEYS]:
        return (
            f'takes skill, digest and reason, and not "{strays[0]}". '
            "Settings must stand above the first [[accept]]."
        )
    for key in _ACCEPT_KEYS:
        if not isinstance(value := entry.get(key), str) or not value.strip():
            advice = (
                "Say why the risk is acceptable." if key == "reason" else "Copy the entry from the report."
            )
            return f"needs its {key}, in quotes. {advice}"
    if not re.fullmatch("[0-9a-f]{32}", str(entry["digest"])):
        return "has a digest that is not 32 hexadecimal digits. Copy the entry from the report."
    return None


def find_config(known_keys: Collection[str]) -> Config:
    """The nearest file in this folder or above it, looking no further than the repository's root."""
    here = Path.cwd()
    for depth, folder in enumerate([here, *here.parents]):
        if (folder / NAME).is_file():
            return _read(Path(*[".."] * depth, NAME), known_keys)
        if (folder / ".git").exists():
            break
    return Config()


def _read(path: Path, known_keys: Collection[str]) -> Config:
    config = Config.read(path, CONFIG_FORMAT, known_keys)
    if "accept" in config.values:
        # A setting added below an [[accept]] lands inside it, and every command would silently miss it.
        config.acceptances()
    return config
