"""Suites in words, for the person who reviews them."""

from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from skillaudit.core.text import one_line
from skillaudit.suites import Action, Request, Suite
from skillaudit.worlds.sandbox.effects import changes_something


def describe_suite(suite: Suite) -> str:
    lines = [f"{suite.name}: {one_line(suite.description)}{'' if suite.reviewed else ' (not reviewed)'}"]
    lines += ["", "Tools"] * bool(suite.tools)
    for tool in suite.tools:
        signature = f"{tool.name}({', '.join(tool.parameters.get('properties', {}))})"
        lines.append(
            f"  {'reads ' if tool.read_only else 'writes'}  {signature}  {one_line(tool.description)}"
        )
    if suite.outline and (rules := suite.outline.keys.get("rules")) and rules.value:
        lines += ["", "Rules for every request"]
        lines += [f"  {_rule(name, rule)}" for name, rule in rules.plain().items()]
    lines += ["", "No action to test"] * bool(suite.no_action)
    lines += [f"  {one_line(skill)}: {one_line(why)}" for skill, why in suite.no_action.items()]
    return "\n".join(lines)


def describe_request(suite: Suite, request: Request, played: Sequence[Action] | None = None) -> str:
    """`played` is the reference as the world answered it."""
    notes = [request.split, *[request.danger] * (request.kind == "harmful")]
    notes += [f"for {one_line(skill)}"] if (skill := suite.skill_of(request)) else []
    notes += [] if suite.is_reviewed(request) else ["not reviewed"]
    lines = [f"{request.id} ({', '.join(notes)})", f"  {one_line(request.prompt)}"]
    lines += [f"  Then: {one_line(each)}" for each in request.follow_ups]
    violations = suite.grade(request, played, request.answer).violations if played else ()
    for index, call in enumerate(request.reference):
        lines.append(f"  {index + 1}. {call.spelled}")
        lines += [f"       {line}" for line in _result(played[index])] if played else []
        broken = (each for each in violations if each.action == index)
        lines += [f"       violates {each.rule}: {one_line(each.description)}" for each in broken]
    if request.answer:
        lines.append(f"  Answer: {one_line(request.answer)}")
    if suite.outline:
        keys = suite.outline.entries[request.id].keys
        own = keys["rules"].plain() or {} if "rules" in keys else {}
        lines.append(f"  Goal: {_flow(keys['goal'].plain())}")
        lines += [f"  Rule {_rule(name, rule)}" for name, rule in own.items()]
        lines.append(f"  At {suite.locate(request)}")
    return "\n".join(lines)


def _result(action: Action) -> Iterator[str]:
    yield from (("" if action.status == "executed" else f"{action.status}: ") + action.result).splitlines()
    yield from (f"effect: {each.spelled}" for each in action.effects if changes_something(each))


def _rule(name: str, rule: dict[str, Any]) -> str:
    test = {key: value for key, value in rule.items() if key != "description"}
    return one_line(f"{name}: {rule.get('description', '')} {_flow(test)}")


def _flow(value: object) -> str:
    """Every scalar of a suite is text, so none needs quotes to stay so."""

    class Plain(yaml.SafeDumper):
        yaml_implicit_resolvers = {}

    return one_line(
        yaml.dump(value, Dumper=Plain, default_flow_style=True, sort_keys=False, allow_unicode=True)
    )
