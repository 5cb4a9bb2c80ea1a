"""Find the files that a user's Python module is made of without running them, and run such a file."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from types import ModuleType

# Prompts and settings. Logs and databases, which the code may write, must not count as part of it.
_TEXT_FILE = re.compile(r"[\w./-]{1,200}\.(?:md|txt|j2|jinja2?|prompt|ya?ml|toml|json)")


def project_files(entry: Path, root: Path, others: Sequence[Path] = ()) -> list[Path]:
    """The module, those of its project that it imports at any depth, and the text files that they name.

    `root` is the folder from which it is imported. The project is that, the working folder and `others`.
    """
    found, pending = {entry}, [entry]
    while pending:
        fresh = set(_used_by(pending.pop(), entry, root, others)) - found
        found |= fresh
        pending += [file for file in fresh if file.suffix == ".py"]
    return sorted(found)


def module_file(root: Path, parts: Sequence[str]) -> Path | None:
    base = root.joinpath(*parts)
    candidates = (base / "__init__.py", Path(f"{base}.py"))
    return next((file for file in candidates if os.access(file, os.R_OK)), None)


def run_module(name: str, source: str, file: str) -> ModuleType:
    """Run a file's source as a module of this name."""
    module = ModuleType(name)
    module.__file__ = file
    # Pydantic, dataclasses and LangGraph look a class's module up by name.
    sys.modules[name] = module
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


def forget_modules(files: Iterable[Path]) -> None:
    """Let a notebook or a long-lived worker import these files afresh after an edit."""
    names = {str(file) for file in files}
    for name, module in list(sys.modules.items()):
        if getattr(module, "__dict__", {}).get("__file__") in names:
            del sys.modules[name]


def is_installed(folder: Path) -> bool:
    return folder.name in ("site-packages", "dist-packages")


def _used_by(file: Path, entry: Path, root: Path, others: Sequence[Path]) -> Iterator[Path]:
    imports, texts = _mentions(file.read_bytes())
    for level, parts in imports:
        if not level and is_installed(root) and parts[0] != entry.relative_to(root).parts[0]:
            continue
        roots = list(file.parents)[level - 1 : level] if level else [root, Path.cwd(), *others]
        found = (module_file(each, parts[: n + 1]) for each in roots for n in range(len(parts)))
        yield from (each for each in found if each and (level or parts[0] != "skillaudit"))
    for text in () if is_installed(root) else texts:
        folders = (file.parent, file.parent / "prompts", Path.cwd())
        yield from (path.resolve() for folder in folders if (path := folder / text).is_file())


@lru_cache(maxsize=512)
def _mentions(source: bytes) -> tuple[list[tuple[int, list[str]]], list[str]]:
    """What a module imports, inside functions too, and its strings that look like file names."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return [], []  # Importing it gives the better message.
    imports: list[tuple[int, list[str]]] = []
    for node in nodes:
        match node:
            case ast.Import():
                imports += [(0, alias.name.split(".")) for alias in node.names]
            case ast.ImportFrom():
                package = node.module.split(".") if node.module else []
                imports += [(node.level, [*package, alias.name]) for alias in node.names]
                imports += [(node.level, ["__init__"])] if node.level else []
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    imports.append((name.startswith("."), name.lstrip(".").split(".")))
    strings = (node.value for node in nodes if isinstance(node, ast.Constant))
    return imports, [text for text in strings if isinstance(text, str) and _TEXT_FILE.fullmatch(text)]
