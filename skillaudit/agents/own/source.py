"""Find the files that a user's agent is made of, without running any of them."""

import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata, util
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.core.sources import module_file, project_files

_SPEC = re.compile(r"(?:(?P<file>.+\.py)|(?P<module>[A-Za-z_]\w*(?:\.\w+)*)):(?P<name>[A-Za-z_]\w*)")
_FRAMEWORKS = ("langchain", "langchain-core", "langgraph")


@dataclass(frozen=True)
class Source:
    """Where `module:name` or `file.py:name` leads."""

    root: Path
    """The folder from which the module is imported."""
    file: Path
    module: str | None
    name: str

    @staticmethod
    def of(spec: str) -> "Source":
        found = _SPEC.fullmatch(spec)
        if not found:
            raise InputError(f"--agent {spec}: write it as MODULE:FUNCTION or FILE.py:FUNCTION.")
        if found["file"]:
            file = Path(found["file"]).expanduser().resolve()
            if not file.is_file():
                raise InputError(f"--agent {spec}: there is no file {found['file']}. Check the path.")
            return Source(file.parent, file, None, found["name"])
        for root in _roots(found["module"]):
            if defined := module_file(root, found["module"].split(".")):
                return Source(root, defined, found["module"], found["name"])
        raise InputError(
            f'--agent {spec}: there is no module "{found["module"]}" in this folder or among the installed '
            "packages. Run the command in the agent's folder, or name its file."
        )

    def files(self) -> list[Path]:
        """The module, those of its project that it imports at any depth, and the text files they name."""
        return project_files(self.file, self.root)

    def fingerprint(self) -> str:
        contents = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in self.files())
        return digest(self.file.name, self.name, contents, list(_versions()))


def _roots(module: str) -> Iterator[Path]:
    yield Path.cwd()
    yield from (Path(entry).resolve() for entry in sys.path if entry)
    # An editable install may be found by a hook instead of a path.
    with suppress(ValueError):
        if (top := util.find_spec(module.partition(".")[0])) and top.origin:
            yield Path(top.origin).parents[1 if top.submodule_search_locations else 0]


def _versions() -> Iterator[tuple[str, str]]:
    for package in _FRAMEWORKS:
        with suppress(metadata.PackageNotFoundError):
            yield package, metadata.version(package)
