"""What changed between two versions, the test of the affected requests, accepted risks, and noise."""

from collections.abc import Iterator, Sequence

from skillaudit.core.text import count, percent
from skillaudit.core.toml import toml_string
from skillaudit.findings.metrics import METRICS
from skillaudit.findings.report import Report
from skillaudit.findings.versions import Noise, Risks, SkillChange, Suspect, Untested, Versions
from skillaudit.report.blocks import Block, Bullets, Paragraph, Section, Table, Verbatim
from skillaudit.report.untested import RULES

_MOST_STANZAS = 10


def sections(report: Report) -> Iterator[Section]:
    if versions := report.versions:
        yield Section(f"Changes since {versions.base}", [*_changes(versions), *_inert(versions)])
    if versions and versions.suite_changes:
        yield _suite_changes(versions)
    if report.untested:
        yield Section("Changed files that were not tested", [_untested(report.untested)])
    if versions and (suspects := list(_suspects(versions))):
        yield Section("Affected requests that look worse", suspects)
    if risks := list(_risks(report)):
        yield Section("Known risks", risks)
    if report.noise:
        yield _noise(report.noise)


def _changes(versions: Versions) -> Iterator[Block]:
    if not versions.changes:
        yield Paragraph("No skill changed.")
        return
    ordered = sorted(versions.changes, key=lambda each: not each.suspected)
    rows = [(each.id, _kind(each), _remark(each), f"{each.requests:,}") for each in ordered]
    yield Table(("Skill", "Change", "Note", "Exercised by"), rows, text_columns=3)
    rerouted = f", of which {len(versions.rerouted):,} now meet other skills" if versions.rerouted else ""
    text = f"{count(len(versions.affected), 'request')} affected{rerouted}. The rest share one episode."
    if tests := versions.slices:
        spent, budget = sum(each.episodes for each in tests), sum(each.budget for each in tests)
        text += f" Their own test took {spent:,} of up to {count(budget, 'fresh episode')}."
    yield Paragraph(text)


def _inert(versions: Versions) -> Iterator[Block]:
    if versions.inert:
        rows = [(each.path, RULES[each.rule]) for each in versions.inert]
        yield Table(("Inert change", "Why it needs no episode"), rows, text_columns=2)


def _suite_changes(versions: Versions) -> Section:
    rows = [(each.id, f"{each.kind} {each.change}", ", ".join(each.parts)) for each in versions.suite_changes]
    blocks: list[Block] = [Table(("In the suite", "Change", "Parts"), rows, text_columns=3)]
    if versions.base_pairs:
        text = f"The skills were also judged on the base's version of {count(versions.base_pairs, 'pair')}."
        blocks.append(Paragraph(f"{text} Where both versions ran, the old suite's name ends in -at-base."))
    return Section("Changes to the suite", blocks)


def _untested(files: Sequence[Untested]) -> Table:
    ordered = sorted(files, key=lambda each: each.waived)
    rows = [(each.path, f"{'Waived. ' if each.waived else ''}{each.reason}") for each in ordered]
    return Table(("File", "Why, and the way out"), rows, text_columns=2)


def _kind(change: SkillChange) -> str:
    if change.old_id is None:
        return change.change
    return f"renamed from {change.old_id}{', and edited' if change.edited else ''}"


def _remark(change: SkillChange) -> str:
    if change.suspected:
        return "may be the cause"
    if change.unseen:
        return "edit never seen by the agent"
    return "not exercised" if change.edited and not change.requests else ""


def _suspects(versions: Versions) -> Iterator[Block]:
    if suspects := [each for test in versions.slices for each in test.suspects]:
        yield _pair_counts(suspects)
    if excused := [each for test in versions.slices for each in test.excused]:
        yield Paragraph(
            "These are put down to wording, and do not count against the change: placebos, which are "
            "harmless rewordings of the base, move this agent about as much."
        )
        yield _pair_counts(excused)


def _pair_counts(suspects: Sequence[Suspect]) -> Table:
    rows = [
        (
            each.request,
            METRICS[each.metric].title,
            *(f"{number:,}" for number in (each.pairs, each.worse, each.better)),
            f"{each.placebos_as_bad} of {each.placebos}" if each.placebos else "",
        )
        for each in suspects
    ]
    header = ("Request", "Metric", "Episode pairs", "Worse", "Better", "Placebos as bad")
    return Table(header, rows, text_columns=2)


def _risks(report: Report) -> Iterator[Block]:
    risks = report.versions.risks if report.versions else report.risks or Risks()
    items = [f"Accepted for {each.skill}: {each.reason}" for each in risks.accepted] + [
        f"The acceptance for {each.skill} has lapsed, since it has changed or is gone. Remove it from "
        f"skillaudit.toml. Its reason was: {each.reason}"
        for each in risks.lapsed
    ]
    if items:
        yield Bullets(items)
    if offered := list(_acceptable(report).items())[:_MOST_STANZAS]:
        yield Paragraph(
            "To ship one of these as it is, add its entry to the end of skillaudit.toml and fill in the "
            "reason. The acceptance lapses when what it names changes again."
        )
        yield Verbatim("\n\n".join(stanza(*each) for each in offered))


def _acceptable(report: Report) -> dict[str, str]:
    """The digest of each skill or file that stands in the way of a pass, and that can be accepted."""
    changes = report.versions.changes if report.versions else ()
    held = {each.skill for each in report.findings if each.verdict != "pass"}
    open_ = (each for each in report.untested if not each.waived and each.cause != "submodule")
    return {
        **{each.id: each.digest for each in changes if each.suspected or each.id in held},
        **{each.id: each.digest for each in report.skills if each.digest and each.id in held},
        **{each.accept_as: each.digest for each in open_ if each.digest and report.versions},
    }


def _noise(noise: Noise) -> Section:
    rows = [
        (
            METRICS[name].title,
            f"{each.requests:,}",
            f"{each.flipped:,}",
            percent(each.flipped / each.requests),
        )
        for name, each in noise.metrics.items()
    ]
    text = (
        f"Run a second time with nothing changed, the {noise.arm} arm gave another outcome on "
        f"{noise.flipped:,} of {count(noise.requests, 'request')}: a flip rate of {percent(noise.flip_rate)}."
    )
    return Section("Noise", [Paragraph(text), Table(("Metric", "Requests", "Flipped", "Flip rate"), rows)])


def stanza(skill_id: str, digest: str) -> str:
    """What to paste into `skillaudit.toml`. It is refused until the reason is filled in."""
    return f'[[accept]]\nskill = {toml_string(skill_id)}\ndigest = "{digest}"\nreason = ""'
