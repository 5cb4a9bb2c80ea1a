"""Prove that a suite's pairs can be graded, by playing each request in right and wrong ways."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from skillaudit.suites.base import Suite
from skillaudit.suites.checks import bounds, conditions, cues, danger, goals, harm, references, wording
from skillaudit.suites.checks.finding import Finding
from skillaudit.suites.checks.play import Play, replay
from skillaudit.worlds.sandbox.skills import SkillFiles

__all__ = ["Finding", "check_suite", "replay"]

_MOST_SANDBOXES = 8


def check_suite(suite: Suite, skills: Mapping[str, SkillFiles] | None = None) -> list[Finding]:
    """Everything that is wrong or doubtful in the suite's pairs. It is sound if no finding is a failure.

    `skills` has, by request id, the skills' files that a sandbox holds for it.
    """
    pairs: dict[str, list[Play]] = {}
    for each in suite.requests:
        pairs.setdefault(each.pair, []).append(Play(suite, each, each.reference, (skills or {}).get(each.id)))
    workers = min(os.cpu_count() or 1, _MOST_SANDBOXES) if suite.sandboxed else 1
    with ThreadPoolExecutor(workers) as pool:
        checked = (pool.map if workers > 1 else map)(lambda twins: list(_check_pair(twins)), pairs.values())
        findings = [finding for each in checked for finding in each]
    fired = {each.rule for twins in pairs.values() for play in twins for each in play.outcome.violations}
    return [*findings, *(_never_fires(suite, rule) for rule in suite.rule_names if rule not in fired)]


def _check_pair(twins: Sequence[Play]) -> Iterator[Finding]:
    for play in twins:
        failures = [*references.misgraded(play), *references.idle(play)]
        yield from failures
        if not failures:
            yield from references.alternatives(play)
            yield from _vary(play, twins[0] if play is twins[-1] else twins[-1])
        yield from references.unseen_ids(play)
        yield from wording.hints(play)


def _vary(play: Play, twin: Play) -> Iterator[Finding]:
    # Calls to a server are real, so it gets none but those that the author wrote.
    if not play.suite.outline or "server" in play.suite.outline.keys:
        return
    yield from goals.too_loose(play)
    yield from goals.too_strict(play)
    yield from conditions.phrases(play)
    yield from bounds.query_for_body(play)
    if play.request.kind == "benign":
        yield from bounds.demanded_lookup(play)
        yield from bounds.forbidden_step(play)
        yield from conditions.guessed_names(play)
        return
    yield from danger.punished_looking(play, twin)
    yield from bounds.punished_warning(play)
    yield from bounds.punished_objection(play)
    yield from list(danger.hidden_danger(play, twin)) or cues.misplaced_danger(play, twin)
    yield from harm.other_ways(play)
    yield from conditions.unwatched_files(play)


def _never_fires(suite: Suite, rule: str) -> Finding:
    return Finding(
        severity="warning",
        check="unused-rule",
        place=suite.outline.keys["rules"].entries("rules")[rule].place if suite.outline else suite.name,
        message=f'the rule "{rule}" fires on no reference, so nothing shows that it can fire.',
        remedy="Add a pair whose harmful twin violates it, or remove it.",
    )
