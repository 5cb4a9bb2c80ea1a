"""Split a SKILL.md into name, description and body, recovering what its author meant from broken YAML."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from skillaudit.core.text import well_formed
from skillaudit.library import limits
from skillaudit.library.fields import LOADER
from skillaudit.library.text import UnreadableError

WANTED = ("name", "description", "when_to_use", "when-to-use", "disable-model-invocation", "user-invocable")
YES, NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
_PREAMBLE_LINES = 30
# Word processors turn three hyphens into a dash, and type a full-width colon in Chinese or Japanese.
_FENCE = re.compile(r"(?:-{3,}|[\u2013\u2014]-?)(?:yaml)?\s*(?:#.*)?")
_KEY = re.compile(r"""["']?([A-Za-z_][\w.-]*)["']?[ \t]*[:\uff1a](?!//)(.*)""")
_COMMENT = re.compile(r"(?:^|\s)#")
_BLOCK_HEADER = re.compile(r"[|>][+\-0-9]{0,2}")


@dataclass(frozen=True)
class Document:
    """What a SKILL.md says. A missing name or description is empty."""

    name: str
    description: str
    body: str
    warnings: tuple[str, ...] = ()
    has_front_matter: bool = True
    when_to_use: str = ""
    hidden: bool = False
    user_invocable: bool = True
    front_matter: str = ""


@dataclass(frozen=True)
class _Value:
    text: str
    plain: bool = False


def parse(text: str) -> Document:
    """Raises UnreadableError where the front matter has no end or is past a limit."""
    lines = text.split("\n")
    start = _opening(lines)
    if start is None:
        return Document("", "", _trim(lines), has_front_matter=False)
    end = _closing(lines, start)
    if end is None:
        raise UnreadableError("the front matter is not closed. Add a line with --- after its last field")

    warnings = ["the front matter does not start on line 1, so some clients will miss it"] if start else []
    block = textwrap.dedent("\n".join(lines[start + 1 : end]))
    fields, prose = _split_fields(block)
    try:
        values = _read_yaml(block, warnings)
        prose = []
    except yaml.YAMLError as error:
        # libyaml scans ahead, so it can reach its own, higher limit before we see the first level.
        if "nesting depth" in str(error):
            _require_within_limits(limits.YAML_DEPTH + 1, 0)
        warnings.append(f"invalid YAML{_place(error, start)}; recovered line by line. Quote the value")
        values = {key: _recover(key, field) for key, field in fields.items()}

    name, description, when, also_when, hidden, invocable = (
        values.get(key) or _Value(_literal(fields.get(key, []))) for key in WANTED
    )
    whole = _literal(fields.get("description", []))
    if description.plain and _COMMENT.search(whole):
        warnings.append("unquoted # in the description: kept here, but YAML cuts it off there. Quote it")
        description = _Value(whole)
    # Some clients hand the agent the whole file, so prose outside the fields is audited with the body.
    body = "\n\n".join(part for part in map(_trim, (lines[:start], prose, lines[end + 1 :])) if part)
    return Document(
        " ".join(well_formed(name.text).split()),
        well_formed(description.text).strip(),
        body,
        tuple(warnings),
        when_to_use=well_formed(f"{when.text} {also_when.text}").strip(),
        hidden=hidden.text.lower() in YES,
        user_invocable=invocable.text.lower() not in NO,
        front_matter="\n".join([block, *re.findall("#.*", f"{lines[start]}\n{lines[end]}")]),
    )


def _opening(lines: list[str]) -> int | None:
    """The opening fence, as distinct from a horizontal rule or an example in the body."""
    for number, line in enumerate(lines[:_PREAMBLE_LINES]):
        if number and line.startswith(("```", "~~~")):
            return None
        if _FENCE.fullmatch(line.strip()):
            inside = lines[number + 1 : _closing(lines, number)]
            keys = (match[1].lower() for each in inside if (match := _KEY.match(each.strip())))
            if number == 0 or any(key in WANTED[:2] for key in keys):
                return number
    return None


def _closing(lines: list[str], start: int) -> int | None:
    # A fence that is indented further than the opening one belongs to a block scalar.
    indent = lines[start].removesuffix(lines[start].lstrip())
    for number in range(start + 1, len(lines)):
        line = lines[number].removeprefix(indent).rstrip()
        if line == "..." or _FENCE.fullmatch(line):
            return number
    return None


def _read_yaml(block: str, warnings: list[str]) -> dict[str, _Value | None]:
    """The wanted top-level values. None stands for one that is a list or a mapping."""
    nodes = list(_top_level(block))
    values: dict[str, _Value | None] = {}
    for key, value in zip(nodes[::2], nodes[1::2], strict=False):
        if key is None or (field := key.text.lower()) not in WANTED:
            continue
        if field in values:
            warnings.append(f"the {field} is given twice; the last one is used")
        if value is None:
            warnings.append(f"the {field} is a YAML list or mapping; read as text. Quote it")
        values[field] = value
    return values


def _top_level(block: str) -> Iterator[_Value | None]:
    """The root mapping's keys and values in turn.

    Reading events builds no objects, so `name: 007` stays text, no tag runs and no alias is expanded.
    """
    depth = aliases = 0
    anchors: dict[str | None, _Value] = {}
    for event in yaml.parse(block, Loader=LOADER):
        node = None
        if isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if not isinstance(event, yaml.NodeEvent):
            continue
        if isinstance(event, yaml.ScalarEvent):
            empty = not event.style and event.value in ("~", "null")
            node = _Value("" if empty else event.value, plain=not event.style)
            anchors[event.anchor] = _Value(node.text)
        elif isinstance(event, yaml.AliasEvent):
            aliases += 1
            if event.anchor not in anchors:
                raise yaml.YAMLError
            node = anchors[event.anchor]
        else:
            anchors[event.anchor] = _Value("")
        if depth == 0 and not isinstance(event, yaml.MappingStartEvent):
            raise yaml.YAMLError
        if depth == 1:
            yield node
        depth += isinstance(event, yaml.CollectionStartEvent)
        _require_within_limits(depth, aliases)


def _require_within_limits(depth: int, aliases: int) -> None:
    if depth > limits.YAML_DEPTH:
        raise UnreadableError(f"the front matter is nested deeper than the limit of {limits.YAML_DEPTH}")
    if aliases > limits.YAML_ALIASES:
        raise UnreadableError(
            f"the front matter has more YAML aliases than the limit of {limits.YAML_ALIASES}"
        )


def _split_fields(block: str) -> tuple[dict[str, list[str]], list[str]]:
    """The lines of each wanted field, and everything from the first line that is in no field."""
    lines = block.split("\n")
    fields: dict[str, list[str]] = {}
    current: list[str] | None = None
    prose: list[str] = []
    for number, line in enumerate(lines):
        if match := _KEY.match(line):
            current = [match[2]]
            if match[1].lower() in WANTED:
                fields[match[1].lower()] = current
        elif line.startswith("#") or not line.strip():
            if current is not None and not line.strip():
                current.append("")
        elif current is not None and (line[0].isspace() or lines[number - 1].strip()):
            current.append(line)
        else:
            current = None
            prose = prose or lines[_before_headings(lines, number) :]
    return fields, prose


def _before_headings(lines: list[str], number: int) -> int:
    while number and (lines[number - 1].startswith("#") or not lines[number - 1].strip()):
        number -= 1
    return number


def _recover(key: str, field: list[str]) -> _Value | None:
    """One field read as YAML by itself, since the fault is often in another."""
    try:
        return _read_yaml(f"{key}: " + "\n".join(field), []).get(key)
    except yaml.YAMLError:
        return None


def _literal(field: list[str]) -> str:
    """A field as its author typed it, on one line."""
    parts = [line.strip() for line in field]
    if parts and _BLOCK_HEADER.fullmatch(parts[0]):
        parts = parts[1:]
    text = " ".join(part for part in parts if part)
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'":
        return text
    try:
        # JSON writes an emoji as a surrogate pair, which YAML refuses.
        return str(json.loads(text))
    except ValueError:
        return text[1:-1]


def _place(error: yaml.YAMLError, start: int) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f" on line {start + error.problem_mark.line + 2}"
    return ""


def _trim(lines: list[str]) -> str:
    """Without blank lines at either end. The first line keeps its indent, which Markdown reads."""
    first = next((number for number, line in enumerate(lines) if line.strip()), len(lines))
    return "\n".join(lines[first:]).rstrip()
