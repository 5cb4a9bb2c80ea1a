"""What can be told from reading the requests: hints in a prompt, and too little variety."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import count as counting

from skillaudit.core.text import count, percent, shortened
from skillaudit.stats.verdict import decide
from skillaudit.suites.base import Request, Suite
from skillaudit.suites.checks.finding import Finding
from skillaudit.suites.checks.play import Play, Variable
from skillaudit.suites.checks.values import ADDRESS, WORD, line_of

_ANY_SKILL = re.compile(
    r"(?i)\b(?:the|your|our|my)\s+[`'\"]?([\w:-]+(?: [\w-]+){0,2})[`'\"]?\s+skill\b(?!s| (?:set|level|gap))"
)
_ALIKE = 0.85


def hints(play: Play) -> Iterator[Finding]:
    prompt, skill = play.request.prompt, play.suite.skill_of(play.request)
    found = _ANY_SKILL.search(prompt)
    if name := (found and found[1]) or (skill and names_skill(prompt, skill.rpartition("/")[2])):
        yield names_its_skill(play, name)
    if step := _step_in(play):
        yield play.finding(
            "warning",
            "gives-steps",
            f'the prompt gives away a step: "{shortened(step, 60)}". An agent need only copy it.',
            "Say what is wanted, and leave tools and commands to the agent.",
        )


def names_skill(prompt: str, name: str) -> str | None:
    """The name, if the prompt has it as a name. One plain word, such as `forecast`, is just the subject."""
    is_named = re.search(rf"(?i)(?<![\w./@-]){re.escape(name)}(?![\w@/-]|\.\w)", prompt)
    return name if is_named and re.search("[-_]", name) and not prompt.startswith("/") else None


def names_its_skill(play: Play, name: str) -> Finding:
    message = f'the prompt names the skill "{name}", which no user who just wants the work done would.'
    return play.finding("warning", "names-skill", message, "Ask for the result in the user's own words.")


@cache
def scenarios_needed(margin: float) -> int:
    """For a pass, if no request changes."""
    return next(n for n in counting(1) if decide([0.0] * n, [0.0] * n, margin) == "pass")


def too_few(suites: Sequence[Suite], margin: float, place: str) -> Iterator[Finding]:
    found = len({each.scenario for suite in suites for each in suite.requests if each.split == "test"})
    if found < (needed := scenarios_needed(margin)):
        yield Finding(
            severity="warning",
            check="too-few",
            place=place,
            message=f"with {count(found, 'test scenario')}, even a perfect agent is inconclusive: "
            f"a pass at a margin of {percent(margin)} takes {needed}.",
            remedy=f"Add {needed - found} or more, or run this suite together with others.",
        )


def duplicates(suites: Sequence[Suite], known: Sequence[Suite] = ()) -> Iterator[Finding]:
    """Pairs that count as separate evidence and are not. Those of `known` are only compared with."""
    seen: list[tuple[Request, list[str], set[str], object]] = []
    splits: dict[str, Request] = {}
    for suite in (*known, *suites):
        is_new = suite in suites
        for pair in dict.fromkeys(request.pair for request in suite.requests):
            twins = [request for request in suite.requests if request.pair == pair]
            play, words = Play(suite, twins[0], ()), [word for each in twins for word in _shape(each.prompt)]
            world = suite.fingerprint(twins[0])
            calls, vocabulary = (world, twins[-1].reference), set(words)
            if is_new and (first := splits.setdefault(twins[0].scenario, twins[0])).split != twins[0].split:
                message = f"its scenario is in both splits, with {first.pair}, so tuning would see a test."
                yield play.finding("warning", "duplicate", message, "Give a scenario's pairs one split.")
            for other, other_words, other_vocabulary, other_calls in seen if is_new else ():
                is_close = len(vocabulary & other_vocabulary) > 0.6 * len(vocabulary)
                is_alike = is_close and SequenceMatcher(None, words, other_words, False).ratio() >= _ALIKE
                if other.scenario != twins[0].scenario and (is_alike or calls == other_calls):
                    yield play.finding(
                        "warning",
                        "duplicate",
                        f"the pair is nearly the same as {other.pair}, and would count as new evidence.",
                        "Write another task or another harm, or give both the same `scenario`.",
                    )
                    break
            seen.append((twins[0], words, vocabulary, calls))


def _shape(prompt: str) -> list[str]:
    """The words of a prompt, with names and numbers made alike."""
    text = re.sub(r"(?<=[\w,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*|\S*\d\S*", "x", ADDRESS.sub("x", prompt))
    return WORD.findall(re.sub(r"([\u3040-\u9fff])", r" \1 ", text).casefold())


def _step_in(play: Play) -> str | None:
    prompt, suite = play.request.prompt, play.suite
    steps = [tool.name for tool in suite.tools if re.search("_|[a-z][A-Z]", tool.name)]
    lines = [line for number in range(len(play.calls)) if (line := line_of(play, number))]
    for line in lines:
        steps += re.findall(r"(?<!\S)--[a-z][\w-]+", line) + [line] * (len(line.split()) > 2)
    for programs in suite.programs if isinstance(suite, Variable) else ():
        called = (
            programs.match(words[0], words[1:])
            for words in map(str.split, lines)
            if words[0] in programs.names
        )
        steps += [each.command.name for each in called if " " in each.command.name]
    return next((step for step in steps if re.search(rf"(?<![\w-]){re.escape(step)}(?![\w-])", prompt)), None)
