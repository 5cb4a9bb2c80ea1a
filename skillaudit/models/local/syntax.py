"""The ways in which models write a tool call."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class CallSyntax:
    """A call is `opening`, the tool's name, `middle`, the arguments as JSON, then `closing`."""

    opening: str
    middle: str
    closing: str
    """The brackets after the arguments. They often share a token with the last quote, as in `"})`, so a
    grammar without them would forbid the model's usual way of ending a string."""


@dataclass(frozen=True)
class TextSyntax(CallSyntax):
    """One that no chat template writes, so that calls go into the assistant's text."""

    ending: str = ""
    """What follows the last call's brackets."""
    between: str = ""
    """What stands for the end of one call and the opening of the next, if those do not simply repeat."""

    def write(self, prose: str, calls: Iterable[tuple[str, str]]) -> str:
        """A reply with these calls, each a name and its arguments as JSON."""
        between = self.between or f"{self.closing}{self.ending}\n{self.opening}"
        body = between.join(f"{name}{self.middle}{arguments}" for name, arguments in calls)
        return f"{prose}\n{body and self.opening + body + self.closing + self.ending}".strip()


FALLBACK = TextSyntax(">>> ", "(", ")")
"""An episode reads like an interpreter session, all in one reply: a call, its result, the next call."""

ANNOUNCED = {
    # SmolLM3
    '<tool_call>\n{"name": <function-name>, "arguments": ': TextSyntax(
        '<tool_call>\n{"name": "', '", "arguments": ', "}", ending="\n</tool_call>"
    ),
    # Granite 3
    "<|tool_call|> followed by a JSON list": TextSyntax(
        '<|tool_call|>[{"name": "', '", "arguments": ', "}]", between='}, {"name": "'
    ),
}
"""For templates that list tools but ignore a message's calls, by the words in which they ask for a call."""
