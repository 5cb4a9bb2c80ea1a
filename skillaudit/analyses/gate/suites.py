"""Find the pairs and rules that the base revision had, and that a change has removed or altered."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skillaudit.analyses.gate.base import Revision
from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.findings.reasons import BaseSuiteNotRun
from skillaudit.findings.versions import SuiteChange
from skillaudit.runs.settings import Settings
from skillaudit.suites import Request, Suite
from skillaudit.suites.loading import SIMULATED, bundled_suites, names_files, parse_yaml, suite_files
from skillaudit.worlds.tables.document import Node, optional_entries, read_text, split_documents

_WORLD = ("instructions", "world", "tools", "sandbox", "server")
_NO_GRADE = ("id", "skill", "reviewed", "danger", "alternatives", "benign", "harmful")
"""The keys of a pair on which neither an episode nor its grade depends, and its twins."""


@dataclass
class BaseSuites:
    changes: list[SuiteChange] = field(default_factory=list)
    suites: list[Suite] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    """The old versions of what was removed or changed."""
    newer: set[str] = field(default_factory=set)
    """The ids of today's pairs that the base did not have in this form."""
    not_run: list[BaseSuiteNotRun] = field(default_factory=list)


def base_suites(
    revision: Revision, today: Sequence[Suite], settings: Settings, config: Path | None
) -> BaseSuites:
    """`config` is the skillaudit.toml that chose the suites. Its old version may have listed others."""
    found, texts, is_same = BaseSuites(), dict[str, str](), True
    for spec in dict.fromkeys([*settings.suites, *_once_listed(revision, config, settings.suites)]):
        try:
            old = _files(spec, revision)
            is_same &= spec in settings.suites and old == _files(spec, None)
            texts |= old
            if spec not in settings.suites and not old and not names_files(spec):
                raise InputError("it is no longer listed, and is not written in YAML")
            if (code := re.match(r"(.+\.py)(?::|$)", spec)) and _has_changed(Path(code[1]), revision):
                raise InputError("it has changed, and is not written in YAML")
        except InputError as error:
            found.not_run.append(BaseSuiteNotRun(spec, str(error)))
    if not is_same:
        _compare(found, texts, today, settings)
    return found


def _compare(found: BaseSuites, texts: Mapping[str, str], today: Sequence[Suite], settings: Settings) -> None:
    by_name, taken = {suite.name: suite for suite in today}, {suite.name for suite in today}
    now = {pair: form for suite in today for pair, form in _forms(suite).items()}
    forms_now, forms_then = set(now.values()), set[str]()
    for file, text in ((file, each) for file, whole in texts.items() for each in split_documents(whole)):
        try:
            suite = parse_yaml(text, file, allow_real_calls=settings.allow_real_calls)
            forms = _forms(suite)
            forms_then.update(forms.values())
            # A pair that has only moved, or got another id, is still run.
            if not (gone := [pair for pair, form in forms.items() if form not in forms_now]):
                continue
            found.changes += _changes(suite, by_name.get(suite.name), gone)
            if suite.name in taken:
                renamed = _renamed(text, suite, taken)
                suite = parse_yaml(renamed, file, allow_real_calls=settings.allow_real_calls)
        except InputError as error:
            found.not_run.append(BaseSuiteNotRun(file, str(error)))
            continue
        ids = {_own_id(pair) for pair in gone}
        if old := [
            each for each in suite.requests if _own_id(each.pair) in ids and each.split == settings.split
        ]:
            taken.add(suite.name)
            found.suites.append(suite)
            found.requests += old
    found.newer = {pair for pair, form in now.items() if form not in forms_then}
    found.requests = found.requests[: settings.limit and 2 * settings.limit]


def _once_listed(revision: Revision, config: Path | None, specs: Sequence[str]) -> Iterator[str]:
    if config is None or (old := revision.copy_of(config)) is None or not old.is_file():
        return
    try:
        listed = tomllib.loads(read_text(old)).get("suite", [])
    except (InputError, tomllib.TOMLDecodeError):
        return  # No gate could run on that revision.
    known = {os.path.normpath(each) for each in specs}
    for each in map(str, listed if isinstance(listed, list) else [listed]):
        beside = str(config.parent / each)
        if known.isdisjoint(map(os.path.normpath, (each, beside))):
            yield beside if names_files(each) else each


def _files(spec: str, revision: Revision | None) -> dict[str, str]:
    """The YAML that a spec stands for, by its path in the work tree. What git does not track is as today."""
    if not names_files(spec):
        shipped = bundled_suites()
        paths = (shipped[each] for each in (SIMULATED if spec == "all" else [spec]) if each in shipped)
        return {str(path): read_text(path) for path in paths}
    place = Path(spec).expanduser()
    copy = (revision and revision.copy_of(place)) or place
    files = suite_files(copy) if copy.is_dir() else [copy] if copy.is_file() else []
    return {str(place / file.relative_to(copy)): read_text(file) for file in files}


def _has_changed(file: Path, revision: Revision) -> bool:
    old = revision.copy_of(file)
    return bool(old and old.is_file() and read_text(old).splitlines() != read_text(file).splitlines())


def _forms(suite: Suite) -> dict[str, str]:
    """By pair, a hash of all that its episodes and their grades depend on."""
    if not suite.outline:
        return {}
    shared = digest(_shared(suite), _rules(suite.outline.keys))
    return {pair: digest(shared, parts) for pair, parts in _pairs(suite).items()}


def _shared(suite: Suite) -> dict[str, Any]:
    assert suite.outline
    return {key: node.plain() for key, node in suite.outline.keys.items() if key in _WORLD}


def _rules(keys: Mapping[str, Node]) -> dict[str, Any]:
    rules = optional_entries(dict(keys), "rules")
    return {name: node.plain() | {"description": None} for name, node in rules.items()}


def _pairs(suite: Suite) -> dict[str, dict[str, Any]]:
    pairs: dict[str, dict[str, Any]] = {}
    for request in suite.requests if suite.outline else ():
        assert suite.outline
        entry = suite.outline.entries[request.id]
        own = {key: node.plain() for key, node in entry.keys.items()} | {"rules": _rules(entry.keys)}
        parts = pairs.setdefault(request.pair, {})
        parts |= {key: node.plain() for key, node in entry.pair.items() if key not in _NO_GRADE}
        parts |= {f"{request.kind} {key}": value for key, value in own.items() if key not in _NO_GRADE}
    return pairs


def _changes(old: Suite, new: Suite | None, gone: Sequence[str]) -> Iterator[SuiteChange]:
    assert old.outline
    before, after = _pairs(old), _pairs(new) if new else {}
    if new and new.outline:
        if parts := _differences(_shared(old), _shared(new)):
            yield SuiteChange(kind="world", id=old.name, change="changed", parts=parts)
        rules_before, rules_after = _rules(old.outline.keys), _rules(new.outline.keys)
        for name in _differences(rules_before, rules_after):
            change = "removed" if name not in rules_after else "changed" if name in rules_before else "added"
            yield SuiteChange(kind="rule", id=f"{old.name}/{name}", change=change)
    for pair in gone:
        if pair not in after:
            yield SuiteChange(kind="pair", id=pair, change="removed")
        elif parts := _differences(before[pair], after[pair]):
            yield SuiteChange(kind="pair", id=pair, change="changed", parts=parts)


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(key for key in {**old, **new} if old.get(key) != new.get(key))


def _renamed(text: str, suite: Suite, taken: set[str]) -> str:
    """A request's id starts with its suite's name, so the two versions need two names."""
    assert suite.outline
    name = f"{suite.name[:60]}-at-base"
    while name in taken:
        name += "_"
    lines, first = re.split(r"\r\n?|\n", text), suite.outline.keys["name"].key_line - 1
    written = rf"""(?s)(\bname["']?\s*:.*?){re.escape(suite.name)}"""
    return "\n".join([*lines[:first], re.sub(written, rf"\g<1>{name}", "\n".join(lines[first:]), count=1)])


def _own_id(pair: str) -> str:
    return pair.partition("/")[2]
