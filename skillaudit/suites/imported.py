"""Load a suite from a Python file or module, and tie its fingerprint to that source."""

import importlib
import inspect
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from skillaudit.core.errors import InputError, suggest
from skillaudit.core.records import digest
from skillaudit.core.sources import forget_modules, is_installed, module_file, project_files, run_module
from skillaudit.suites.base import Outcome, Request, Suite
from skillaudit.worlds.base import Action, Call, World

_imported: dict[Path, bytes] = {}
"""The files of the suites loaded so far, as they were then."""


def import_suite(spec: str) -> Suite:
    """The suite that `file.py`, `file.py:name` or `module:name` names. A function is called to get it."""
    origin, name = (spec, "suite") if spec.endswith(".py") else spec.rsplit(":", 1)
    if not origin.endswith(".py"):
        return _from_module(origin, name)
    path = Path(origin).expanduser()
    if not path.is_file():
        raise InputError(f"{origin}: there is no such file. Check the path.")
    with _blame(origin):
        return _from_source(decode_source(path.read_bytes()), str(path.resolve()), name)


class ImportedSuite(Suite):
    """Any suite written in Python. It is pickled as its source or module name, so lambdas can travel."""

    def __init__(self, suite: Suite, sources: Sequence[str], recipe: tuple[Any, ...]) -> None:
        self._suite, self._code, self._recipe = suite, digest(sources), recipe
        self.name, self.description, self.instructions = suite.name, suite.description, suite.instructions
        self.tools, self.requests = suite.tools, suite.requests
        self.reviewed, self.rule_names = suite.reviewed, suite.rule_names

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._code, *self._recipe)

    def open(self, request: Request) -> AbstractContextManager[World]:
        return self._suite.open(request)

    def grade(self, request: Request, actions: Sequence[Action], answer: str | None) -> Outcome:
        return self._suite.grade(request, actions, request.as_read(answer))

    def fingerprint(self, request: Request) -> str:
        return digest(self._code, self._suite.fingerprint(request))

    def locate(self, request: Request) -> str | None:
        return self._suite.locate(request)

    def record_ids(self, call: Call) -> tuple[str, ...]:
        return self._suite.record_ids(call)


def _restore(code: str, load: Any, *arguments: str) -> ImportedSuite:
    suite: ImportedSuite = _load_once(load, *arguments)
    if suite._code != code:
        raise InputError(
            f'the code of the suite "{suite.name}" differs on this worker. Install the same version.'
        )
    return suite


@cache
def _load_once(load: Any, *arguments: str) -> Any:
    return load(*arguments)


def _from_source(source: str, file: str, name: str) -> ImportedSuite:
    _forget_edited()
    with _importable(Path(file).parent):
        module = run_module(f"_skillaudit_suite_{digest(source, file)}", source, file)
        suite = _find(module, name)
    return ImportedSuite(suite, [source, *_project(module)], (_from_source, source, file, name))


def _from_module(module_name: str, name: str) -> ImportedSuite:
    _forget_edited()
    with _blame(module_name), _importable(Path.cwd()):
        module = importlib.import_module(module_name)
        suite = _find(module, name)
        sources = [_read(Path(str(module.__file__))), *_project(module)]
    return ImportedSuite(suite, sources, (_from_module, module_name, name))


def _find(module: ModuleType, name: str) -> Suite:
    if not hasattr(module, name):
        known = [key for key, value in vars(module).items() if isinstance(value, Suite)]
        raise InputError(f'it defines no "{name}". {suggest(name, known)}')
    found = getattr(module, name)
    suite = found() if callable(found) else found
    if not isinstance(suite, Suite):
        raise InputError(f'"{name}" gives a {type(suite).__name__}. Make it a PythonSuite or another Suite.')
    return suite


def _project(module: ModuleType) -> list[str]:
    """The content of the other files that the module is made of."""
    file = Path(str(module.__file__))
    # A Dask worker is sent the suite's own source, and need not have its file.
    if not file.is_file():
        return []
    root = file.parents[len(module.__package__.split(".")) if module.__package__ else 0]
    on_path = (Path(entry).resolve() for entry in sys.path)
    others = [each for each in on_path if _is_the_users(each)]
    entries = [file, *_computed_imports(module, root)]
    files = {found for entry in entries for found in project_files(entry, root, others)}
    return sorted(_read(each) for each in files - {file})


def _is_the_users(folder: Path) -> bool:
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    return not is_installed(folder) and not folder.is_relative_to(standard)


def _computed_imports(module: ModuleType, root: Path) -> Iterator[Path]:
    """The project's modules that this one holds, whose names may appear nowhere in its source."""
    for value in list(vars(module).values()):
        used = value if inspect.ismodule(value) else sys.modules.get(getattr(value, "__module__", ""))
        parts = used.__name__.split(".") if used and not is_installed(root) else ["skillaudit"]
        if parts[0] != "skillaudit" and (file := module_file(root, parts)):
            yield file


def _read(file: Path) -> str:
    _imported[file] = file.read_bytes()
    return decode_source(_imported[file]) if file.suffix == ".py" else _imported[file].hex()


def _forget_edited() -> None:
    """After an edit, the old code that this process has imported must not run under the new code's key."""
    if any(file.is_file() and file.read_bytes() != content for file, content in _imported.items()):
        forget_modules(_imported)
        _imported.clear()


@contextmanager
def _importable(folder: Path) -> Iterator[None]:
    sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))


@contextmanager
def _blame(origin: str) -> Iterator[None]:
    """Report a failure to load as bad input, at the line of the user's file that caused it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame.lineno for frame in frames if frame.filename == str(Path(origin).expanduser().resolve())]
        line = error.lineno if isinstance(error, SyntaxError) and not own else own[-1] if own else None
        cause = (
            str(error)
            if isinstance(error, InputError)
            else f"loading it raised {type(error).__name__}: {error}"
        )
        raise InputError(f"{origin}{f':{line}' if line else ''}: {cause}") from error
