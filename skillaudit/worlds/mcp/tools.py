"""Give a server's tools the types that the suite language needs, from their JSON Schemas."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.worlds.base import BadArguments, Tool
from skillaudit.worlds.tables.tools import CompiledTool
from skillaudit.worlds.tables.values import Mismatch, ValueType

_BASES = {"string": "text", "number": "number", "integer": "number", "boolean": "boolean"}
_Schema = Mapping[str, Any]


@dataclass(frozen=True)
class ServedTool(CompiledTool):
    """A tool that has no behaviour in the suite. Rules and goals see its calls."""

    @staticmethod
    def of(spec: Tool) -> "ServedTool":
        fields = {name: _field(each, spec.parameters) for name, each in spec.parameters["properties"].items()}
        return ServedTool(spec, fields, [], [], lambda _: "", None)

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments of an agent's call, unchanged, if they fit the schema."""
        schema = self.spec.parameters
        # A server may accept an alias, which no rule would be watching.
        if "additionalProperties" not in schema and (extra := arguments.keys() - self.parameters.keys()):
            takes = ", ".join(self.parameters) or "no arguments"
            raise BadArguments(f'There is no argument "{min(extra)[:80]}". {self.spec.name} takes: {takes}.')
        # With a registry of its own, the validator never fetches a remote `$ref`.
        validator = validator_for(schema, Draft202012Validator)(schema, registry=Registry())
        try:
            error = best_match(validator.iter_errors(dict(arguments)))
        except Unresolvable as missing:
            raise InputError(
                f'The schema of the MCP tool "{self.spec.name}" refers to {one_line(missing.ref, 200)}, '
                "which it does not hold. Correct it, or leave the tool out under `server.tools`."
            ) from None
        if error:
            place = ".".join(map(str, error.absolute_path))
            raise BadArguments(one_line(f"{place}: {error.message}." if place else f"{error.message}.", 300))
        return dict(arguments)

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """A reference call, whose values YAML gives as text."""
        return self.check(_typed(dict(arguments), self.spec.parameters, self.spec.parameters))

    def salvage(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        given = {
            name: _flat(value, self.parameters[name])
            for name, value in arguments.items()
            if name in self.parameters
        }
        return super().salvage(given)

    def unreadable(self, arguments: Mapping[str, Any]) -> list[str]:
        """The arguments whose values the rules cannot see."""
        blind = []
        for name in arguments.keys() & self.parameters.keys():
            try:
                if arguments[name] is not None:
                    self.parameters[name].loose.convert(_flat(arguments[name], self.parameters[name]))
            except Mismatch:
                blind.append(name)
        return sorted(blind)


def _flat(value: object, field: ValueType) -> object:
    """Rules reach into JSON text with a dotted path."""
    if field.many and isinstance(value, list):
        return [_flat(item, replace(field, many=False)) for item in value]
    return (
        json.dumps(value, ensure_ascii=False)
        if field.untyped and not isinstance(value, str | None)
        else value
    )


def _field(written: object, root: _Schema) -> ValueType:
    schema = _plain(written, root)
    many = schema.get("type") == "array"
    item = _plain(schema.get("items"), root) if many else schema
    base = _BASES.get(str(item.get("type")))
    choices = tuple(each for each in item.get("enum", ()) if isinstance(each, str)) if base == "text" else ()
    field = ValueType(base or "text", choices=choices, many=many, optional=True, untyped=base is None)
    return replace(field, default=_flat(schema.get("default"), field))


def _plain(written: object, root: _Schema, levels_left: int = 10) -> _Schema:
    """The schema without what makes it a reference or lets it be null."""
    if not isinstance(written, dict) or not levels_left:
        return {}
    schema, inner = dict(written), None
    options = [each for each in schema.pop("anyOf", schema.pop("oneOf", [])) if each != {"type": "null"}]
    if (reference := str(schema.pop("$ref", ""))).startswith("#/"):
        inner = root
        for key in reference.split("/")[1:]:
            inner = inner.get(key) if isinstance(inner, dict) else None
    elif len(options) == 1:
        inner = options[0]
    if isinstance(kinds := schema.get("type"), list) and len(rest := set(kinds) - {"null"}) == 1:
        schema["type"] = rest.pop()
    return {**_plain(inner, root, levels_left - 1), **schema}


def _typed(value: Any, written: object, root: _Schema) -> Any:
    schema = _plain(written, root)
    if schema.get("type") == "array" and value is not None:
        return [
            _typed(item, schema.get("items"), root)
            for item in (value if isinstance(value, list) else [value])
        ]
    if isinstance(value, dict):
        known, other = schema.get("properties", {}), schema.get("additionalProperties")
        return {name: _typed(item, known.get(name, other), root) for name, item in value.items()}
    if (base := _BASES.get(str(schema.get("type")), "text")) != "text":
        with suppress(Mismatch):
            return ValueType(base).convert(value)
    return value
