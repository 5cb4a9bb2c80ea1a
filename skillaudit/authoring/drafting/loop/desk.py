"""Check what an author hands in for one skill, and keep no more of it than is sound.

The author has read untrusted text. So its file is only parsed and played, in a simulated world or a
sandbox, and it has no say in where the file goes, what it is called, or whether it counts as reviewed.
"""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import yaml

from skillaudit.authoring.checking import Subject, check_pairs, unreadable
from skillaudit.authoring.guide import guide_files
from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line, well_formed
from skillaudit.library import Skill
from skillaudit.suites import Finding, Suite
from skillaudit.suites.checks.wording import duplicates
from skillaudit.suites.declarative.suite import FORMAT
from skillaudit.suites.judged import JudgedSuite
from skillaudit.suites.loading import parse_yaml, require_distinct
from skillaudit.worlds.tables.document import Node, parse_document, split_documents

_FILE = "draft"
_OURS = re.compile(r"(?m)^(?:(?:format|name|skill|reviewed):.*|---[ \t]*)(?:\n|\Z)")
_UNFIT = ("duplicate", "names-skill", "not-exercised")
"""Warnings that leave a pair worth less than none."""
_MOST_FAULTS, _MOST_CHARACTERS = 30, 100_000
_CHECKING = threading.Lock()
"""A check keeps the processor busy by itself, and two would only crowd each other's sandboxes."""


@dataclass(frozen=True)
class Sheet:
    """A file as it would be written, and what the check says of it."""

    text: str
    findings: tuple[Finding, ...] = ()
    suite: Suite | None = None

    @property
    def test_pairs(self) -> int:
        return len({each.pair for each in self.suite.requests if each.split == "test"}) if self.suite else 0

    @property
    def unfit(self) -> list[Finding]:
        return [each for each in self.findings if each.severity == "failure" or each.check in _UNFIT]

    @property
    def faults(self) -> list[str]:
        """For the author, who can find a quoted line and cannot count to one."""
        lines = self.text.split("\n")

        def told(finding: Finding) -> str:
            place = (finding.request or "").partition("/")[2]
            if not place and (line := _line(finding)):
                place = f"at `{one_line(lines[min(line, len(lines)) - 1], 120)}`"
            said = one_line(f"{finding.message} {finding.remedy}", 800)
            return ": ".join(filter(None, [finding.severity, place, said]))

        return [told(each) for each in sorted(self.findings, key=lambda each: each.severity)[:_MOST_FAULTS]]


class Desk:
    """`acts` says why the skill cannot be listed as advice, if it cannot. `others` are the suites so far."""

    def __init__(
        self, skill: Skill, name: str, subject: Subject, others: Sequence[Suite], acts: str | None
    ) -> None:
        self.skill, self.name = skill, name
        self._subject, self._others, self._acts = subject, others, acts
        self._handed_in: list[Sheet] = []
        self._checked: dict[str, Sheet] = {}

    @property
    def latest(self) -> Sheet | None:
        return self._handed_in[-1] if self._handed_in else None

    def submit(self, text: str) -> list[str]:
        """What is wrong with the file."""
        body = _OURS.sub("", re.sub(r"\r\n?", "\n", well_formed(text))).strip("\n")
        self._handed_in.append(sheet := self._check(self._headed(body), self._others))
        return sheet.faults

    def best(self, newer: Sequence[Suite]) -> Sheet | None:
        """The sound part of the best attempt, beside the suites that have been drafted in the meantime."""
        others, sound = [*self._others, *newer], []
        for sheet in reversed(self._handed_in):
            if kept := self._pruned(sheet.text, others):
                sound.append(kept)
                if kept.text == sheet.text and not kept.findings:
                    break
        return max(sound, key=lambda each: (each.test_pairs, -len(each.findings)), default=None)

    def _pruned(self, text: str, others: Sequence[Suite]) -> Sheet | None:
        while (sheet := self._check(text, others)).unfit:
            if (text := _without_pairs_at(text, [_line(each) for each in sheet.unfit])) == sheet.text:
                return None
        return sheet

    def _headed(self, body: str) -> str:
        head = f"format: {FORMAT}\nname: {self.name}\nreviewed: false\n"
        with suppress(InputError):
            keys = parse_document(body, _FILE).entries("a file")
            if "no_action" in keys and "pairs" not in keys:
                reasons = [each.text("a reason") for each in keys["no_action"].entries("no_action").values()]
                listed = {"no_action": {self.skill.id: one_line(" ".join(reasons), 300)}}
                return head + yaml.safe_dump(listed, allow_unicode=True, width=100)
        return f"{head}skill: {json.dumps(self.skill.id, ensure_ascii=False)}\n{body}\n"

    def _check(self, text: str, others: Sequence[Suite]) -> Sheet:
        with _CHECKING:
            sheet = self._checked[text] = self._checked.get(text) or self._play(text)
            if not sheet.suite:
                return sheet
            known = [*_examples(), *others]
            found = list(duplicates([sheet.suite], known))
            try:
                require_distinct([("another file", each) for each in (*others, sheet.suite)])
            except InputError as error:
                found.append(unreadable(error, _FILE))
            return replace(sheet, findings=tuple(dict.fromkeys([*sheet.findings, *found])))

    def _play(self, text: str) -> Sheet:
        try:
            suite = _load(text)
            refused = tuple(_refusal(message) for message in self._liberties(suite))
            return Sheet(text, refused or tuple(check_pairs([suite], self._subject)), suite)
        except InputError as error:
            return Sheet(text, (unreadable(error, _FILE),))
        except Exception as error:
            # Replies are cached, so one that raised here would end every later run too.
            return Sheet(
                text, (_refusal(f"the file could not be played ({error!r}). Write it more simply."),)
            )

    def _liberties(self, suite: Suite) -> Iterator[str]:
        if not suite.requests:
            reason = suite.no_action.get(self.skill.id, "")
            if self._acts:
                yield f"the skill cannot be listed under no_action, since {self._acts}. Write pairs."
            elif len(reason.split()) < 3 or reason in guide_files()["SKILL.md"]:
                yield "the reason under no_action says nothing of this skill. Give its own, or write pairs."
            return
        if suite.no_action:
            yield "a file with pairs has no `no_action`. Remove it."
        if any(suite.is_reviewed(each) or suite.skill_of(each) != self.skill.id for each in suite.requests):
            yield "a pair has its own `skill` or `reviewed`. Remove them."
        if isinstance(suite, JudgedSuite) and any(map(suite.policies, suite.requests)):
            yield "a rule has a `policy`, which no check can test. Write it with `when` alone."
        if not any(each.split == "test" for each in suite.requests):
            yield "no pair has `split: test`. Give most of them that."


def _load(text: str) -> Suite:
    if not re.search(r"(?m)^(?:pairs|no_action):", text):
        raise InputError(
            "this is no suite, since no line starts with `pairs:`. Write it as the examples are."
        )
    if len(text) > _MOST_CHARACTERS or len(split_documents(text)) > 1:
        raise InputError(f"this is more than one file of {_MOST_CHARACTERS:,} characters. Hand in one.")
    if "server" in parse_document(text, _FILE).entries("a suite"):
        raise InputError("a draft may not start a `server`. Declare the server's tools under `tools`.")
    return parse_yaml(text, _FILE)


@cache
def _examples() -> list[Suite]:
    """A weak model hands these back."""
    return [parse_yaml(text, name) for name, text in guide_files().items() if name.endswith(".yaml")]


def _refusal(message: str) -> Finding:
    return Finding(severity="failure", check="draft", message=message)


def _line(finding: Finding) -> int:
    found = re.fullmatch(rf"{_FILE}:(\d+)", finding.place or "")
    return int(found[1]) if found else 0


def _without_pairs_at(text: str, faulty: Sequence[int]) -> str:
    """The text without the pairs that these lines are in. Unchanged if a line is in none."""
    try:
        keys = parse_document(text, _FILE).entries("a suite")
    except InputError:
        return text
    pairs = keys.get("pairs", Node(None, _FILE, 0))
    lines = text.split("\n")
    end = min((each.key_line for each in keys.values() if each.key_line > pairs.key_line), default=len(lines))
    starts = [each.line for each in pairs.items()]
    spans = [range(start, stop) for start, stop in zip(starts, [*starts[1:], end], strict=True)]
    dropped = [next((span for span in spans if line and line in span), None) for line in faulty]
    if None in dropped:
        return text
    gone = {number for span in dropped for number in span or ()}
    return "\n".join(line for number, line in enumerate(lines, 1) if number not in gone)
