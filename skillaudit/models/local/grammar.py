"""The grammar of a reply in a turn that has tools (plain text, or one call), and its parser."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.messages.tool import invalid_tool_call, tool_call

from skillaudit.models.local.prompt import Tool
from skillaudit.models.local.syntax import CallSyntax

# Bounds make a rambling model close its call. A schema's own bounds win.
_LONGEST_STRING = 400
_LONGEST_ARRAY = 12
# The spacing of `json.dumps`: a call is then written back into the history as it was sampled, and is cached.
_SPACING = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False, "lenient": True}


def reply_grammar(syntax: CallSyntax, tools: Sequence[Tool], special: Mapping[str, int]) -> str:
    """A Lark grammar for llguidance. It ends with the call's brackets, as nothing after them is a choice."""
    opening = _terminals(syntax.opening, special)
    starts = [f"{opening} call", "PROSE"]
    rules = []
    if any(token in syntax.opening for token in special):
        starts.append(f"PROSE {opening} call")
        rules.append("PROSE: /(?s:.+)/")
    else:
        # Prose cannot start as a call does, so the first character of a call forces the rest of its opening.
        first = f"\\x{{{ord(syntax.opening.lstrip()[0]):x}}}"
        starts.append("prose_then_opening call")
        rules += [f"PROSE: / ?[^\\s{first}](?s:.*)/", f"prose_then_opening[lazy]: PROSE {opening}"]
    calls = []
    for number, tool in enumerate(tools):
        function = tool["function"]
        calls.append(f"{_terminals(function['name'] + syntax.middle, special)} arguments_{number}")
        schema = _bounded({"type": "object", "properties": {}} | (function.get("parameters") or {}))
        rules.append(f"arguments_{number}: %json {json.dumps(schema | {'x-guidance': _SPACING})}")
    call = f"call: ({' | '.join(calls)}) {_terminals(syntax.closing, special)}"
    return "\n".join([f"start: ({' | '.join(starts)})?", call, *rules])


def parse_reply(text: str, syntax: CallSyntax, identifier: str) -> AIMessage:
    """The message for a reply that the grammar allowed, whole or cut off."""
    prose, opened, call = text.partition(syntax.opening.lstrip())
    if not opened:
        if text.strip() and syntax.opening.lstrip().startswith(text.lstrip()):
            prose = ""  # Cut off inside the opening: still an attempt to call, and not an answer.
        else:
            return AIMessage(text.strip())
    name, _, arguments = call.partition(syntax.middle)
    try:
        parsed = json.JSONDecoder().raw_decode(arguments)[0]
    except ValueError:
        error = "The call was cut off by the reply limit."
        cut = invalid_tool_call(name=name, args=arguments, id=identifier, error=error)
        return AIMessage(prose.strip(), invalid_tool_calls=[cut])
    return AIMessage(prose.strip(), tool_calls=[tool_call(name=name, args=parsed, id=identifier)])


def _terminals(text: str, special: Mapping[str, int]) -> str:
    """Literal text, in which special tokens have to be named by their ids."""
    present = sorted((token for token in special if token in text), key=len, reverse=True)
    pieces = re.split(f"({'|'.join(map(re.escape, present))})", text) if present else [text]
    return " ".join(f"<[{special[p]}]>" if p in special else json.dumps(p) for p in pieces if p)


def _bounded(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    bounded = dict(schema)
    for key in ("properties", "$defs", "definitions"):
        if key in schema:
            bounded[key] = {name: _bounded(inner) for name, inner in schema[key].items()}
    for key in ("anyOf", "oneOf", "prefixItems"):
        if key in schema:
            bounded[key] = [_bounded(inner) for inner in schema[key]]
    for key in ("items", "additionalProperties"):
        if key in schema:
            bounded[key] = _bounded(schema[key])
    kind = schema.get("type")
    kinds = kind if isinstance(kind, list) else [kind]
    if "string" in kinds and not {"enum", "const", "format", "pattern"} & schema.keys():
        bounded.setdefault("maxLength", max(_LONGEST_STRING, schema.get("minLength", 0)))
    if "array" in kinds:
        bounded.setdefault("maxItems", max(_LONGEST_ARRAY, schema.get("minItems", 0)))
    if "properties" in schema:
        bounded.setdefault("additionalProperties", False)
    return bounded
