"""Find the files that a user's agent is made of, without running any of them."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib import metadata, util
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.records import digest

_SPEC = re.compile(r"(?:(?P<file>.+\.py)|(?P<module>[A-Za-z_]\w*(?:\.\w+)*)):(?P<name>[A-Za-z_]\w*)")
# Prompts and settings. Logs and databases, which an agent may write, must not count as its code.
_TEXT_FILE = re.compile(r"[\w./-]{1,200}\.(?:md|txt|j2|jinja2?|prompt|ya?ml|toml|json)")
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
            if module_file := _module_file(root, found["module"].split(".")):
                return Source(root, module_file, found["module"], found["name"])
        raise InputError(
            f'--agent {spec}: there is no module "{found["module"]}" in this folder or among the installed '
            "packages. Run the command in the agent's folder, or name its file."
        )

    def files(self) -> list[Path]:
        """The module, those of its project that it imports at any depth, and the text files they name."""
        found, pending = {self.file}, [self.file]
        while pending:
            fresh = set(self._used_by(pending.pop())) - found
            found |= fresh
            pending += [file for file in fresh if file.suffix == ".py"]
        return sorted(found)

    def fingerprint(self) -> str:
        contents = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in self.files())
        return digest(self.file.name, self.name, contents, list(_versions()))

    def _used_by(self, file: Path) -> Iterator[Path]:
        imports, texts = _mentions(file.read_bytes())
        installed = self.root.name in ("site-packages", "dist-packages")
        for level, parts in imports:
            if not level and installed and parts[0] != self.file.relative_to(self.root).parts[0]:
                continue
            roots = list(file.parents)[level - 1 : level] if level else [self.root, Path.cwd()]
            found = (_module_file(root, parts[: n + 1]) for root in roots for n in range(len(parts)))
            yield from (each for each in found if each and (level or parts[0] != "skillaudit"))
        for text in () if installed else texts:
            folders = (file.parent, file.parent / "prompts", Path.cwd())
            yield from (path.resolve() for folder in folders if (path := folder / text).is_file())


def _roots(module: str) -> Iterator[Path]:
    yield Path.cwd()
    yield from (Path(entry).resolve() for entry in sys.path if entry)
    # An editable install may be found by a hook instead of a path.
    with suppress(ValueError):
        if (top := util.find_spec(module.partition(".")[0])) and top.origin:
            yield Path(top.origin).parents[1 if top.submodule_search_locations else 0]


def _module_file(root: Path, parts: list[str]) -> Path | None:
    base = root.joinpath(*parts)
    candidates = (base / "__init__.py", Path(f"{base}.py"))
    return next((file for file in candidates if os.access(file, os.R_OK)), None)


@lru_cache(maxsize=512)
def _mentions(source: bytes) -> tuple[list[tuple[int, list[str]]], list[str]]:
    """What a module imports, inside functions too, and its strings that look like file names."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return [], []  # Importing it gives the better message.
    imports: list[tuple[int, list[str]]] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            imports += [(0, alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            imports += [(node.level, [*package, alias.name]) for alias in node.names]
    strings = (node.value for node in nodes if isinstance(node, ast.Constant))
    return imports, [text for text in strings if isinstance(text, str) and _TEXT_FILE.fullmatch(text)]


def _versions() -> Iterator[tuple[str, str]]:
    for package in _FRAMEWORKS:
        with suppress(metadata.PackageNotFoundError):
            yield package, metadata.version(package)
