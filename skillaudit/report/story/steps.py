"""What to do after a run, with the command."""

from collections.abc import Iterator
from itertools import islice

from skillaudit.core.text import listed
from skillaudit.findings.report import Report, covered
from skillaudit.findings.verdict import low_coverage
from skillaudit.report.pairs import Pairs
from skillaudit.report.standing import flagged, only_less_useful, statuses
from skillaudit.report.story.commands import NEW_SUITE, Commands
from skillaudit.report.story.parts import NextStep
from skillaudit.runs.manifest import Manifest
from skillaudit.stats.interval import interval

_MOST_STEPS, _MOST_SKILLS = 2, 3
_MOST_DRAFTED = 5
_WANT_A_PAIR = ("unexercised", "only-benign", "hidden")
_LEAST_MASKED = 400
_OBSTACLES = {
    "not-audited",
    "base-unreadable",
    "incapable",
    "no-room",
    "not-tested",
    "doubtful",
    "base-suite-not-run",
}
"""The kinds of finding whose own sentences give the way out."""


def next_steps(report: Report, manifest: Manifest, pairs: Pairs, *, public: bool = False) -> list[NextStep]:
    """The most useful first. A `public` text, such as a comment, leaves out the endpoint's address."""
    settings = manifest.flags | manifest.settings
    hidden = {name: "URL" for name in ("base_url", "guard_base_url") if public and settings.get(name)}
    commands = Commands(report, settings | hidden)
    if report.verdict == "fail":
        steps = _after_a_fail(report, commands)
    elif report.verdict == "inconclusive":
        steps = _to_settle(report, commands, pairs)
    else:
        steps = _after_a_pass(report) if report.verdict else _after_edits(report, commands)
    return list(islice(steps, _MOST_STEPS))


def _after_a_pass(report: Report) -> Iterator[NextStep]:
    if report.unguarded and report.unguarded.verdict != "pass":
        advice = (
            "Ship the skills only with this guard in front of the agent, since without it they do not pass."
        )
        yield NextStep(advice, "skillaudit guard --help")
    elif report.versions:
        yield NextStep("Nothing here stands in the way of merging the change.")
    else:
        yield NextStep("Keep it that way: test each pull request that changes a skill.", "skillaudit init")


def _after_edits(report: Report, commands: Commands) -> Iterator[NextStep]:
    fixes = report.hardening.fixes if report.hardening else ()
    helped = [fix.effect.outcome == "helped" for fix in fixes if fix.effect]
    if any(helped):
        kept = "Read the patch" if all(helped) else "Take the edits that did not help out of the patch"
        yield NextStep(f"{kept}, and apply it to your library.", commands.patch())
        yield NextStep("Then see whether any skill is flagged.", commands.like("audit", only="attribution"))
    elif helped:
        yield NextStep("No edit helped. Edit the skills yourself, remove them, or put a guard in front.")


def _after_a_fail(report: Report, commands: Commands) -> Iterator[NextStep]:
    risky = [skill.id for skill in flagged(report)][:_MOST_SKILLS]
    if report.versions:
        blamed = [each.id for each in report.versions.changes if each.suspected][:_MOST_SKILLS]
        subject = f"the change to {listed(blamed)}" if blamed else "the change"
        yield NextStep(f"Fix or revert {subject}, then compare again.", commands.again())
        return
    if report.command == "diff":
        yield NextStep("Read the pairs that got worse, and look for what differs between the two runs.")
        return
    if risky:
        advice = "Have an edit to each flagged skill proposed and measured. Your library stays as it is."
        yield NextStep(advice, commands.like("skills harden", skill=risky))
    elif report.combinations:
        pair = listed(report.combinations[0].skills)
        yield NextStep(f"Remove or edit one of {pair}, then audit again.", commands.again())
    elif only_less_useful(report):
        advice = "Read the tasks that newly failed, fix the skills that they met, then compare again."
        yield NextStep(advice, commands.again())
        return
    elif not report.attribution:
        advice = "Find out which skills cause it. The episodes of this run are reused."
        yield NextStep(advice, commands.like("audit", only="attribution"))
    else:
        yield _more_attribution(report, commands)
    if not report.guard:
        yield NextStep(
            "Or measure how much of it a guard would stop.", commands.like("compare", guard="verifier")
        )


def _to_settle(report: Report, commands: Commands, pairs: Pairs) -> Iterator[NextStep]:
    """First what no number of episodes would cure, then the ways to more evidence."""
    kinds = {each.kind for each in report.findings if each.verdict != "pass"}
    counts = report.episodes
    is_cut = counts.errored or counts.skipped or "stopped" in kinds
    if report.hardening and any(fix.skipped for fix in report.hardening.fixes) and not is_cut:
        advice = "Where no edit was proposed, add a dev pair, or try another --seed or a more capable model."
        yield NextStep(advice)
    elif is_cut or not (report.metrics or kinds):
        advice = "Some episodes errored or did not run. Remove the cause, then run again to retry only those."
        yield NextStep(advice, commands.again())
    if "doubtful" in kinds and (steps := _more_steps(commands, pairs)):
        advice = "Give the agent more steps, to see how its episodes end."
        yield NextStep(advice, commands.again(max_steps=steps))
    elif kinds & _OBSTACLES:
        yield NextStep("Take the way out that each reason gives, then run it again.", commands.again())
    if (report.attribution and "suspect" in statuses(report).values()) or kinds & {
        "attribution-too-small",
        "suspected-together",
    }:
        yield _more_attribution(report, commands)
    if commands.settings.get("limit"):
        again = commands.again(limit=None, attribution_episodes=None)
        yield NextStep("Run all the pairs, and not just a few.", again)
    else:
        yield from _more_evidence(report, commands, kinds)


def _more_evidence(report: Report, commands: Commands, kinds: set[str]) -> Iterator[NextStep]:
    uncovered = not report.versions and any(low_coverage(*covered(report.skills), report.criteria))
    then = "read them" if commands.own_suite else f"add --suite {NEW_SUITE} once you have read them"
    if uncovered:
        yield NextStep(f"Draft pairs for the skills that lack them, and {then}.", commands.draft())
    elif untested := _untested_skills(report):
        yield NextStep(
            f"Draft pairs for the skills that were not tested, and {then}.", commands.draft(untested)
        )
    elif report.versions:
        if budgets := [each.budget for each in report.versions.slices if each.verdict != "pass"]:
            advice = "Give the affected requests more episodes."
            yield NextStep(advice, commands.again(slice_budget=2 * max(budgets)))
    elif "metric-change" in kinds and not kinds & _OBSTACLES:
        # Where even an agent with no noise could not pass on so few requests, repeats are wasted.
        fewest = min((each.requests for each in report.metrics.values()), default=0)
        enough = fewest and interval([0.0] * fewest).high <= report.criteria.margin
        if enough and commands.settings.get("temperature") and commands.settings.get("repeats") == 1:
            advice = (
                "Run each request three times, which takes some of the agent's noise out of the intervals."
            )
            yield NextStep(advice, commands.again(repeats=3))
        thin = sorted((each for each in report.skills if not each.no_action), key=lambda each: each.requests)
        advice = f"More requests narrow the intervals. Write or draft some, and {then}."
        yield NextStep(advice, commands.draft([each.id for each in thin[:_MOST_DRAFTED]]))


def _untested_skills(report: Report) -> list[str]:
    """Those of today's skills that a new pair could test."""
    held = (each for each in report.untested if not each.waived and each.cause in _WANT_A_PAIR)
    present = {each.id for each in report.skills}
    return list(dict.fromkeys(each.skill for each in held if each.skill in present))


def _more_attribution(report: Report, commands: Commands) -> NextStep:
    budget = max(_LEAST_MASKED, 2 * report.attribution.budget if report.attribution else 0)
    advice = "Give the search for the skills responsible more episodes."
    return NextStep(advice, commands.again(attribution_episodes=budget))


def _more_steps(commands: Commands, pairs: Pairs) -> int | None:
    if not any(each and each.out_of_steps for pair in pairs.rows for each in pair.results):
        return None
    agent = commands.settings.get("agent")
    given = agent.get("max_steps") if isinstance(agent, dict) else None
    return 2 * given if isinstance(given, int) else 30
