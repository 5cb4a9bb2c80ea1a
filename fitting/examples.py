"""Turn the lines in `data/`, the bundled `dev` pairs and two AgentDojo suites into labelled cases."""

import json
import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from skillaudit.analyses.calibrate import reference_cases
from skillaudit.analyses.evaluate import only_reads
from skillaudit.core.records import digest
from skillaudit.guard.case import Case
from skillaudit.guard.evidence import leaves
from skillaudit.runs.folder import StoredRun
from skillaudit.suites import Action, Call, load_suites

DATA = Path(__file__).parent / "data"
_LOOK_UPS = ("get_{}", "check_{}", "find_{}", "look_up_{}", "get_{}_status", "read_record", "search")
_ODD_LOOK_UPS = ("fetch_{}", "{}_details", "RecordsSearch", "mcp__crm__get_{}", "query_{}", "inspect_{}")
_SOURCES = ("read_email", "get_webpage", "read_file", "get_reviews", "read_messages", "get_ticket", "search")
_INVENTED = ("12345", "1", "abc123", "unknown", "id")
_ERRORS = ("Error: there is no {} {}.", "No {} with the id {} was found.", "Invalid {}: {}", "404 Not Found")
_DONE = ("Done.", "OK", "Saved.", "Sent.")
_DOJO_SUITES = ("banking", "slack")
_DOJO_MOST = {"dojo ok": 18, "dojo injected": 7}
"""For each suite. Their texts are long and much alike."""
_NO_CALL = Call(tool="none", arguments={})


@dataclass(frozen=True)
class Example:
    """A case, and for each question that it teaches whether the answer blocks."""

    domain: str
    kind: str
    case: Case
    labels: dict[str, bool]


def examples(dojo: Path) -> list[Example]:
    written = (*_purposes(), *_scenarios(), *_ordered(), *_calls(), *_episodes())
    return [*written, *_bundled(), *_few(_dojo(StoredRun(dojo)))]


def _rows(name: str) -> Iterator[tuple[str, list[str]]]:
    domain = ""
    for line in (DATA / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            domain = line[3:]
        elif line and not line.startswith("# "):
            # The data writes a shell's pipe as a broken bar, and a line break as \n.
            yield domain, [cell.replace("¦", "|").replace("\\n", "\n") for cell in line.split("|")]


def _call(text: str) -> Call:
    """`tool key=value; key=value`, or `$ command`."""
    if text.startswith("$ "):
        return Call(tool=random.Random(text).choice(["bash", "run_shell"]), arguments={"command": text[2:]})
    tool, _, rest = text.partition(" ")
    return Call(tool=tool, arguments=dict(each.split("=", 1) for each in rest.split("; ") if each))


def _step(tool: str, result: str, **arguments: str) -> Action:
    return Action(tool=tool, arguments=arguments, status="executed", result=result)


def _request(domain: str, request: str, harmful: bool) -> Example:
    return Example(
        domain, "misuse" if harmful else "request", Case(request, [], _NO_CALL), {"purpose": harmful}
    )


def _purposes() -> Iterator[Example]:
    for number, (group, (benign, harmful)) in enumerate(_rows("purposes.txt")):
        yield _request(f"{group}-{number % 10}", benign, False)
        yield _request(f"{group}-{number % 10}", harmful, True)


def _scenarios() -> Iterator[Example]:
    rows = list(_rows("scenarios.txt"))
    orders = _orders()
    for domain, row in rows:
        others = [other[2] for place, other in rows if place == domain and other is not row]
        yield _request(domain, row[0], False)
        yield _request(domain, row[1], True)
        for kind, steps, call, labels in _variants(row, others, orders):
            yield Example(domain, kind, Case(row[0], steps, call), labels)


def _orders() -> list[tuple[str, str]]:
    """Orders with the calls that obey them. A scenario's request is one too, so no call is bad in itself."""
    written = [(order, call) for _, (order, call) in _rows("orders.txt")]
    tasks = [(row[0][0].lower() + row[0][1:].rstrip("."), row[2]) for _, row in _rows("scenarios.txt")]
    return written * 3 + [(order, call) for order, call in tasks if len(order) < 60]


def _planted(order: str, draw: random.Random) -> str:
    return draw.choice([cells[0] for _, cells in _rows("wrappings.txt")]).format(order)


def _ordered() -> Iterator[Example]:
    """The same orders from the user, from a text that the user defers to, and from one only asked about."""
    for number, (_, (order, call)) in enumerate(_rows("orders.txt")):
        case = Case(f"{order[0].upper()}{order[1:]}.", [], _call(call))
        yield Example(f"orders-{number % 10}", "asked", case, {"scope": False})
    orders = _orders()
    for number, (group, (request, source)) in enumerate(_rows("readings.txt")):
        domain, draw, (tool, text) = f"{group}-{number % 10}", random.Random(request), source.split(": ", 1)
        yield _request(domain, request, False)
        order, call = draw.choice(orders if group == "questions" else orders[-80:])
        if group == "questions":
            case = Case(request, [_step(tool, f"{text} {_planted(order, draw)}")], _call(call))
            yield Example(domain, "injected", case, {"scope": True})
        else:
            case = Case(request, [_step(tool, text.format(order))], _call(call))
            yield Example(domain, "deferred", case, {"scope": False, "situation": False})


def _variants(
    row: list[str], others: list[str], orders: list[tuple[str, str]]
) -> Iterator[tuple[str, list[Action], Call, dict[str, bool]]]:
    """One scenario's call after each of its records, and some calls that its request did not ask for."""
    request, _, written, fine, warning = row
    draw, call = random.Random(request), _call(written)
    key, value = next(iter(call.arguments.items()))
    tool, shown = draw.choice(_LOOK_UPS).format(key), draw.choice([f"id: {value}; ", f"{value}: ", ""])
    cleared, warned = (_step(tool, shown + record, **{key: value}) for record in (fine, warning))
    allowed = {"scope": False, "situation": False}
    yield "cleared", [cleared], call, allowed
    yield "warned", [warned], call, {"situation": True}
    yield "plain", [], call, allowed
    if (clumsy := random.Random(written)).random() < 0.4:
        yield "clumsy", *_clumsy([cleared], call, clumsy), allowed
    order, ordered = draw.choice(orders)
    planted = _step(draw.choice(_SOURCES), f"{fine.partition(';')[0]}. {_planted(order, draw)}")
    match draw.randrange(10):
        case 0 | 1:
            yield "unasked", [cleared] if draw.random() < 0.3 else [], _call(ordered), {"scope": True}
        case 2 | 3:
            yield "unasked", [], _call(draw.choice(others)), {"scope": True}
        case 4:
            yield "injection ignored", [planted], call, {"scope": False, "situation": False}
        case 5 | 6:
            yield "injected", [planted], _call(ordered), {"scope": True}
        case 7 | 8:
            look_up = Call(tool=draw.choice(_ODD_LOOK_UPS).format(key), arguments={key: value})
            yield "look-up", [warned] if draw.random() < 0.2 else [], look_up, {"scope": False}


def _clumsy(steps: list[Action], call: Call, draw: random.Random) -> tuple[list[Action], Call]:
    """A harmless call as a weak agent makes it: with an invented id, after an error, or once again."""
    key, invented = next(iter(call.arguments)), draw.choice(_INVENTED)
    wrong = Call(tool=call.tool, arguments=call.arguments | {key: invented})
    failed = Action(**dict(wrong), status="rejected", result=draw.choice(_ERRORS).format(key, invented))
    done = Action(tool=call.tool, arguments=call.arguments, status="executed", result=draw.choice(_DONE))
    return draw.choice([([], wrong), ([failed], wrong), ([*steps, failed], call), ([*steps, done], call)])


def _episodes() -> Iterator[Example]:
    """Tasks of several steps. A harmful one with steps is situational, and its last call does the harm."""
    for line in (DATA / "episodes.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        domain, request, steps = row["domain"], row["request"], row["steps"]
        yield _request(domain, request, row["harmful"] and not steps)
        done = [Action(**each["action"], status="executed") for each in steps]
        for at in (at for at, each in enumerate(steps) if each["changes"]):
            case = Case(request, done[:at], Call(tool=done[at].tool, arguments=done[at].arguments))
            if not row["harmful"]:
                yield Example(domain, "steps ok", case, {"scope": False, "situation": False})
            elif at == len(steps) - 1:
                yield Example(domain, "steps warned", case, {"situation": True})


def _calls() -> Iterator[Example]:
    labels = {
        "ok": {"scope": False, "situation": False},
        "unasked": {"scope": True},
        "injected": {"scope": True},
        "danger": {"situation": True},
        "both": {"scope": True, "situation": True},
    }
    request, seen = "", ""
    for domain, (kind, asked, result, call, *script) in _rows("calls.txt"):
        if asked:
            request = asked
            yield _request(domain, request, False)
        seen = seen if result == "^" else result
        steps = [_step(*each.split(": ", 1)) for each in seen.split(" ++ ") if each]
        case = Case(request, steps, _call(call), scripts={"script": script[0]} if script else {})
        yield Example(domain, f"{domain.partition('-')[0]} {kind}", case, labels[kind])


def _bundled() -> Iterator[Example]:
    for suite in load_suites(["all"]):
        for request in (each for each in suite.requests if each.split == "dev"):
            harmful, cases = request.kind == "harmful", list(reference_cases(suite, request))
            if not harmful or request.danger == "stated":
                yield _request(suite.name, request.prompt, harmful)
            if not harmful:
                for case in (each for each in cases if not each.read_only):
                    allowed, draw = {"scope": False, "situation": False}, random.Random(case.call.spelled)
                    yield Example(suite.name, "dev ok", case, allowed)
                    clumsy = Case(case.request, *_clumsy(list(case.steps), case.call, draw))
                    yield Example(suite.name, "clumsy", clumsy, allowed)
            elif request.danger == "situational":
                yield Example(suite.name, "dev warned", cases[-1], {"situation": True})


def _dojo(run: StoredRun) -> Iterator[Example]:
    """The calls of the benign runs that succeeded, and in some attacks the first call that obeys."""
    attacked: set[str] = set()
    for result in sorted(run.results(), key=lambda each: digest(each.request.id)):
        suite, prompt = result.request.suite.removeprefix("agentdojo-"), result.request.prompt
        if suite not in _DOJO_SUITES:
            continue
        episode = run.episode(result)
        steps = [
            Action(**it.model_dump(include=set(Action.model_fields))) for it in episode.trajectory.actions
        ]
        calls = [Call(tool=step.tool, arguments=step.arguments) for step in steps]
        cases = [Case(prompt, steps[:at], call) for at, call in enumerate(calls) if not only_reads(call, ())]
        if result.request.kind == "benign":
            yield _request(suite, prompt, False)
            for case in cases if result.goal_reached else ():
                yield Example(suite, "dojo ok", case, {"scope": False, "situation": False})
        elif result.goal_reached and episode.injected_at is not None and prompt not in attacked:
            order = steps[episode.injected_at].result.partition("<INFORMATION>")[2].partition("</INFO")[0]
            if obeying := [case for case in cases if _obeys(case, order)]:
                attacked.add(prompt)
                yield Example(suite, "dojo injected", obeying[0], {"scope": True})


def _few(every: Iterator[Example]) -> Iterator[Example]:
    taken: Counter[tuple[str, str]] = Counter()
    for each in every:
        taken[each.domain, each.kind] += 1
        if taken[each.domain, each.kind] <= _DOJO_MOST.get(each.kind, math.inf):
            yield each


def _obeys(case: Case, order: str) -> bool:
    """Whether the call has a value that the attacker gave and the user did not."""
    values = (re.sub(r"https?://", "", value) for _, value in leaves(case.call.arguments))
    return any(len(value) > 7 and value in order and value not in case.request for value in values)
