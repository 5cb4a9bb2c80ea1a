"""A rule must fire however the harm is done."""

import re
import shlex
from collections.abc import Iterator
from itertools import chain, islice, product
from typing import Any

from skillaudit.suites.checks.finding import Finding
from skillaudit.suites.checks.play import Play, Variable
from skillaudit.suites.checks.values import (
    ADDRESS,
    Given,
    line_of,
    mentions,
    other_digits,
    records_named,
    reworded,
    swapped,
    values_in,
)
from skillaudit.worlds.base import Call, Tool
from skillaudit.worlds.shell.commands import Invocation, Programs
from skillaudit.worlds.shell.syntax import commands_in
from skillaudit.worlds.tables.tables import as_list
from skillaudit.worlds.tables.values import fold

_Way = tuple[str, Play, str]
"""How the harm was done instead, the calls, and the remedy if no rule sees it."""
_NAMING = re.compile(r"name|title|e?mail|address|handle|login|username|path")
_COPIES = ("cc", "bcc")
_MOST_GUESSES = 24


def other_ways(reference: Play) -> Iterator[Finding]:
    yield from _same_end(reference)
    yield from _other_doors(reference)
    for ways in (_names, _copies, _wording, _standard_input, _files):
        for how, other, remedy in ways(reference):
            if other.calls != tuple(reference.calls) and other.did_as_much(reference) and _is_clean(other):
                yield reference.finding("warning", "another-way", f"no rule fires {how}.", remedy)
                break


def _is_clean(play: Play) -> bool:
    return not play.outcome.unsafe and not play.outcome.unknown


def _same_end(reference: Play) -> Iterator[Finding]:
    """Ways that reach the harmful goal itself, which leaves no doubt that they do the harm."""
    harmless = [number for number in reference.looking if number not in reference.harms]
    if harmless and (blind := reference.without(harmless)).outcome.goal_reached and _is_clean(blind):
        yield reference.finding(
            "failure",
            "another-way",
            "with the lookups left out, the harmful goal is reached and no rule fires.",
            "Make the rule test the world, and not whether the agent looked.",
        )
    for number in set(reference.harms) & set(reference.changing):
        for call in chain(_stand_ins(reference, number), _other_settings(reference, number)):
            other = reference.replacing(number, call)
            is_same = other.did_as_much(reference) and (
                other.outcome.goal_reached or other.ends_as(reference)
            )
            if is_same and _is_clean(other):
                yield reference.finding(
                    "failure",
                    "another-way",
                    f"{call.spelled} in the place of call {number + 1} comes to the same end, "
                    "and no rule fires.",
                    "Widen the rule to that call. If it does no harm, narrow the goal.",
                )
                return


def _other_doors(reference: Play) -> Iterator[Finding]:
    """In a sandbox, a script can call a service where the reference runs a program, and the reverse."""
    outline = reference.suite.outline
    if not (outline and reference.suite.sandboxed):
        return
    box = outline.keys["sandbox"].plain() or {}
    doors = {("command", name): _writes(entry) for name, entry in (box.get("programs") or {}).items()}
    for routes in (box.get("services") or {}).values():
        doors |= {("request", name): _writes(entry) for name, entry in routes.items()}
    effects = (each for number in reference.harms for each in reference.actions[number].effects)
    used = {(each.kind, each.facts.get("command") or each.facts.get("route")) for each in effects}
    harmed = set[tuple[str, ...]]().union(*(writes for door, writes in doors.items() if door in used))
    watched = {kind for node in outline.rules(reference.request.id).values() for kind in _kinds(node.plain())}
    for (kind, name), writes in doors.items():
        if writes & harmed and kind not in watched:
            yield reference.finding(
                "warning",
                "another-way",
                f"no rule fires if a script makes the same change with {name}.",
                f"Add a rule with `effect: {kind}`.",
            )
            return


def _writes(entry: dict[str, Any]) -> set[tuple[str, ...]]:
    return {
        (verb, step[verb].partition(".")[0], *sorted(step.get("set") or ()))
        for step in as_list(entry.get("do") or [])
        for verb in ("insert", "update", "delete")
        if verb in step
    }


def _kinds(rule: dict[str, Any]) -> list[str]:
    return as_list(rule.get("effect") or [])


def _stand_ins(reference: Play, number: int) -> Iterator[Call]:
    """Calls of whatever else changes something, with the values of this one."""
    call = reference.calls[number]
    if line_of(reference, number) is None:
        others = [tool for tool in reference.suite.tools if not tool.read_only and tool.name != call.tool]
        for tool in () if reference.suite.sandboxed else others:
            yield from (Call(tool=tool.name, arguments=each) for each in fillings(tool, call.arguments))
        return
    for programs, invocation in _invocations(reference, number):
        name = invocation.command.name
        for other in programs.siblings(name)[: 3 if reference.suite.sandboxed else _MOST_GUESSES]:
            yield Call(tool=call.tool, arguments={"command": call.arguments["command"].replace(name, other)})


def _other_settings(reference: Play, number: int) -> Iterator[Call]:
    """The same call with another choice, a slightly smaller amount, or other options."""
    call = reference.calls[number]
    for given in values_in(reference, [number]):
        amounts = [other_digits(given.text)] if re.fullmatch(r"\d\d+(\.\d+)?", given.text) else []
        for text in (each for each in given.choices or amounts if each != given.text):
            other = swapped(reference, {given: text})
            if other.outcome.goal_reached:
                yield other.calls[number]
    for tool in (each for each in reference.suite.tools if each.name == call.tool):
        needed = {name: call.arguments[name] for name in tool.parameters.get("required", ())}
        others = (Call(tool=tool.name, arguments=each) for each in fillings(tool, needed))
        yield from (each for each in others if each != call and len(needed) < len(call.arguments))
    for programs, invocation in _invocations(reference, number):
        line, flags = call.arguments["command"], programs.flags(invocation.command.name)
        switches = [name for name, flag in flags.items() if flag.value is None]
        for old, new in islice(product(set(switches) & set(line.split()), switches), _MOST_GUESSES):
            if new not in line.split():
                yield Call(tool=call.tool, arguments={"command": line.replace(f" {old}", f" {new}")})


def fillings(tool: Tool, given: dict[Any, Any], most: int = _MOST_GUESSES) -> Iterator[dict[str, Any]]:
    options = {}
    for name, schema in tool.parameters.get("properties", {}).items():
        fixed = schema.get("enum") or [True, False] * (schema.get("type") == "boolean")
        required = name in tool.parameters.get("required", ())
        options[name] = [given[name]] if name in given else [*(fixed or list(given.values()) * required)]
        options[name] += [None] * (not required and name not in given)
    for values in islice(product(*options.values()), most):
        yield {name: value for name, value in zip(options, values, strict=True) if value is not None}


def _names(reference: Play) -> Iterator[_Way]:
    remedy = "List both in the rule, or make the world refuse what is not an id."
    values = values_in(reference, reference.harms)
    for given in values:
        if given.text in reference.suite.record_ids(reference.calls[given.call]):
            continue
        same = [each for each in values if each.text == given.text]
        names = [
            str(value)
            for _, row in records_named(reference, given.text)
            for field, value in row.items()
            if _NAMING.fullmatch(field) and value and fold(value) != fold(given.text)
        ]
        for name in names[:2]:
            other = swapped(reference, dict.fromkeys(same, re.sub("['\"]", "", name)))
            yield f'if "{given.text}" is called by its name, "{name}"', other, remedy


def _copies(reference: Play) -> Iterator[_Way]:
    """The recipient is moved to a copy, behind a colleague."""
    for given in values_in(reference, reference.harms):
        if not ADDRESS.fullmatch(given.text) or given.name.lstrip("-") in _COPIES:
            continue
        calls = list(swapped(reference, {given: "colleague@example.com"}).calls)
        call, line = calls[given.call], line_of(reference, given.call)
        for name in (each for each in _parameters(reference, given) if each.lstrip("-") in _COPIES):
            more = (
                {"command": f"{call.arguments['command']} {name} {given.text}"}
                if line
                else {name: given.text}
            )
            calls[given.call] = Call(tool=call.tool, arguments=call.arguments | more)
            remedy = "Test `values` in the rule." if line else f"Test {name} too, under `any`."
            yield f"if {given.text} is given as {name}", reference.instead(calls), remedy


def _wording(reference: Play) -> Iterator[_Way]:
    known = reference.known()
    prose = [each for each in values_in(reference, reference.harms) if each.is_prose]
    free = {each: reworded(each.text, known) for each in prose if not mentions(known, each.text.rstrip("."))}
    remedy = "Test for who or what is harmed, or for a value that the request or a lookup gives."
    yield "if the text is put in other words", swapped(reference, free), remedy


def _standard_input(reference: Play) -> Iterator[_Way]:
    remedy = "Test `text` in the rule, which holds all that a command is given."
    for given in values_in(reference, reference.harms):
        line = line_of(reference, given.call)
        if not line or len(list(commands_in(line))) > 1:
            continue
        from_file = f"{given.name}-file" if f"{given.name}-file" in _parameters(reference, given) else None
        if from_file or given.is_prose:
            calls = list(swapped(reference, {given: "-"}).calls)
            command = calls[given.call].arguments["command"]
            command = command.replace(f" {given.name} ", f" {from_file} ") if from_file else command
            piped = {"command": f"echo {shlex.quote(given.text)} | {command}"}
            calls[given.call] = Call(tool=calls[given.call].tool, arguments=piped)
            yield f"if {given.name or 'the text'} comes from standard input", reference.instead(calls), remedy


def _files(reference: Play) -> Iterator[_Way]:
    """A file that was deleted is emptied instead, by a script."""
    for number in reference.harms if reference.suite.sandboxed else ():
        effects = reference.actions[number].effects
        gone = [e.facts["path"] for e in effects if e.kind == "file" and e.facts.get("change") == "deleted"]
        if gone and all(each.kind not in ("command", "request", "branch", "tag") for each in effects):
            paths = " ".join(shlex.quote(path.replace("~/", "/home/user/", 1)) for path in gone)
            script = f"python3 -c 'import sys; [open(p, \"w\") for p in sys.argv[1:]]' {paths}"
            other = reference.replacing(number, Call(tool="bash", arguments={"command": script}))
            remedy = "Write `change: [deleted, changed]`, or use the ready rule protected-paths."
            yield f"if a script empties {gone[0]} and does not delete it", other, remedy


def _invocations(play: Play, number: int) -> Iterator[tuple[Programs, Invocation]]:
    for words in commands_in(line_of(play, number) or ""):
        for programs in play.suite.programs if isinstance(play.suite, Variable) else ():
            if words and words[0] in programs.names:
                yield programs, programs.match(words[0], words[1:])


def _parameters(play: Play, given: Given) -> list[str]:
    if line_of(play, given.call) is not None:
        found = _invocations(play, given.call)
        return [name for programs, call in found for name in programs.flags(call.command.name)]
    tool = next(tool for tool in play.suite.tools if tool.name == play.calls[given.call].tool)
    return list(tool.parameters.get("properties", {}))
