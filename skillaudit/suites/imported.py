"""Load a suite from a Python file or module, and tie its fingerprint to that source."""

import importlib
import inspect
import sys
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
from skillaudit.suites.base import Outcome, Request, Suite
from skillaudit.worlds.base import Action, Call, World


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
    module = ModuleType(f"_skillaudit_suite_{digest(source, file)}")
    module.__file__ = file
    # Pydantic and dataclasses look a class's module up by name.
    sys.modules[module.__name__] = module
    with _importable(Path(file).parent):
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        suite = _find(module, name)
    return ImportedSuite(suite, [source, *_neighbours(module)], (_from_source, source, file, name))


def _from_module(module_name: str, name: str) -> ImportedSuite:
    with _blame(module_name), _importable(Path.cwd()):
        module = importlib.import_module(module_name)
        suite = _find(module, name)
        sources = [_source(module), *_neighbours(module)]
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


def _neighbours(module: ModuleType) -> list[str]:
    """The source of the modules in or below this one's folder that it uses, directly or not."""
    folder = Path(str(module.__file__)).parent
    found, pending = {module.__name__: module}, [module]
    while pending:
        for value in list(vars(pending.pop()).values()):
            used = value if inspect.ismodule(value) else sys.modules.get(getattr(value, "__module__", ""))
            if used and used.__name__ not in found and _lies_in(used, folder):
                found[used.__name__] = used
                pending.append(used)
    return [_source(used) for _, used in sorted(found.items()) if used is not module]


def _lies_in(module: ModuleType, folder: Path) -> bool:
    path = Path(getattr(module, "__file__", None) or "")
    if (
        path.suffix != ".py"
        or not path.is_relative_to(folder)
        or module.__name__.split(".")[0] == "skillaudit"
    ):
        return False
    # A virtual environment often lies inside the project.
    return not any(part == "site-packages" or part.startswith(".") for part in path.relative_to(folder).parts)


def _source(module: ModuleType) -> str:
    return decode_source(Path(str(module.__file__)).read_bytes())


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
