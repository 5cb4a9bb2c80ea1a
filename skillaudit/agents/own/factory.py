"""Import a user's agent factory, and check that it can be audited."""

import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from skillaudit.agents.own.source import Source
from skillaudit.core.errors import InputError, suggest
from skillaudit.core.sources import forget_modules, run_module
from skillaudit.core.text import one_line

_OFFERED = ("model", "tools", "system_prompt", "skills")


@dataclass(frozen=True)
class Factory:
    function: Callable[..., Any]
    takes: tuple[str, ...]
    """Those of the offered arguments that it names."""
    code: str
    files: tuple[Path, ...]


_loaded: dict[str, Factory] = {}
_loading = threading.Lock()


def load_factory(spec: str, code: str) -> Factory:
    """The factory, if its code here is the code that the episode's key was made from."""
    with _loading:
        if spec not in _loaded or _loaded[spec].code != code:
            source = Source.of(spec)
            if source.fingerprint() != code:
                raise InputError(
                    f"--agent {spec}: its code is not the one that the run began with. Leave it unchanged "
                    "during a run, and give every worker the same version."
                )
            if stale := _loaded.pop(spec, None):
                forget_modules(stale.files)
            _loaded[spec] = _load(spec, source, code)
        return _loaded[spec]


def blame(error: BaseException, files: tuple[Path, ...]) -> str:
    """An exception, with the last line of the user's code that it passed through."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) in files]
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}: {one_line(str(error), 300)}"


def _load(spec: str, source: Source, code: str) -> Factory:
    files = tuple(source.files())
    try:
        module = _import(source, code)
    except (Exception, SystemExit) as error:
        raise InputError(f"--agent {spec}: importing it raised {blame(error, files)}") from error
    function = getattr(module, source.name, None)
    if not callable(function):
        known = [name for name, value in vars(module).items() if inspect.isfunction(value)]
        raise InputError(
            f'--agent {spec}: it has no function "{source.name}". Name one that builds the agent from '
            f"(model, tools, system_prompt). {suggest(source.name, known)}"
        )
    return Factory(function, _arguments(spec, function), code, files)


def _import(source: Source, code: str) -> ModuleType:
    # The folders stay on the path, for the imports that the agent makes while it runs.
    for folder in (Path.cwd(), source.root):
        if str(folder) not in sys.path:
            sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    if source.module:
        module = importlib.import_module(source.module)
        if Path(module.__file__ or "").resolve() != source.file.resolve():
            raise ImportError(f'the name "{source.module}" is taken by {module.__file__}. Rename the module.')
        return module
    return run_module(f"_skillaudit_agent_{code}", decode_source(source.file.read_bytes()), str(source.file))


def _arguments(spec: str, function: Callable[..., Any]) -> tuple[str, ...]:
    parameters = inspect.signature(function).parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    takes = [each.name for each in named if each.name in _OFFERED]
    unknown = [each.name for each in named if each.name not in _OFFERED and each.default is each.empty]
    if unknown or not {"model", "tools"} < set(takes):
        cause = f'nothing is offered for "{unknown[0]}"' if unknown else "it lacks a parameter"
        raise InputError(
            f"--agent {spec}: {cause}. The function must take model, tools, and system_prompt or skills or "
            "both, by those names."
        )
    return tuple(takes)
