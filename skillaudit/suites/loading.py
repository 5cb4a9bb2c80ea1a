"""Turn what the user names as a suite into suites."""

import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from skillaudit.core.errors import InputError, suggest
from skillaudit.core.files import bundled
from skillaudit.suites.base import Suite

_AGENTDOJO = "agentdojo:"
_PYTHON = re.compile(r"(?P<file>.+\.py)(?::(?P<name>\w+))?|(?P<module>[A-Za-z_][\w.]*):(?P<attribute>\w+)")


def load_suites(specs: Sequence[str], *, allow_real_calls: bool = False) -> tuple[Suite, ...]:
    """The suites named, each once.

    A spec is a bundled name, `all`, a YAML file, a folder that holds `suite.yaml`, `file.py[:name]`,
    `module:name` or `agentdojo:NAME`. A suite that starts an MCP server needs `allow_real_calls`.
    """
    if not specs:
        raise InputError('No suite was named. Name a bundled suite, a file, or "all".')
    sources = dict(source for spec in specs for source in _sources(spec))
    suites = [(spec, _load(spec, allow_real_calls)) for spec in sources.values()]
    _require_distinct(suites)
    return tuple(suite for _, suite in suites)


def bundled_suites() -> dict[str, Path]:
    """The file of each suite that ships with skillaudit, by name."""
    return {path.parent.name: path for path in sorted(bundled("benchmarks").glob("*/suite.yaml"))}


def _sources(spec: str) -> Iterator[tuple[object, Path | str]]:
    """Each YAML file or Python spec that is meant, under a key that is the same however it was spelled."""
    shipped = bundled_suites()
    if spec == "all" and not shipped:
        raise InputError(f"{bundled('benchmarks')}: the bundled suites are missing. Reinstall skillaudit.")
    if spec == "all":
        yield from ((path.resolve(), path) for path in shipped.values())
    elif spec.startswith(_AGENTDOJO):
        from skillaudit.suites.agentdojo import suite_names

        for name in suite_names(spec.removeprefix(_AGENTDOJO)):
            yield _AGENTDOJO + name, _AGENTDOJO + name
    elif python := _PYTHON.fullmatch(spec):
        file = python["file"] and Path(python["file"]).expanduser().resolve()
        yield ((file, python["name"] or "suite") if file else spec), spec
    else:
        path = shipped.get(spec) or _yaml_file(spec, [*shipped, "all"])
        yield path.resolve(), path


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


def _load(source: Path | str, allow_real_calls: bool) -> Suite:
    if isinstance(source, Path):
        return _load_yaml(source, allow_real_calls)
    if source.startswith(_AGENTDOJO):
        from skillaudit.suites.agentdojo import load_agentdojo

        return load_agentdojo(source.removeprefix(_AGENTDOJO))
    from skillaudit.suites.imported import import_suite

    return import_suite(source)


def _load_yaml(path: Path, allow_real_calls: bool) -> Suite:
    from skillaudit.suites.declarative.suite import NamesServer, read_suite

    try:
        return read_suite(path)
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


def _require_distinct(suites: Sequence[tuple[Path | str, Suite]]) -> None:
    names: dict[str, Path | str] = {}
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
