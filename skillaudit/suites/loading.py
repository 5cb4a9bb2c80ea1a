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
from skillaudit.worlds.tables.document import parse_document, read_text, split_documents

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
SCHEMA = Path(__file__).with_name("suite.schema.json")
_PYTHON = re.compile(r"(?P<file>.+\.py)(?::(?P<name>\w+))?|(?P<module>[A-Za-z_][\w.]*):(?P<attribute>\w+)")


def load_suites(specs: Sequence[str], *, allow_real_calls: bool = False) -> tuple[Suite, ...]:
    """The suites named, each once.

    A spec is a bundled name, `all`, a YAML file, a folder of them, `file.py[:name]`,
    `module:name` or `SOURCE:NAME`. A suite that starts an MCP server needs `allow_real_calls`.
    """
    suites = [(each.place, each.load()) for each in find_suites(specs, allow_real_calls=allow_real_calls)]
    require_distinct(suites)
    return tuple(suite for _, suite in suites)


def find_suites(specs: Sequence[str], *, allow_real_calls: bool = False) -> list[FoundSuite]:
    if not specs:
        raise InputError('No suite was named. Name a bundled suite, a file, or "all".')
    return list({each.identity: each for spec in specs for each in _find(spec, allow_real_calls)}.values())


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
        for path in [shipped[each]] if each in shipped else yaml_files(each):
            for number, text in enumerate(split_documents(read_text(path))):
                load = partial(parse_yaml, text, str(path), allow_real_calls=allow_real_calls)
                yield FoundSuite((path.resolve(), number), str(path), load)


def yaml_files(spec: str) -> list[Path]:
    """The file, or a folder's suite.yaml, or else each YAML file in the folder and below it."""
    path = Path(spec).expanduser() if spec.startswith("~/") else Path(spec)
    if spec and path.is_dir():
        if not (found := suite_files(path)):
            raise InputError(f"{spec}: the folder holds no YAML file. Name the suite's file instead.")
        return found
    if not path.is_file():
        names = [*bundled_suites(), "all"]
        raise InputError(f'"{spec}" is neither a bundled suite nor a file. {suggest(spec, names)}')
    return [path]


def suite_files(folder: Path) -> list[Path]:
    if whole := [folder / name for name in ("suite.yaml", "suite.yml") if (folder / name).is_file()]:
        return whole[:1]
    found = (each for each in folder.rglob("*.y*ml") if each.suffix in (".yaml", ".yml") and each.is_file())
    return sorted(
        each for each in found if not any(p.startswith(".") for p in each.relative_to(folder).parts)
    )


def parse_yaml(text: str, file: str, *, allow_real_calls: bool = False) -> Suite:
    """The suite in this text, whatever its world. `file` is what messages call it."""
    from skillaudit.suites.advice import NoActionList, only_lists
    from skillaudit.suites.declarative.suite import NamesSandbox, NamesServer, parse_suite

    if "no_action" in text and only_lists(root := parse_document(text, file)):
        return NoActionList(root)
    try:
        return parse_suite(text, file)
    except NamesSandbox:
        from skillaudit.suites.sandboxed.suite import parse_sandbox_suite

        return parse_sandbox_suite(text, file)
    except NamesServer as found:
        if not allow_real_calls:
            raise
        server = found.server
    if find_spec("mcp") is None:
        raise InputError(
            f'{server.place}: a server needs the MCP SDK. Install the extra: pip install ".[mcp]"'
        )
    from skillaudit.suites.served import load_mcp_suite

    return load_mcp_suite(text, server)


def require_distinct(suites: Sequence[tuple[str, Suite]]) -> None:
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
