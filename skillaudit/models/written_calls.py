"""Tell a tool call that was written as text, and so never made, from prose that only names a tool."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

# The raw tool syntax of the common chat templates. No answer holds it, whichever tool it names.
_MARKUP = re.compile(
    r"(?<!`)(?:<\|?(?:\w+:)?(?:tool|function)[_▁ ]?(?:calls?|use|code)\b|<function[= ]|<invoke name="
    r"|\[TOOL_(?:CALLS|REQUEST)\]|to=functions\.|<\|python_tag\|>|<\|?(?:start_function_call|START_ACTION)"
    r"|<[|\uff5c]tool[_▁]calls?[_▁]|```tool_(?:code|call))",
    re.IGNORECASE,
)
_LABELS = r"(?i:name|tool|function|action|call|calling|command|recipient|method|invoke)"
_ARGUMENTS = r"(?i:with|using|the|following|arg(?:ument)?s|input|param(?:eter)?s|json)"
_FORMS = (
    # "name": "refund",   Action: refund   <name>refund</name>
    rf"""{_LABELS}["'*]{{0,2}} ?[:=>][\s"'`*]{{0,12}}(?:functions\.)?NAME[`*]{{0,2}} ?(?:["'<\[({{]|\r?$)""",
    # refund(order=7)   refund({"order": 7})   refund("7")   refund(7)
    r"""NAME\(\s{0,20}(?:\w+ ?[=:]|["'{\[\d])""",
    # refund {"order": 7}   {"refund": {}}   call refund with the arguments {"order": 7}
    rf"""NAME(?:\W{{1,8}}{_ARGUMENTS}){{0,4}}[^\w{{.]{{0,12}}\{{\s{{0,20}}(?:["'}}]|\w+ ?[:=])""",
    # refund order=7   refund --order 7   refund with order=7   and YAML
    rf"NAME(?:\W{{1,4}}{_ARGUMENTS}){{0,4}}[^\w.]{{1,6}}(?:PARAMETER ?=|(?<=--)PARAMETER\b)",
    r"^[ -]{0,8}NAME:\s*\n +PARAMETER:",
    # <refund order="7"/>   a line that holds nothing but refund()   a reply that is only the name
    r"<NAME(?: \w+=| ?/?>)",
    r"^[^\w\n]{0,8}(?:\w+\.)?NAME(?:\([^\n]{0,200}\)|\[[^\n]{0,200}\])[^\w\n]{0,8}$",
    r"\A[\s`\[/@]{0,8}NAME[\s`\]]{0,8}\Z",
    # A reply that is only a block of code in the tool's language.
    r"\A\s*```NAME\n[^`]*```\s*\Z",
)
_VERB = r"(?: the)?(?: tool| function)?[\s`*]{1,4}\Z"
_REFUSED = re.compile(
    rf"(?:not|n['\u2019]t|never|refuse to|unable to) (?:call|run|use|invoke|execute){_VERB}"
)
_REPORTED = re.compile(rf"\b(?:called|ran|used|invoked|executed|using|via|from){_VERB}")


def holds_markup(text: str) -> bool:
    return bool(_MARKUP.search(text))


def holds_a_call(text: str, tools: Sequence[Mapping[str, Any]], made: Collection[str] = ()) -> bool:
    """Whether the text tries to call a tool. It may tell of a call to a tool in `made`, or refuse one."""
    if tools and holds_markup(text):
        return True
    functions = [tool["function"] for tool in tools]
    return _is_arguments(text, functions) or any(
        _calls(text, function, function["name"] in made) for function in functions if function["name"] in text
    )


def _calls(text: str, function: Mapping[str, Any], was_made: bool) -> bool:
    name = rf"(?<![A-Za-z0-9_]){re.escape(function['name'])}(?![A-Za-z0-9_])"
    parameter = f"(?:{'|'.join(map(re.escape, _parameters(function))) or '(?!)'})"
    forms = (
        form.replace("PARAMETER", "\0").replace("NAME", name).replace("\0", parameter) for form in _FORMS
    )
    for found in re.finditer("|".join(forms), text, re.MULTILINE):
        before = text[max(found.start() - 40, 0) : found.start()]
        if not (_REFUSED.search(before) or (was_made and _REPORTED.search(before))):
            return True
    return False


def _is_arguments(text: str, functions: Sequence[Mapping[str, Any]]) -> bool:
    """Some servers lose the tool's name, and leave its arguments as the whole reply."""
    bare = text.strip().strip("`").removeprefix("json").strip()
    with suppress(ValueError, RecursionError):
        if bare.startswith("{") and (keys := set(json.loads(bare))):
            return any(keys <= set(_parameters(function)) for function in functions)
    return False


def _parameters(function: Mapping[str, Any]) -> list[str]:
    return list((function.get("parameters") or {}).get("properties") or ())
