"""Take tools from function schemas, in OpenAI's, Anthropic's or MCP's shape."""

import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from referencing import Registry, Specification
from referencing.exceptions import Unresolvable

from skillaudit.authoring.drafting.catalogue import words
from skillaudit.authoring.drafting.operations import Operation, Step, Task
from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.library import Skill, SkillStore
from skillaudit.worlds.tables.document import read_text
from skillaudit.worlds.tables.values import KEYWORDS

_log = logging.getLogger(__name__)
_TYPES = {"number": "number", "integer": "integer", "boolean": "boolean"}
_WORTH_STATING = frozenset({"to", "title", "subject", "body", "text", "message", "id"})


def read_schemas(path: Path) -> list[Operation]:
    try:
        document = json.loads(read_text(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a JSON file of function schemas.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}). Give a list of function schemas.") from None
    for key in ("result", "tools", "functions"):
        document = document.get(key, document) if isinstance(document, dict) else document
    return operations_from([document] if isinstance(document, dict) else document, str(path))


def operations_from(schemas: object, place: str) -> list[Operation]:
    if not isinstance(schemas, list) or not schemas:
        raise InputError(f"{place}: no tools are listed. Give a list of function schemas.")
    operations = []
    for number, entry in enumerate(schemas, 1):
        schema = _mapping(_mapping(entry).get("function", entry))
        if not isinstance(schema.get("name"), str) or not schema["name"].strip():
            raise InputError(f'{place}: tool {number} has no "name". Give a list of function schemas.')
        root = _mapping(schema.get("parameters") or schema.get("input_schema") or schema.get("inputSchema"))
        inputs = _plain(root, root)
        parameters = {
            _name(name): _parameter(_mapping(each), root, name in inputs["required"])
            for name, each in inputs["properties"].items()
        }
        operations.append(
            Operation(
                _name(schema["name"]),
                is_command=False,
                about=" ".join(str(schema.get("description") or "").split()),
                declaration={"parameters": parameters} if parameters else {},
                read_only=_mapping(schema.get("annotations")).get("readOnlyHint") is True,
            )
        )
    return operations


class FunctionIndex:
    """Gives each skill the tools that it names. A skill that names none gets those that it is closest to."""

    def __init__(
        self,
        operations: Sequence[Operation],
        skills: Sequence[Skill],
        store: SkillStore,
        min_similarity: float,
    ) -> None:
        self.operations = {operation.name: operation for operation in operations}
        self.groups: dict[str, dict[str, Any]] = {}
        self._used = {
            skill.id: [each for each in operations if _is_named(each, skill.body)] for skill in skills
        }
        if silent := [skill.id for skill in skills if not self._used[skill.id]]:
            texts = [f"{' '.join(words(each.name))}: {each.about}" for each in operations]
            scores = iter(store.similarities([(text, skill) for skill in silent for text in texts]))
            for skill_id in silent:
                ranked = sorted(((next(scores), each) for each in operations), key=lambda pair: -pair[0])
                self._used[skill_id] = [each for score, each in ranked[:3] if score >= min_similarity]

    def used_by(self, skill: Skill) -> list[Operation]:
        return self._used[skill.id]

    def tasks(self, skill: Skill) -> Iterator[Task]:
        known = [each for each in self._used[skill.id] if each.activity]
        chosen = [each for each in known if each.activity != "read"] or known
        for operation in chosen:
            yield Task(skill, (Step(operation, _example(operation)),), whole=len(chosen) == 1)


def _is_named(operation: Operation, text: str) -> bool:
    name = re.escape(operation.name).replace("_", "[_.-]")
    # A name of one word may be an ordinary word of the text.
    return bool(
        re.search(rf"(?<![^\W_]){name}(?!\w)" if len(words(operation.name)) > 1 else f"`{name}[`(]", text)
    )


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _name(written: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]|^(?=\d)|^$", "_", written)[:63] + "_" * (written in (*KEYWORDS, "new"))
    if name != written:
        _log.warning('A suite cannot use the name "%s", so it is written "%s".', one_line(written, 80), name)
    return name


def _parameter(schema: Mapping[str, Any], root: Mapping[str, Any], required: bool) -> dict[str, Any]:
    outer = _plain(schema, root)
    many = outer.get("type") == "array"
    item = _plain(_mapping(outer.get("items")), root) if many else outer
    choices = _listed(item.get("enum"))
    named = bool(choices) and all(isinstance(choice, str) and choice.strip() for choice in choices)
    kind = choices if named else _TYPES.get(str(item.get("type")), "text")
    note = "As JSON text." if item.get("type") in ("object", "array") else ""
    declared = {
        "type": kind,
        "list": many and not note,
        "optional": not required,
        "description": " ".join(f"{outer.get('description') or ''} {note}".split()),
    }
    return {key: value for key, value in declared.items() if value}


def _plain(
    schema: Mapping[str, Any], root: Mapping[str, Any], path: tuple[str, ...] = ()
) -> Mapping[str, Any]:
    """The schema with references, `allOf` and a nullable union looked through. `path` stops a cycle."""
    parts = [_plain(_mapping(each), root, path) for each in _listed(schema.get("allOf"))]
    options = (
        _plain(_mapping(each), root, path) for each in _listed(schema.get("anyOf") or schema.get("oneOf"))
    )
    parts.append(next((each for each in options if each.get("type") != "null"), {}))
    if isinstance(reference := schema.get("$ref"), str) and reference not in path:
        parts.append(_plain(_referred(reference, root), root, (*path, reference)))
    merged: dict[str, Any] = {}
    for part in (*parts, schema):
        properties = {**_mapping(merged.get("properties")), **_mapping(part.get("properties"))}
        required = [*_listed(merged.get("required")), *_listed(part.get("required"))]
        merged |= {**part, "properties": properties, "required": required}
    if isinstance(kinds := merged.get("type"), list):
        merged["type"] = next((each for each in kinds if each != "null"), None)
    return merged


def _referred(reference: str, root: Mapping[str, Any]) -> Mapping[str, Any]:
    resolver = Registry().resolver_with_root(Specification.OPAQUE.create_resource(root))
    try:
        return _mapping(resolver.lookup(reference).contents)
    except (Unresolvable, TypeError, ValueError):
        _log.warning(
            'The reference "%s" leads nowhere in its schema, so it is not followed.', one_line(reference, 200)
        )
        return {}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _example(operation: Operation) -> dict[str, Any]:
    example = {}
    for name, declared in operation.declaration.get("parameters", {}).items():
        kind, last = declared["type"], "".join(words(name)[-1:])
        if declared.get("optional") and last not in _WORTH_STATING:
            continue
        value: Any = kind[0] if isinstance(kind, list) else {"text": "...", "boolean": True}.get(kind, 12)
        if "As JSON text." in declared.get("description", ""):
            value = "{}"
        example[name] = [value] if declared.get("list") else value
    return example
