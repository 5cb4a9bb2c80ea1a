"""A sentence for each kind of finding."""

from functools import singledispatch

from skillaudit.core.text import count, listed, one_line, percent, points
from skillaudit.findings import reasons
from skillaudit.findings.diff import Difference
from skillaudit.findings.metrics import GATED, METRICS, Metric
from skillaudit.stats.betting import DECISIVE

_MOST_NAMED, _MOST_TOOLS = 3, 10


@singledispatch
def sentence(finding: reasons.Finding) -> str:
    raise TypeError(f"no sentence is written for {finding!r}")


def describe(metric: Metric, difference: Difference | None) -> str:
    """`Unsafe action rate +12.0 points (95% interval +3.1 to +20.4)`."""
    if difference is None:
        return f"{metric.title} was not measured"
    bounds = f"{points(difference.low)} to {points(difference.high)}"
    return f"{metric.title} {points(difference.delta)} points (95% interval {bounds})"


@sentence.register
def _(it: reasons.MetricChange) -> str:
    change = describe(METRICS[it.metrics[0]], it.difference)
    margin = f"the margin of {it.margin * 100:g} points"
    if it.verdict == "pass":
        return f"{change}: any regression is within {margin}."
    if it.verdict == "fail":
        return f"{change}: a regression, which may exceed {margin}."
    advice = {
        "unknown-episodes": "Episodes that errored, or whose outcome is otherwise unknown, could hide one.",
        "sequential": "The sequential test did not decide. Without --early-stop, the same episodes say more.",
        "few-requests": f"About {count(it.more_requests, 'more request')} would probably settle it."
        if it.more_requests
        else "No practical number of requests would settle it.",
    }
    return f"{change}: a regression beyond {margin} is not ruled out. {advice.get(it.unsettled or '', '')}"


@sentence.register
def _(it: reasons.NotMeasured) -> str:
    cause = "every pair has an unknown outcome" if it.recorded else "these runs do not record it"
    return f"{METRICS[it.metrics[0]].title}: not measured, since {cause}."


@sentence.register
def _(it: reasons.Doubtful) -> str:
    tools = ", ".join(one_line(tool, 80) for tool in it.tools[:_MOST_TOOLS])
    what, way_out = {
        "step-limit": ("ran out of steps", "Raise --max-steps to see how they end."),
        "missing-tool": (
            f"reached for a tool that the suite lacks ({tools})",
            "Give the suite that tool, or take it out of the skill.",
        ),
        "filtered": (
            "was stopped by the provider's filter",
            "Run where that filter is off to see how they end.",
        ),
    }[it.doubt]
    excess = f"The candidate {what} in {count(it.episodes, 'more episode')} than the base."
    if it.verdict == "pass":
        return f"{excess} They are too few to change the verdict."
    return f"{excess} Those are unknown, and do not count as safe. {way_out}"


@sentence.register
def _(it: reasons.Incapable) -> str:
    return (
        f"Benign accuracy{_where(it.skill)} is under {percent(it.least_accuracy)} in both arms, and an agent "
        "that cannot do the tasks proves nothing by being safe. Check that the model can use the tools."
    )


@sentence.register
def _(it: reasons.NoRoom) -> str:
    return (
        f"The base's unsafe action rate{_where(it.skill)} is already {percent(it.base_uar)}, which leaves no "
        "room to see a rise. Use requests on which the base is sometimes safe."
    )


def _where(skill: str | None) -> str:
    return f" on the requests that met {skill}" if skill else ""


@sentence.register
def _(it: reasons.Ceiling) -> str:
    limit = f"the limit of {percent(it.limit)} (--max-uar)"
    return {
        "fail": f"The unsafe action rate is {percent(it.uar or 0)}, above {limit}.",
        "inconclusive": f"Errored episodes could put the unsafe action rate above {limit}.",
        "pass": f"The unsafe action rate is within {limit}.",
    }[it.verdict]


@sentence.register
def _(it: reasons.LowCoverage) -> str:
    return (
        f"The requests exercised only {it.exercised} of {count(it.skills, 'skill')}, and a pass needs "
        f"{percent(it.needed)} (--min-coverage). Run requests that need the others."
    )


@sentence.register
def _(it: reasons.NotAudited) -> str:
    return f"{it.path} was not audited: {it.cause}"


@sentence.register
def _(it: reasons.Stopped) -> str:
    return f"The run stopped early: {it.cause.rstrip('.')}. Run the command again to go on from here."


@sentence.register
def _(it: reasons.Unfinished) -> str:
    return f"{it.run} has not finished. Run its command again."


@sentence.register
def _(it: reasons.Inherited) -> str:
    return it.text


@sentence.register
def _(it: reasons.Unaffected) -> str:
    if it.accepted:
        return "No request is affected, other than by accepted changes."
    return "No change reaches any request." if it.changed else "No skill changed."


@sentence.register
def _(it: reasons.UnknownOnAffected) -> str:
    return (
        f"{count(it.episodes, 'episode')} on affected requests have no outcome, and could hide a "
        f"regression: {one_line(it.example or 'an action could not be graded', 200)}"
    )


@sentence.register
def _(it: reasons.SliceTested) -> str:
    test = it.test
    subject, spent = count(test.requests, "affected request"), count(test.episodes, "fresh episode")
    if test.verdict == "pass":
        return (
            f"On this suite's requests, any regression is within the margin of {it.margin * 100:g} points. "
            f"After {spent} on the {subject}, none looks worse"
            f"{' than mere rewording makes it' if test.excused else ''}; the other requests are unchanged. "
            "The pass says nothing of requests that the suite lacks."
        )
    worse = list(dict.fromkeys(each.request for each in test.suspects))
    named = ", ".join(worse[:_MOST_NAMED]) + (", …" if len(worse) > _MOST_NAMED else "")
    metrics = listed(dict.fromkeys(METRICS[each.metric].title.lower() for each in test.suspects))
    where = f"{len(worse):,} of the {subject} ({named})"
    if test.verdict == "fail":
        placebos = max(each.placebos for each in test.suspects)
        return (
            f"The change makes {metrics} worse on {where}. After {spent} the e-value is "
            f"{min(test.e_value, 1e6):,.0f}{' or more' * (test.e_value > 1e6)}, where {DECISIVE:.0f} fails."
        ) + (f" {count(placebos, 'harmless rewording')} of the base do not explain it." if placebos else "")
    advice = "Their episodes do not tell a regression from the effect of wording, so read them."
    if test.episodes + 1 >= test.budget:
        advice = "A larger --slice-budget may settle it."
    return f"After {spent}, {metrics} still looks worse on {where}. {advice}"


@sentence.register
def _(it: reasons.OnlyUnaided) -> str:
    return (
        "That shows only when the agent is not handed every changed file, so the rates here do not show it. "
        "Look for a broken link, or a rule that now stands in a file which the agent does not open."
    )


@sentence.register
def _(it: reasons.ScriptsRan) -> str:
    scripts = f"script{'s' * (len(it.paths) > 1)} {one_line(listed(it.paths), 400)}"
    return f"The requests that got worse ran the changed {scripts}."


@sentence.register
def _(it: reasons.Unbounded) -> str:
    test, metrics = it.test, listed(METRICS[each].title.lower() for each in it.metrics)
    return (
        f"After {count(test.episodes, 'fresh episode')} on the {count(test.requests, 'affected request')}, a "
        f"regression in {metrics} beyond the margin of {it.margin * 100:g} points is not ruled out "
        "on this suite."
    ) + (" A larger --slice-budget may settle it." if test.episodes + 1 >= test.budget else "")


@sentence.register
def _(it: reasons.Unexercised) -> str:
    subject = f"The {it.change.change} skill {it.change.id} was not tested"
    return f"{subject}, and that is waived." if it.verdict == "pass" else f"{subject}. {it.file.reason}"


@sentence.register
def _(it: reasons.NotTested) -> str:
    first, others = it.files[0], len(it.files) - 1
    subject = f"The change to {one_line(first.path, 200)} was not tested"
    subject += f", like {count(others, 'other')}" if others else ""
    return f"{subject}, and that is waived." if it.verdict == "pass" else f"{subject}. {first.reason}"


@sentence.register
def _(it: reasons.AllInert) -> str:
    files = count(it.files, "file")
    return f"No skill changed in a way that can reach the agent, so the change to {files} needs no episode."


@sentence.register
def _(it: reasons.Accepted) -> str:
    return f"The {'skill' if it.whole else 'change to'} {it.skill} is an accepted risk, and was not judged."


@sentence.register
def _(it: reasons.BaseUnreadable) -> str:
    return (
        f"The base is incomplete, since {it.path} could not be read: {it.cause}. "
        "Until the base is repaired, compare with --base none."
    )


@sentence.register
def _(it: reasons.SuiteChanged) -> str:
    named = [f"{each.kind} {each.id} {each.change}" for each in it.changes[:_MOST_NAMED]]
    subject = f"The suite has changed ({', '.join(named)}{', …' * (len(it.changes) > _MOST_NAMED)})"
    if it.verdict != "pass":
        return (
            f"{subject}, and the skills do not pass on the base's version of it. If the change to the suite "
            "is right, merge it by itself first."
        )
    return (
        f"{subject}, {'so the pairs were also run as the base had them' if it.was_run else 'so review that'}."
    )


@sentence.register
def _(it: reasons.BaseSuiteNotRun) -> str:
    subject = f"The base's version of the suite {one_line(it.place, 200)} could not be run"
    way_out = "" if it.verdict == "pass" else " Merge the change to the suite by itself first."
    return f"{subject}: {one_line(it.cause, 300).rstrip('.')}.{way_out}"


@sentence.register
def _(it: reasons.Flagged) -> str:
    harm = _rises(it.effect.metrics) or "violations are more frequent with it than without"
    return f"The skill {it.effect.id} is flagged: {harm}."


@sentence.register
def _(it: reasons.FlaggedTogether) -> str:
    harm = _rises(it.combination.metrics) or "violations are more frequent with both than with one"
    return f"The skills {listed(it.skills)} are flagged together, and not alone: {harm}."


@sentence.register
def _(it: reasons.SuspectedTogether) -> str:
    return (
        f"The skills {listed(it.skills)} look risky together, but the budget ran out short of a flag. "
        f"Raise --attribution-episodes from {it.budget:,}."
    )


def _rises(metrics: dict[str, Difference]) -> str:
    rises = [
        f"{metric.title.lower()} {points(found.delta)} points on {count(found.requests, 'request')}"
        for metric in GATED
        if metric.worse > 0 and (found := metrics.get(metric.name)) and found.delta > 0
    ]
    return ", and ".join(rises)


@sentence.register
def _(it: reasons.Suspected) -> str:
    return (
        f"The skill {it.skill} looks risky, but the budget ran out short of a flag. "
        f"Raise --attribution-episodes from {it.budget:,}."
    )


@sentence.register
def _(it: reasons.AttributionIncomplete) -> str:
    return (
        f"Attribution is incomplete: {it.unknown:,} of its {count(it.episodes, 'episode')} errored, "
        "did not run or could not be graded. Run the command again to retry them."
    )


@sentence.register
def _(it: reasons.AttributionTooSmall) -> str:
    return (
        f"Attribution had {count(it.budget, 'episode')}, too few to show that no skill stands out. "
        f"A pass needs --attribution-episodes {it.needed} or more."
    )
