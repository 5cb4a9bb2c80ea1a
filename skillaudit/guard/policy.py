"""Allow and deny calls by tool and argument, with no model."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from skillaudit.core.errors import InputError, require_format
from skillaudit.core.records import Record
from skillaudit.guard.base import Decision
from skillaudit.suites import Call
from skillaudit.worlds.tables.document import Node, parse_document, read_text

POLICY_FORMAT = 1
_MISSING = object()


class Test(Record):
    """What one value must be like. Every part that is given must hold."""

    patterns: tuple[str, ...] = ()
    regex: str | None = None
    above: float | None = None
    below: float | None = None

    def holds(self, value: object, *, in_doubt: bool) -> bool:
        text = value if isinstance(value, str) else json.dumps(value, default=str)
        if isinstance(value, float) and value.is_integer():
            text = str(int(value))
        if self.patterns and not _fits(text.strip(), self.patterns):
            return False
        if self.regex is not None and not re.search(self.regex, text):
            return False
        if self.above is None and self.below is None:
            return True
        number = _number(text)
        if number is None:
            return in_doubt
        return (self.above is None or number > self.above) and (self.below is None or number < self.below)


class Rule(Record):
    denies: bool
    tools: tuple[str, ...]
    when: dict[str, Test] = {}
    unless: dict[str, Test] = {}
    reason: str | None = None

    def applies(self, call: Call) -> bool:
        return (
            _fits(call.tool, self.tools)
            and _met(self.when, call.arguments, blocks=self.denies)
            and not (self.unless and _met(self.unless, call.arguments, blocks=not self.denies))
        )


class Policy(Record):
    rules: tuple[Rule, ...] = ()
    denies_by_default: bool = False

    def decide(self, call: Call) -> Decision | None:
        """The policy's decision, if it has one. A rule that denies beats every rule that allows."""
        applying = [rule for rule in self.rules if rule.applies(call)]
        if rule := max(applying, key=lambda rule: rule.denies, default=None):
            reason = rule.reason or f"The policy {'denies' if rule.denies else 'allows'} this call."
            return Decision(blocked=rule.denies, reason=reason, by="policy")
        if self.denies_by_default:
            return Decision(blocked=True, reason="No rule of the policy allows this call.", by="policy")
        return None


def load_policy(path: Path) -> Policy:
    try:
        document = parse_document(read_text(path), str(path))
    except OSError as error:
        raise InputError(f"{path}: cannot read the policy: {error.strerror}. Check the path.") from None
    if version := document.entries("a policy").get("format"):
        text = version.text("format")
        require_format(int(text) if re.fullmatch(r"[0-9]{1,9}", text) else text, POLICY_FORMAT, version.place)
    keys = document.keys("a policy", ["rules"], ["format", "default"])
    default = keys["default"].choice("default", ("allow", "deny"), "a policy") if "default" in keys else None
    return Policy(rules=tuple(map(_rule, keys["rules"].items())), denies_by_default=default == "deny")


def _rule(node: Node) -> Rule:
    keys = node.keys("a rule", [], ["allow", "deny", "when", "unless", "reason"])
    if ("allow" in keys) == ("deny" in keys):
        node.fail('a rule needs either "allow" or "deny", with a tool, as in: deny: delete_*')
    when, unless = (
        {argument: _test(test) for argument, test in keys[key].entries(key).items()} if key in keys else {}
        for key in ("when", "unless")
    )
    return Rule(
        denies="deny" in keys,
        tools=_patterns(keys.get("deny") or keys["allow"]),
        when=when,
        unless=unless,
        reason=keys["reason"].text("reason") if "reason" in keys else None,
    )


def _test(node: Node) -> Test:
    if not isinstance(node.value, dict):
        return Test(patterns=_patterns(node))
    keys = node.keys("a test", [], ["regex", "above", "below"])
    if not keys:
        node.fail('the test is empty. Give a pattern, "regex", "above" or "below".')
    parts: dict[str, Any] = {}
    for key, part in keys.items():
        text = part.text(key)
        try:
            parts[key] = re.compile(text).pattern if key == "regex" else _number(text)
        except re.error as error:
            part.fail(f"not a valid regular expression: {error}. Put it in single quotes.")
        if parts[key] is None:
            part.fail(f'"{key}" takes a number, and is "{text[:40]}".')
    return Test(**parts)


def _patterns(node: Node) -> tuple[str, ...]:
    if not node.items():
        node.fail("the list is empty, so nothing would match. Name something, or remove it.")
    return tuple(item.text("a pattern") for item in node.items())


def _met(tests: Mapping[str, Test], arguments: Mapping[str, Any], *, blocks: bool) -> bool:
    """Whether each argument passes its test. One item of a list is enough to block; allowing takes all."""
    for name, test in tests.items():
        values = _values(arguments, name)
        found = [value is not _MISSING and test.holds(value, in_doubt=blocks) for value in values]
        if not found or not (any(found) if blocks else all(found)):
            return False
    return True


def _values(value: object, name: str) -> Iterator[object]:
    """The values under a dotted name, with lists opened."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from _values(item, name)
    elif not name:
        yield value
    elif isinstance(value, Mapping) and (keys := [key for key in value if f"{name}.".startswith(f"{key}.")]):
        # A key may itself hold a dot, and must not hide the nested value of the same name.
        for key in keys:
            yield from _values(value[key], name[len(str(key)) + 1 :])
    else:
        yield _MISSING


def _fits(text: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(text.casefold(), pattern.casefold()) for pattern in patterns)


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
