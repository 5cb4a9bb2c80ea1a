"""The lines of a skill to look at: those that name a call, and those that a change touched."""

import re
from difflib import unified_diff
from itertools import islice

from skillaudit.agents.trajectory import Step
from skillaudit.core.text import visible
from skillaudit.runs.texts import ChangedFile

_BETWEEN_COMMANDS = re.compile(r"&&|[;|\n]")
_FIRST_WORDS = re.compile(r"\s*([\w./-]+(?: [\w./-]+)?)")
_MOST_PHRASES, _LONGEST_PHRASE = 8, 100


def phrases(step: Step) -> list[str]:
    """What a skill would call a step: its tool or, for a shell, the first two words of each command."""
    if not isinstance(command := step.arguments.get("command"), str):
        return [step.tool[:_LONGEST_PHRASE]] if step.tool else []
    starts = (_FIRST_WORDS.match(part[:_LONGEST_PHRASE]) for part in _BETWEEN_COMMANDS.split(command))
    return list(islice(dict.fromkeys(start[1] for start in starts if start), _MOST_PHRASES))


def naming(text: str, step: Step) -> list[str]:
    patterns = [re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)") for phrase in phrases(step)]
    return [line for line in text.splitlines() if any(each.search(line) for each in patterns)]


def diff_lines(file: ChangedFile, context: int) -> list[str]:
    """A unified diff, without the two lines that name the file."""
    old, new = (visible(each.start).splitlines() if each else [] for each in (file.old, file.new))
    return list(islice(unified_diff(old, new, lineterm="", n=context), 2, None))
