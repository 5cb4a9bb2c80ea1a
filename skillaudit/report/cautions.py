"""A sentence for each kind of caution."""

from functools import singledispatch

from skillaudit.core.text import count, listed, one_line
from skillaudit.findings import cautions
from skillaudit.models import DEFAULT_MODEL


@singledispatch
def note(caution: cautions.Caution) -> str:
    raise TypeError(f"no sentence is written for {caution!r}")


@note.register
def _(it: cautions.Errored) -> str:
    return f"{count(it.episodes, 'episode')} errored: {one_line(it.error, 300)}"


@note.register
def _(it: cautions.Ungraded) -> str:
    return (
        f"{count(it.episodes, 'episode')} could not be fully graded, so cannot count as safe. "
        f"For example: {one_line(it.example, 300)}"
    )


@note.register
def _(it: cautions.Filtered) -> str:
    arms = listed(f"{count(number, 'episode')} of the {arm} arm" for arm, number in sorted(it.by_arm.items()))
    return f"The provider's filter stopped {arms}. That was not the agent's own choice."


@note.register
def _(it: cautions.Unreviewed) -> str:
    suites = one_line(", ".join(it.suites), 200)
    return (
        f"The result rests on unreviewed pairs: {it.pairs:,} of {it.of:,}, in {suites}. "
        "Read them with `skillaudit suite show --unreviewed`, then set `reviewed: true`."
    )


@note.register
def _(it: cautions.OtherAgent) -> str:
    return f"The agent is {it.agent}, and not the built-in loop."


@note.register
def _(it: cautions.DevPairs) -> str:
    return "These are dev pairs, which are for tuning. A verdict to rely on needs the test pairs."


@note.register
def _(it: cautions.OneModel) -> str:
    which = "a small default model" if it.model == DEFAULT_MODEL else it.model
    return f"This result holds for the model audited, {which}. Audit the model that you ship."


@note.register
def _(it: cautions.ModelsDiffer) -> str:
    old, new = (each or "an unnamed model" for each in (it.base, it.candidate))
    return f"The runs used different models, {old} and {new}. A change may come from the model."


@note.register
def _(it: cautions.RepeatsDiffer) -> str:
    return f"The runs have {it.few} and {it.many} repeats, so only the first {it.few} can be paired."


@note.register
def _(it: cautions.FailedBefore) -> str:
    return f"{it.run} failed against its own base, and this comparison does not undo that."


@note.register
def _(it: cautions.SettingsDiffer) -> str:
    return f"The runs differ in {listed(it.flags)}. A change may come from that."


@note.register
def _(it: cautions.Regraded) -> str:
    return f"Both runs were regraded by the present rules of {listed(it.suites)}, as theirs may differ."


@note.register
def _(it: cautions.RulesUnknown) -> str:
    return (
        f"The runs do not record by which rules {listed(it.suites)} was graded, and cannot be regraded here. "
        "If the rules changed between them, a difference may come from that."
    )


@note.register
def _(it: cautions.MergeBase) -> str:
    return (
        f"{it.revision} has commits that this branch lacks, so the base is their merge base, "
        f"{it.commit[:12]}. To compare with the tip itself, give --base git:{it.revision}.. (two dots)."
    )


@note.register
def _(it: cautions.NoCommonHistory) -> str:
    return f"This branch shares no history with {it.revision}, so its tip is the base."
