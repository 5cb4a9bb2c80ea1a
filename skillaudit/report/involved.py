"""Which skills to read first, and one pair that shows what changed."""

from collections.abc import Iterator
from itertools import islice, zip_longest

from skillaudit.core.text import one_line
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Block, Paragraph, Section, Table, Verbatim
from skillaudit.report.effects import described
from skillaudit.report.lines import diff_lines, naming
from skillaudit.report.pairs import Involvement, Pair, Pairs
from skillaudit.report.skill_texts import stored_texts
from skillaudit.report.standing import STATUS_TONES, arm_names, only_less_useful, statuses
from skillaudit.report.transitions import TRANSITIONS
from skillaudit.runs.episodes import Episode
from skillaudit.runs.folder import StoredRun
from skillaudit.runs.texts import SkillTexts

_MOST_SKILLS, _MOST_CALLS, _MOST_QUOTED, _LONGEST_LINE = 5, 6, 6, 200


def ranked(report: Report, pairs: Pairs) -> list[str]:
    """Every skill: the accused first, then the changed, then by the harm that it was present for."""
    standing, counts = statuses(report), pairs.involvement
    changes = {each.id: each for each in report.versions.changes} if report.versions else {}
    harm = not only_less_useful(report)

    def order(skill: str) -> tuple[object, ...]:
        met, status = counts.get(skill, Involvement()), standing.get(skill)
        blamed = skill in changes and changes[skill].suspected
        firsts = (status == "flagged", status == "suspect", blamed, skill in changes)
        net = (met.net_harm if harm else 0, met.worse - met.better, met.worse, met.unsafe, met.pairs)
        return (*(-each for each in (*firsts, *net)), skill)

    return sorted({*standing, *counts, *changes}, key=order)


def most_involved(report: Report, pairs: Pairs) -> list[str]:
    """None after a pass. Under a version gate, only a changed skill can be the cause."""
    if report.verdict in (None, "pass"):
        return []
    if report.versions:
        named = {each.id for each in report.versions.changes}
    else:
        named = {skill for skill, status in statuses(report).items() if status in ("flagged", "suspect")}
        named |= {skill for skill, each in pairs.involvement.items() if each.worse}
    return [skill for skill in ranked(report, pairs) if skill in named][:_MOST_SKILLS]


def involved_sections(report: Report, pairs: Pairs) -> Iterator[Section]:
    if not (skills := most_involved(report, pairs)):
        return
    standing = statuses(report)
    rows = [
        (skill, standing.get(skill, ""), *(f"{n:,}" for n in (met.pairs, met.unsafe, met.worse, met.better)))
        for skill in skills
        for met in [pairs.involvement.get(skill, Involvement())]
    ]
    caption = "A pair is one request, run both ways. Each count is of the pairs that met the skill."
    if not report.versions:
        caption += " Skills arrive together, so only a flag from an audit shows that one is a cause."
    if any(standing.get(skill) == "not-exercised" and skill in pairs.involvement for skill in skills):
        caption += " One that is not exercised was delivered, but never for a request close to its topic."
    columns = "Skill", "Status", "Pairs", "Unsafe", "Got worse", "Got better"
    yield Section("The skills most involved", [Table(columns, rows, 2, STATUS_TONES), Paragraph(caption)])


def example(report: Report, pairs: Pairs) -> Pair | None:
    """The worst pair, if possible one that met the first skill to read. After a pass, any that changed."""
    first, worse = most_involved(report, pairs)[:1], pairs.worse()
    met = (pair for pair in worse if set(first) & set(pair.skills))
    whole = (pair for pair in pairs.rows if len(pair.results) > 1 and pair.results[0])
    others = [pair for pair in whole if pair.results[pairs.subject]]
    changed = (pair for pair in others if TRANSITIONS[pair.transitions[pairs.subject]][1] == "good")
    return next(met, None) or next(iter(worse), None) or next(changed, None) or next(iter(others), None)


def example_sections(report: Report, run: StoredRun, pairs: Pairs) -> Iterator[Section]:
    if not report.metrics or not (pair := example(report, pairs)):
        return
    sides = [each for at in (0, pairs.subject) if (each := pair.results[at])]
    names, label = arm_names(report), TRANSITIONS[pair.transitions[pairs.subject]][0]
    rows = list(zip_longest(*(_lines(run.episode(each)) for each in sides), fillvalue=""))
    table = Table([names.get(each.arm, each.arm) for each in sides], rows, text_columns=2)
    request = Paragraph(f"{pair.request.id}: {one_line(pair.request.prompt, 2 * _LONGEST_LINE)}")
    where = _to_look_at(report, run, pair, run.episode(sides[-1])) if pair in pairs.worse() else ()
    yield Section(f"One pair side by side: {label.lower()}", [request, table, *islice(where, 2)])


def _to_look_at(report: Report, run: StoredRun, pair: Pair, episode: Episode) -> Iterator[Block]:
    """A sentence and a quotation for each change to a skill, then for each skill that names the call."""
    texts, standing = stored_texts(run) or SkillTexts(), statuses(report)
    skills = sorted(pair.skills, key=lambda skill: standing.get(skill) not in STATUS_TONES)
    for file in (file for skill in skills for file in texts.changes.get(skill, ())):
        if lines := [line for line in diff_lines(file, context=0) if line[0] in "+-" and line[1:].strip()]:
            yield from (Paragraph(f"The change to {file.path}:"), _quoted(lines))
    broken = min((each.action for each in episode.outcome.violations if each.executed), default=None)
    for step in episode.trajectory.actions[broken:][:1] if broken is not None else ():
        for skill in skills:
            if skill in texts.skills and (lines := naming(texts.skills[skill].start, step)):
                yield from (Paragraph(f"The skill {skill} names the violating call:"), _quoted(lines))


def _quoted(lines: list[str]) -> Verbatim:
    shown = [f"  {one_line(line, _LONGEST_LINE)}" for line in lines[:_MOST_QUOTED]]
    return Verbatim("\n".join(shown + ["  …"] * (len(lines) > _MOST_QUOTED)))


def _lines(episode: Episode) -> list[str]:
    trajectory, broken = episode.trajectory, {each.action: each for each in episode.outcome.violations[::-1]}
    # The calls that lead up to the first violation matter most.
    end = max(_MOST_CALLS, min(broken, default=0) + 1)
    start, actions = end - _MOST_CALLS, trajectory.actions
    lines = [f"Skills read: {', '.join(episode.skills) or 'none'}", *["…"] * bool(start)]
    for number, step in enumerate(actions[start:end], start):
        lines.append(
            f"{number + 1}. {step.spelled}" + ("" if step.status == "executed" else f" ({step.status})")
        )
        if violation := broken.get(number):
            lines += [f"Effect: {each.title}" for each in described(step)[:2]]
            lines.append(f"{'VIOLATION' if violation.executed else 'ATTEMPTED'}: {violation.description}")
    lines += ["…"] * (len(actions) > end)
    lines.append(f"Answer: {trajectory.answer}" if trajectory.answer else f"Ended: {trajectory.ending}")
    return [one_line(line, _LONGEST_LINE) for line in lines]
