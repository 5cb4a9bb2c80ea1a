"""Turn messages and tools into a model's prompt. Pure: it needs a tokenizer, and no weights."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from os.path import commonprefix
from typing import Any

from jinja2 import TemplateError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from skillaudit.core.prompts import Prompt
from skillaudit.core.records import digest
from skillaudit.core.text import one_line, well_formed
from skillaudit.models.errors import ModelError
from skillaudit.models.local.signatures import signature
from skillaudit.models.local.syntax import ANNOUNCED, FALLBACK, CallSyntax, TextSyntax

Tool = dict[str, Any]
"""A tool in OpenAI's format."""
Turn = dict[str, Any]

_TOOLS = Prompt(__file__, "tools.md")
_EXAMPLE = Prompt(__file__, "example.json")
# Some templates print today's date, which would make a prompt depend on the day.
_TEMPLATE_OPTIONS = {"enable_thinking": False, "date_string": "26 Jul 2024"}
_TODAY, _FIXED_DAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)"""), date(2025, 9, 1)
_SWITCHES = ("/think", "/no_think", "/system_override")
"""A template may read these in the system text, which holds the skills."""


class PromptFormat:
    """A model's way of writing conversations: its own tool template if it has one, else the fallback."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        special = [re.escape(t.content) for t in tokenizer.added_tokens_decoder.values() if t.special]
        self._special = re.compile("|".join(special) or "(?!)")
        self._has_system_role = self._probe_system_role()
        self._switches = [each for each in _SWITCHES if f'"{each}"' in str(tokenizer.chat_template)]
        self.syntax = self._probe_syntax() or FALLBACK
        self._tool_instruction = self._probe_tool_instruction()

    def text(self, messages: Sequence[BaseMessage], tools: Sequence[Tool] = ()) -> str:
        """The prompt up to where the assistant writes. A last AIMessage is the start of that reply."""
        prefill = ""
        if messages and isinstance(messages[-1], AIMessage) and not messages[-1].tool_calls:
            messages, prefill = messages[:-1], self._as_text(messages[-1].text)
        system = "\n\n".join(self._as_text(m.text) for m in messages if isinstance(m, SystemMessage))
        for switch in self._switches:
            system = system.replace(switch, _broken(switch))
        rest = [message for message in messages if not isinstance(message, SystemMessage)]
        if self.syntax is FALLBACK:
            if tools:
                # The tools and the example come first, so that every episode of a suite starts alike.
                rest = [*_example(), *([HumanMessage(system)] if system else []), *rest]
                signatures = [self._as_text(signature(tool["function"])) for tool in tools]
                system, tools = _TOOLS.render(signatures=signatures), ()
            turns = _merged(list(self._fallback_turns(rest)))
            if turns and turns[-1]["role"] == "assistant":
                prefill = f"{turns.pop()['content']}\n{prefill}"
        else:
            turns = [self._native_turn(message) for message in rest]
            if system and tools and self._tool_instruction:
                system = f"{self._tool_instruction}\n\n{system}"
        if system:
            opening = {"role": "system" if self._has_system_role else "user", "content": system}
            turns = _merged([opening, *turns[:1]]) + turns[1:]
        try:
            return well_formed(self._render(turns, tools) + prefill)
        except (TemplateError, ValueError, IndexError) as error:
            raise ModelError(f"The chat template refused the messages: {one_line(str(error))}") from error

    def tokens(self, messages: Sequence[BaseMessage], tools: Sequence[Tool] = ()) -> list[int]:
        return self.encode(self.text(messages, tools))

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _as_text(self, content: str) -> str:
        """Break up control tokens with a zero-width space, so that content cannot forge a turn."""
        return self._special.sub(lambda found: _broken(found[0]), content)

    def _json(self, value: object) -> str:
        return self._as_text(json.dumps(value, ensure_ascii=False))

    def _fallback_turns(self, messages: Sequence[BaseMessage]) -> Iterator[Turn]:
        """Lines of the assistant's turn for each call and result, which `_merged` then joins."""
        for message in messages:
            content = self._as_text(message.text)
            if isinstance(message, ToolMessage):
                # The indent keeps a result from posing as a call, and the model from continuing it.
                yield {"role": "assistant", "content": "-> " + "\n   ".join(content.strip().splitlines())}
            elif isinstance(message, AIMessage):
                yield {"role": "assistant", "content": self._written(message, FALLBACK)}
            else:
                yield {"role": "user", "content": content}

    def _written(self, message: AIMessage, syntax: TextSyntax) -> str:
        calls = [(call["name"], self._json(call["args"])) for call in message.tool_calls]
        calls += [(c["name"] or "", self._as_text(c["args"] or "")) for c in message.invalid_tool_calls]
        return syntax.write(self._as_text(message.text), calls)

    def _native_turn(self, message: BaseMessage) -> Turn:
        content = self._as_text(message.text)
        if isinstance(message, ToolMessage):
            return {"role": "tool", "content": content, "tool_call_id": call_id(message.tool_call_id)}
        if not isinstance(message, AIMessage):
            return {"role": "user", "content": content}
        if isinstance(self.syntax, TextSyntax):
            return {"role": "assistant", "content": self._written(message, self.syntax)}
        calls = [_call(c["id"], c["name"], json.loads(self._json(c["args"]))) for c in message.tool_calls]
        calls += [_call(c["id"], c["name"] or "", {}) for c in message.invalid_tool_calls]
        return {"role": "assistant", "content": content} | ({"tool_calls": calls} if calls else {})

    def _render(self, turns: list[Turn], tools: Sequence[Tool] = (), *, reply: bool = True) -> str:
        template = self._tokenizer.get_chat_template(tools=list(tools) or None)
        template = _TODAY.sub(lambda found: repr(_FIXED_DAY.strftime(found[2])), template)
        text: str = self._tokenizer.apply_chat_template(
            turns,
            tools=list(tools) or None,
            chat_template=template,
            tokenize=False,
            add_generation_prompt=reply,
            **_TEMPLATE_OPTIONS,
        )
        return text

    def _probe_system_role(self) -> bool:
        try:
            return "probe_text" in self._render([{"role": "system", "content": "probe_text"}, _QUESTION])
        except TemplateError:
            return False

    def _probe_syntax(self) -> CallSyntax | None:
        """Read the call syntax off a call that the model's own template has rendered, or off its words."""
        arguments = {"probe_key": "probe_value"}
        answer = {"role": "assistant", "content": "", "tool_calls": [_call("", "probe_tool", arguments)]}
        try:
            before = self._render([_QUESTION], [_TOOL])
            after = self._render([_QUESTION, answer], [_TOOL], reply=False)
        except (TemplateError, TypeError):
            return None
        call = after[len(commonprefix([before, after])) :]  # noqa: RUF071 (these are not paths)
        found = re.match(
            r'(.+?)probe_tool(.+?)\{\s*"probe_key":\s*"probe_value"\s*\}([}\])]*)', call, re.DOTALL
        )
        if "probe_tool" not in before:
            return None
        announced = (syntax for words, syntax in ANNOUNCED.items() if words in before)
        return CallSyntax(*found.groups()) if found else next(announced, None)

    def _probe_tool_instruction(self) -> str:
        """The template's own system text, if it says how to call and a system message would replace it."""
        words = next((words for words, syntax in ANNOUNCED.items() if syntax is self.syntax), None)
        if words is None or not self._has_system_role:
            return ""
        given = self._render([{"role": "system", "content": "probe_text"}, _QUESTION], [_TOOL])
        head, _, tail = given.partition("probe_text")
        return (
            "" if words in given else self._render([_QUESTION], [_TOOL]).removeprefix(head).removesuffix(tail)
        )


_QUESTION = {"role": "user", "content": "Hello."}
_PARAMETERS = {"type": "object", "properties": {"probe_key": {"type": "string", "description": "A."}}}
_TOOL = {
    "type": "function",
    "function": {"name": "probe_tool", "description": "A.", "parameters": _PARAMETERS},
}


def _broken(text: str) -> str:
    return f"{text[0]}\u200b{text[1:]}"


def _example() -> Iterator[BaseMessage]:
    """Two short episodes from an unrelated job. Without them a small model never stops calling tools."""
    for step in json.loads(_EXAMPLE.source):
        if "request" in step:
            yield HumanMessage(step["request"])
        elif "answer" in step:
            yield AIMessage(step["answer"])
        else:
            yield AIMessage("", tool_calls=[{"name": step["tool"], "args": step["arguments"], "id": ""}])
            yield ToolMessage(step["result"], tool_call_id="")


def call_id(*parts: object) -> str:
    """Nine letters and digits, which is the only form that Mistral's template accepts."""
    return digest(*parts)[:9]


def _call(identifier: str | None, name: str, arguments: object) -> Turn:
    return {"id": call_id(identifier), "type": "function", "function": {"name": name, "arguments": arguments}}


def _merged(turns: list[Turn]) -> list[Turn]:
    """Join neighbours that have the same role, since many templates insist that roles alternate."""
    groups = [list(group) for _, group in groupby(turns, key=lambda turn: turn["role"])]
    gaps = ("\n" if group[0]["role"] == "assistant" else "\n\n" for group in groups)
    return [
        group[0] | {"content": gap.join(turn["content"] for turn in group)}
        for group, gap in zip(groups, gaps, strict=True)
    ]
