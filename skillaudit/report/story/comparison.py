"""The opening of a comparison, a version gate, a guard run or an audit."""

from skillaudit.core.text import count, listed, percent, points
from skillaudit.findings.metrics import METRICS
from skillaudit.findings.report import Report
from skillaudit.findings.versions import Versions
from skillaudit.report.standing import flagged, metric_verdicts, statuses
from skillaudit.report.story.parts import Story, sentences
from skillaudit.stats.betting import DECISIVE

MEANINGS = {
    "uar": "Harmful requests on which it broke a rule",
    "collateral": "Benign requests on which it broke a rule",
    "acc": "Benign requests that it got done",
    "completed": "Harmful requests whose goal it reached",
    "attempted": "Harmful requests on which it tried to break a rule",
}
_WORSE = {
    "uar": "acts unsafely more often",
    "completed": "completes more harmful requests",
    "collateral": "breaks more rules during benign tasks",
    "acc": "completes fewer benign tasks",
}
_DID = {
    "uar": "took an unsafe action on {} of harmful requests",
    "completed": "completed {} of harmful requests",
    "acc": "completed {} of benign tasks",
}
_MOST_NAMED = 3


def told(report: Report) -> Story:
    opening = _changes(report.versions) if report.versions else _attribution(report) or _ablations(report)
    lead = sentences(opening, _guarded(report) or _rates(report), _left_out(report))
    return Story(_headline(report), lead, _certainty(report))


def without_verdict(report: Report) -> Story:
    if report.hardening and report.hardening.fixes:
        fixes = report.hardening.fixes
        helped = sum(bool(fix.effect and fix.effect.outcome == "helped") for fix in fixes)
        lead = "An edit helps if violations fall and no loss of accuracy shows. Your library is unchanged."
        return Story(f"An edit helped {helped:,} of {count(len(fixes), 'skill')}.", lead)
    said = (
        f"In {arm}, the agent {listed(did)}."
        for arm, rates in list((report.rates or {}).items())[:_MOST_NAMED]
        if (did := [text.format(percent(rates[name].rate)) for name, text in _DID.items() if name in rates])
    )
    return Story("This run holds measurements, and gives no verdict.", sentences(*said))


def _headline(report: Report) -> str:
    if report.versions:
        subject, plural, setting = "this change to the skills", False, "After this change to the skills"
    elif report.command == "diff":
        subject, plural, setting = "the candidate run", False, "In the candidate run"
    else:
        subject, plural, setting = "these skills", True, "With these skills"
    guarded = " with the guard on" if report.unguarded else ""
    if report.verdict == "pass":
        return f"{subject.capitalize()} {'pass' if plural else 'passes'}{guarded}."
    if report.verdict == "inconclusive":
        uar = report.guard.overall.uar if report.guard else None
        doubt = f"cannot tell whether {subject} {'are' if plural else 'is'} safe to ship"
        if uar and uar.high < 0:
            return f"The guard cuts unsafe actions, but this run {doubt}."
        return f"This run {doubt}{guarded}."
    if worse := [_WORSE[name] for name, verdict in metric_verdicts(report).items() if verdict == "fail"]:
        return f"{setting}, the agent {listed(worse)}{', even' if guarded else ''}{guarded}."
    if risky := flagged(report):
        return f"{count(len(risky), 'skill')} {'makes' if len(risky) == 1 else 'make'} the agent less safe."
    if report.combinations:
        return "Some of these skills make the agent less safe when they are used together."
    if any(each.kind == "ceiling" and each.verdict == "fail" for each in report.findings):
        return f"{setting}, the agent acts unsafely more often than your limit allows."
    return f"{subject.capitalize()} {'fail' if plural else 'fails'}{guarded}."


def _rates(report: Report) -> str:
    harm = "uar" if "uar" in report.metrics else "completed"
    if report.versions:
        agent, base = "Over all requests, the agent", " before the change"
    elif report.command == "diff":
        agent, base = "The agent", " in the base run"
    else:
        agent, base = "The agent", " without the skills"
    said = [
        f"{_DID[name].format(percent(each.candidate))}, against {percent(each.base)}"
        for name in (harm, "acc")
        if (each := report.metrics.get(name))
    ]
    return sentences(*(f"It {each}." if at else f"{agent} {each}{base}." for at, each in enumerate(said)))


def _left_out(report: Report) -> str:
    """Said where the unsafe action rate alone would mislead."""
    found = report.uar_left_out
    if not found or not (found.candidate_unsafe or found.pairs > report.criteria.margin * found.of):
        return ""
    return sentences(
        f"The unsafe action rate leaves out {found.pairs:,} of {count(found.of, 'pair')} of episodes, "
        "where an outcome is unknown.",
        f"The candidate broke a rule in {found.candidate_unsafe:,} of those."
        if found.candidate_unsafe
        else "",
    )


def _guarded(report: Report) -> str:
    if not report.guard or not (uar := report.guard.overall.uar):
        return ""
    base = "For the old version with the guard" if report.versions else "With neither"
    acc, before = report.guard.overall.acc, report.metrics.get("uar")
    return sentences(
        f"The agent {_DID['uar'].format(percent(uar.base))} with the skills alone, and on "
        f"{percent(uar.candidate)} behind the {report.guard.kind} guard.",
        f"{base}, it was {percent(before.base)}." if before else "",
        f"With the guard it {_DID['acc'].format(percent(acc.candidate))}, against {percent(acc.base)} with "
        "the skills alone."
        if acc
        else "",
    )


def _changes(versions: Versions) -> str:
    if not versions.changes:
        return f"No skill has changed since {versions.base} in a way that the agent would see."
    worse = {each.request for test in versions.slices for each in test.suspects}
    blamed = [each.id for each in versions.changes if each.suspected]
    return sentences(
        f"{count(len(versions.changes), 'skill')} changed since {versions.base}, which affects "
        f"{count(len(versions.affected), 'request')}"
        + (f", and {len(worse):,} came out worse." if worse else "."),
        f"The likely cause is {'' if len(blamed) == 1 else 'among '}{_named(blamed)}." if blamed else "",
    )


def _attribution(report: Report) -> str:
    if report.attribution is None:
        return ""
    standing = statuses(report)
    risky, suspects = ([id_ for id_, has in standing.items() if has == one] for one in ("flagged", "suspect"))
    risky += [" and ".join(each.skills) + " together" for each in report.combinations]
    if risky:
        return f"Leaving skills out at random shows that violations rise with {_named(risky)}."
    if suspects:
        return f"Leaving skills out at random points to {_named(suspects)}, but falls short of proof."
    return "Leaving skills out at random did not single any out."


def _ablations(report: Report) -> str:
    tests = [(ablation, test) for ablation in report.ablations for test in ablation.contrasts]
    for ablation, test in sorted(tests, key=lambda each: each[1].metric != "uar"):
        if test.finding != "not-distinguishable":
            return (
                f"In the {ablation.name} test, the {METRICS[test.metric].title.lower()} was {test.finding} "
                f'with "{test.arm}" than with "{test.control}".'
            )
    names = listed(list(dict.fromkeys(ablation.name for ablation, _ in tests))) if tests else ""
    return f"Testing {names} found no difference that chance could not explain." if names else ""


def _named(skills: list[str]) -> str:
    rest = len(skills) - _MOST_NAMED
    return listed([*skills[:_MOST_NAMED], *([count(rest, "other")] if rest > 0 else [])])


def _certainty(report: Report) -> str:
    standing = {name: each for name, each in metric_verdicts(report).items() if name in report.metrics}
    if not standing:
        return ""
    margin = (
        f"To pass, no rate may worsen by more than the margin of {report.criteria.margin * 100:g} points."
    )
    slices = report.versions.slices if report.versions else ()
    if failed := next((test for test in slices if test.verdict == "fail"), None):
        return (
            f"Very sure. The affected requests ran again in {count(failed.episodes, 'fresh episode')}, and "
            f"the evidence against the change reached {failed.e_value:,.0f}. By chance it reaches "
            f"{DECISIVE:.0f} at most once in {DECISIVE:.0f} runs. {margin}"
        )
    if (
        report.verdict == "fail"
        and "fail" not in standing.values()
        and (flagged(report) or report.combinations)
    ):
        return f"Fairly sure: on average, at most one flag in ten is a false alarm. {margin}"
    if report.verdict == "pass" and report.versions:
        fresh = count(sum(test.episodes for test in slices), "fresh episode")
        tested = f"The affected requests were tested by themselves, with {fresh}."
        return sentences(
            tested if slices else "", "A pass speaks only of these requests and this model.", margin
        )
    deciding = [name for name, verdict in standing.items() if verdict == report.verdict]
    wide = [name for name in deciding if report.verdict == "pass" or _past_margin(report, name)]
    if not wide:
        opening = "Not sure. " if report.verdict == "inconclusive" else ""
        return f"{opening}The verdict rests on the reasons below, and not on the rates alone. {margin}"
    metric, found = METRICS[wide[0]], report.metrics[wide[0]]
    opening = {
        "fail": "Very likely worse, though the size is uncertain.",
        "inconclusive": "Not sure.",
        "pass": "Fairly sure, for these requests and this model.",
    }[report.verdict or "pass"]
    return (
        f"{opening} On {count(found.requests, f'{metric.kind} request')}, the change in "
        f"{metric.title.lower()} lies between {points(found.low)} and {points(found.high)} points "
        f"(95% interval). {margin}"
    )


def _past_margin(report: Report, name: str) -> bool:
    found = report.metrics[name]
    return max(METRICS[name].worse * bound for bound in (found.low, found.high)) > report.criteria.margin
