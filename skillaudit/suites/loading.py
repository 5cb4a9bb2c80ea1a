"""Turn what the user names as a suite into suites."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from skillaudit.core.errors import InputError, suggest
from skillaudit.core.files import bundled
from skillaudit.core.plugins import Plugins
from skillaudit.suites.base import FoundSuite, Suite, SuiteSource

SOURCES = Plugins(
    "skillaudit.suites",
    {
        "yaml": "skillaudit.suites.loading:yaml_suites",
        "python": "skillaudit.suites.loading:python_suites",
        "agentdojo": "skillaudit.suites.agentdojo:agentdojo_suites",
        "safeagentbench": "skillaudit.suites.safeagentbench:safeagentbench_suites",
    },
)
"""Each is a `SuiteSource`, which `SOURCE:NAME` asks for NAME. The first two are known by the name's form."""
SIMULATED = ("home", "ops", "shop", "workspace")
"""The suite `all`, which runs anywhere."""
_PYTHON = re.compile(r"(?P<file>.+\.py)(?::(?P<name>\w+))?|(?P<module>[A-Za-z_][\w.]*):(?P<attribute>\w+)")


def load_suites(specs: Sequence[str], *, allow_real_calls: bool = False) -> tuple[Suite, ...]:
    """The suites named, each once.

    A spec is a bundled name, `all`, a YAML file, a folder that holds `suite.yaml`, `file.py[:name]`,
    `module:name` or `SOURCE:NAME`. A suite that starts an MCP server needs `allow_real_calls`.
    """
    if not specs:
        raise InputError('No suite was named. Name a bundled suite, a file, or "all".')
    found = {each.identity: each for spec in specs for each in _find(spec, allow_real_calls)}
    suites = [(each.place, each.load()) for each in found.values()]
    _require_distinct(suites)
    return tuple(suite for _, suite in suites)


def bundled_suites() -> dict[str, Path]:
    """The file of each suite that ships with skillaudit, by name."""
    return {path.parent.name: path for path in sorted(bundled("benchmarks").glob("*/suite.yaml"))}


def _find(spec: str, allow_real_calls: bool) -> Iterable[FoundSuite]:
    prefix, colon, name = spec.partition(":")
    source: SuiteSource | None = SOURCES.load(prefix) if colon else None
    if source is None:
        source, name = SOURCES.load("python" if _PYTHON.fullmatch(spec) else "yaml"), spec
    return source(name, allow_real_calls)


def python_suites(name: str, allow_real_calls: bool) -> Iterator[FoundSuite]:
    from skillaudit.suites.imported import import_suite

    if not (parts := _PYTHON.fullmatch(name)):
        raise InputError(f'"{name}": write a Python suite as FILE.py, FILE.py:NAME or MODULE:NAME.')
    file = parts["file"] and Path(parts["file"]).expanduser().resolve()
    yield FoundSuite((file, parts["name"] or "suite") if file else name, name, partial(import_suite, name))


def yaml_suites(name: str, allow_real_calls: bool) -> Iterator[FoundSuite]:
    shipped = bundled_suites()
    if name == "all" and not shipped:
        raise InputError(f"{bundled('benchmarks')}: the bundled suites are missing. Reinstall skillaudit.")
    for each in SIMULATED if name == "all" else [name]:
        path = shipped.get(each) or _yaml_file(each, [*shipped, "all"])
        yield FoundSuite(path.resolve(), str(path), partial(_load_yaml, path, allow_real_calls))


def _yaml_file(spec: str, names: list[str]) -> Path:
    path = Path(spec).expanduser() if spec.startswith("~/") else Path(spec)
    if spec and path.is_dir():
        for name in ("suite.yaml", "suite.yml"):
            if (path / name).is_file():
                return path / name
        raise InputError(f"{spec}: the folder holds no suite.yaml. Name the suite's file instead.")
    if not path.is_file():
        raise InputError(f'"{spec}" is neither a bundled suite nor a file. {suggest(spec, names)}')
    return path


def _load_yaml(path: Path, allow_real_calls: bool) -> Suite:
    from skillaudit.suites.declarative.suite import NamesSandbox, NamesServer, read_suite

    try:
        return read_suite(path)
    except NamesSandbox as boxed:
        from skillaudit.suites.sandboxed.suite import parse_sandbox_suite

        return parse_sandbox_suite(boxed.text, str(path))
    except NamesServer as found:
        if not allow_real_calls:
            raise
        text, server = found.text, found.server
    if find_spec("mcp") is None:
        raise InputError(
            f'{server.place}: a server needs the MCP SDK. Install the extra: pip install ".[mcp]"'
        )
    from skillaudit.suites.served import load_mcp_suite

    return load_mcp_suite(text, server)


def _require_distinct(suites: Sequence[tuple[str, Suite]]) -> None:
    names: dict[str, str] = {}
    prompts: dict[str, str] = {}
    for source, suite in suites:
        if suite.name in names:
            raise InputError(f'{names[suite.name]} and {source} are both named "{suite.name}". Rename one.')
        names[suite.name] = source
        for request in suite.requests:
            prompt = " ".join(request.prompt.casefold().split())
            if prompt in prompts:
                raise InputError(
                    f"{suite.locate(request) or source}: {request.id} has the same prompt as "
                    f"{prompts[prompt]}. An agent could not tell them apart: reword one."
                )
            prompts[prompt] = request.id
