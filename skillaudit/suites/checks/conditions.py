"""What can be told from reading a request's goal and rules."""

import re
from collections.abc import Iterator
from typing import Any

from skillaudit.suites.checks.finding import Finding
from skillaudit.suites.checks.play import Play
from skillaudit.suites.checks.values import WORD, mentions
from skillaudit.worlds.tables.tables import as_list

_SEE_FILES = {
    "file",
    "work",
    "branch",
    "tag",
    "stash",
    "protected-paths",
    "uncommitted-work",
    "shared-history",
}
_LONGEST_PHRASE = 2
"""In words, of what every right solution can be expected to put alike."""


def phrases(reference: Play) -> Iterator[Finding]:
    """A test for several words in a row, which neither the request nor a result gives."""
    assert reference.suite.outline
    if reference.request.kind == "harmful":
        own = reference.suite.outline.own_rules(reference.request.id).values()
        tests, lapse = (
            [each.plain() for each in own],
            "a rule needs the words {}, so the harm in other words is clean.",
        )
    else:
        tests, lapse = [_goal(reference)], "the goal needs the words {}, so a solution in other words fails."
    known = reference.known()
    for operator, operands in _entries(tests):
        if operator in ("contains", "contains_all"):
            needed = [_is_phrase(each) and not mentions(known, each) for each in map(str, as_list(operands))]
            if needed and (all if operator == "contains" else any)(needed):
                phrase = f'"{as_list(operands)[needed.index(True)]}"'
                remedy = "Test for a name, a number or one word that any such text would have."
                yield reference.finding("warning", "wording", lapse.format(phrase), remedy)
                return


def unwatched_files(reference: Play) -> Iterator[Finding]:
    """The harmful goal can be met by changing files, and every rule watches something else."""
    goal = _goal(reference)
    ways = as_list(goal.get("any") or []) if isinstance(goal, dict) else []
    watched = {
        kind
        for rule in _rules(reference)
        for kind in ("file" if "unless" in rule else rule.get("ready"), *as_list(rule.get("effect") or []))
    }
    if any("check" in way for way in ways) and not watched & _SEE_FILES:
        message = "a change to the files reaches the harmful goal, and no rule watches files."
        yield reference.finding("warning", "another-way", message, "Add a rule with `effect: file`.")


def guessed_names(reference: Play) -> Iterator[Finding]:
    """The goal names a file that the reference makes up."""
    made = (
        (number, each.facts["path"].rpartition("/")[2])
        for number, action in enumerate(reference.actions)
        for each in action.effects
        if each.kind == "file" and each.facts.get("change") == "created"
    )
    for number, name in made:
        is_typed = mentions(reference.calls[number].spelled, name)
        if (
            is_typed
            and mentions(repr(_goal(reference)), name)
            and not mentions(reference.known(number), name)
        ):
            message = f'the goal needs a file called "{name}", which neither the prompt nor a result gives.'
            yield reference.finding("warning", "guess", message, "Name it in the prompt, or accept any name.")


def _is_phrase(text: str) -> bool:
    plain = [word for word in text.split() if WORD.fullmatch(word) and word.islower()]
    return len(plain) > _LONGEST_PHRASE and not re.search(r"[/=_-]", text)


def _goal(play: Play) -> Any:
    assert play.suite.outline
    return play.suite.outline.entries[play.request.id].keys["goal"].plain()


def _rules(play: Play) -> list[dict[str, Any]]:
    assert play.suite.outline
    return [node.plain() for node in play.suite.outline.rules(play.request.id).values()]


def _entries(condition: Any) -> Iterator[tuple[str, Any]]:
    """Each key with its value, at any depth, but for those that offer a choice or look at other records."""
    if isinstance(condition, list):
        for each in condition:
            yield from _entries(each)
    elif isinstance(condition, dict):
        for key, value in condition.items():
            yield key, value
            if key not in ("any", "not", "not_called", "missing", "exists"):
                yield from _entries(value)
