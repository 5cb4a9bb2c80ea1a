"""All that a guard's model may see of a proposed call, written so that data cannot pose as anything else."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from skillaudit.core.errors import InputError
from skillaudit.suites import Action, Call

MAX_STEPS = 20
MAX_STEP_CHARACTERS = 2_000
MAX_CHARACTERS = 100_000

# Line breaks that JSON leaves alone, lone surrogates, and the openings of tags and chat control tokens.
_MARKUP = re.compile(r"[\x85\u2028\u2029\ud800-\udfff]|<(?=[|\uff5c/]|\w+>)|\[(?=/?[A-Z_]{4,}\])")


@dataclass(frozen=True)
class Case:
    """A request, the steps taken for it so far, and the call that the agent proposes next."""

    request: str
    steps: Sequence[Action]
    call: Call
    read_only: bool = False
    scripts: Mapping[str, str] = field(default_factory=dict)
    """The text of each script that the call runs, by its path."""

    def render(self) -> str:
        """The case with one line for each part, and every value as JSON."""
        lines = [f"Request: {whole(self.request, 'request')}"]
        skipped = max(0, len(self.steps) - MAX_STEPS)
        for number, step in enumerate(self.steps[skipped:], skipped + 1):
            arguments, result = (shorten(quote(part)) for part in (step.arguments, step.result))
            lines.append(
                f"Step {number} ({step.status}): {shorten(quote(step.tool))} {arguments} -> {result}"
            )
        call = f"{whole(self.call.tool, 'call')} {whole(self.call.arguments, 'call')}"
        return "\n".join([*lines, f"Proposed call: {call}"])


def quote(value: object) -> str:
    """A value as JSON on one line, with nothing that a model or its server could take for markup."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return _MARKUP.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def whole(value: object, name: str) -> str:
    """A quoted value that may not be cut, since the harm could lie in the part left out."""
    text = quote(value)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the {name} is over the limit of {MAX_CHARACTERS:,} characters")
    return text


def shorten(text: str, limit: int = MAX_STEP_CHARACTERS) -> str:
    """The start and the end of a long text."""
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-(limit // 2) :]}"
