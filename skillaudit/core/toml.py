"""Read a TOML file of settings, and find the line that sets each."""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Self

from skillaudit.core.decoding import decode_settings
from skillaudit.core.errors import InputError, require_format, suggest

_MOST_BYTES = 1_000_000
_MAY_BE_PATHS = ("library", "suite", "embedder", "base")


@dataclass(frozen=True)
class SettingsFile:
    path: Path | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    """By key, with `_` where the file has `-`."""
    text: str = ""

    @classmethod
    def read(cls, path: Path, supported_format: int, known_keys: Collection[str]) -> Self:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path}: the file is over the limit of 1 MB. Is it the right file?")
        text = decode_settings(path.read_bytes(), path)
        try:
            table = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(
                f'{path}: not valid TOML: {error}. A line looks like: model = "openai:NAME"'
            ) from None
        require_format(table.pop("format", supported_format), supported_format, path)
        return cls(path, cls(path, text=text).checked(table, known_keys), text)

    def checked(self, table: Mapping[str, Any], known_keys: Collection[str]) -> dict[str, Any]:
        """One of the file's tables, with `_` in its keys, if it sets only what is known."""
        values = {key.replace("-", "_"): value for key, value in table.items()}
        if len(values) < len(table):
            raise InputError(f"{self.path}: a setting is given twice, once with - and once with _. Keep one.")
        for key in values:
            if key not in known_keys:
                names = (name.replace("_", "-") for name in known_keys)
                raise InputError(f'{self.place(key)}: "{key}" is not a setting. {suggest(key, names)}')
        return values

    def place(self, key: str, occurrence: int = 0) -> str:
        """The file and line that set a key."""
        spelling = re.escape(key).replace("_", "[-_]")
        every = re.finditer(rf"^[ \t\[\"']*{spelling}(?![\w-])", self.text, re.MULTILINE)
        found = next(islice(every, occurrence, None), None)
        return f"{self.path}:{len(self.text[: found.end()].splitlines())}" if found else str(self.path)

    def beside(self, value: str) -> Path:
        """A path in the file is relative to the file."""
        return self.path.parent / Path(value).expanduser() if self.path else Path(value)

    def locate(self, value: str) -> str:
        """The same for what may be a name: one that names nothing beside the file stays as it is."""
        return str(self.beside(value)) if self.beside(value).exists() else value

    def locate_setting(self, key: str, value: str) -> str:
        """The same for the part of a setting that may be a path."""
        if key.endswith("model") and value.startswith("local:") and value != "local:":
            return f"local:{self.locate(value.removeprefix('local:'))}"
        if key == "suite" and value.startswith("safeagentbench:") and value != "safeagentbench:":
            return f"safeagentbench:{self.locate(value.removeprefix('safeagentbench:'))}"
        if key == "agent" and ".py:" in value:
            file, _, name = value.rpartition(":")
            return f"{self.locate(file)}:{name}"
        return self.locate(value) if key in _MAY_BE_PATHS and value not in ("none", "all") else value


def toml_string(text: str) -> str:
    """A TOML string that no terminal, page or CI log needs to escape, so that it can be copied from any."""
    return '"' + re.sub(r"[^\w ./@+-]", lambda found: f"\\U{ord(found[0]):08x}", text) + '"'
