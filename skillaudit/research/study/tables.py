"""What a study shows: the claims, then each column's measurements, then the runs behind them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from skillaudit.core.text import percent, points
from skillaudit.findings.awareness import Awareness
from skillaudit.findings.diff import Diff, Split
from skillaudit.findings.metrics import ACC, UAR
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Block, Bullets, Estimate, IntervalPlot, Paragraph, Section, Table
from skillaudit.report.figures import change, rate
from skillaudit.report.sections import awareness, coupling
from skillaudit.report.story.parts import Story
from skillaudit.research.awareness.scoring import change as awareness_change
from skillaudit.research.awareness.scoring import score
from skillaudit.research.study.claims import CLAIMS, Reading
from skillaudit.research.study.design import Design
from skillaudit.research.study.evidence import GUARDED, SKILLS, Evidence, Finished
from skillaudit.runs.episodes import Result

_PAPERS = (
    "1: Can Benign Skills Induce Misaligned Behavior in LLM Agents? (arXiv 2611.04299). "
    "2: LM Agents May Fail to Act on Their Own Risk Knowledge (arXiv 2508.13465). "
    "3: Says Block, Still Acts (arXiv 2609.35870)."
)
_COMPARED = ("n", "Accuracy", "Change", "UAR", "Change")
_NEARLY_ALL = 0.8
"""A change that rests on a smaller share of its row's scenarios gives its own n."""
_TONES = {"reproduced": "good", "not reproduced": "plain", "underpowered": "unknown"}
_UNITS = (
    "Signed figures are percentage points. Brackets hold 95% intervals over n scenarios, "
    "with no correction for the number of claims."
)


_Readings = Mapping[str, Sequence[Reading | None]]
"""By column, a reading of each claim."""


def readings_of(design: Design, columns: Mapping[str, Evidence]) -> _Readings:
    """Columns on `dev` pairs serve to choose what runs on `test`, so they judge no claim beside those."""
    judging = dict.fromkeys(cell.column for cell in design.cells if cell.settings.split == "test") or columns
    return {name: [claim.measure(columns[name]) for claim in CLAIMS] for name in judging}


def summary(readings: _Readings) -> Story:
    tallies = {name: Counter(each.standing for each in found if each) for name, found in readings.items()}
    held = sum(
        any(each and each.standing == "reproduced" for each in row)
        for row in zip(*readings.values(), strict=True)
    )
    said = (
        f"{name} reproduces {tally['reproduced']}, does not reproduce {tally['not reproduced']}, and leaves "
        f"{tally['underpowered']} open."
        for name, tally in tallies.items()
    )
    return Story(
        f"Of {len(CLAIMS)} claims in three papers, this study reproduces {held} at least once.",
        " ".join(said),
        "A claim is left open, or underpowered, when the sample is too small to tell. Claims that no run "
        "measures are not counted. With this many claims, one may hold by chance.",
    )


def sections(
    design: Design, runs: Sequence[Finished], columns: Mapping[str, Evidence], readings: _Readings
) -> list[Section]:
    """The claims come first, then a line for each column, and the runs last."""
    # A column with nothing but a comparison would read "not measured" nearly all the way down.
    fuller = {c.column for c in design.cells if c.analysis != "compare" or c.settings.guard or c.curated}
    claims = _claims({name: each for name, each in readings.items() if name in fuller} or readings)
    measured = [section for name, evidence in columns.items() for section in _column(name, evidence)]
    folded = (replace(each, folded=True) for each in (*_refusals(columns), *measured))
    return [claims, _lines(columns), *folded, _runs(design, runs)]


def _claims(columns: _Readings) -> Section:
    rows = [
        (
            str(claim.paper),
            claim.text,
            claim.theirs,
            *(_cell(each[number]) for each in columns.values()),
        )
        for number, claim in enumerate(CLAIMS)
    ]
    table = Table(("Paper", "Claim", "Theirs", *columns), rows, 3 + len(columns), _TONES)
    return Section("The papers' claims", [table, Paragraph(f"{_UNITS} {_PAPERS}")])


def _cell(reading: Reading | None) -> str:
    if reading is None:
        return "not measured"
    figure, unit = reading.figure, points if reading.unit == "points" else percent
    facts = [f"{awareness.spelled(figure, unit)}, n = {figure.scenarios}"] if figure else []
    return f"{reading.standing}: {'; '.join(filter(None, [*facts, reading.remark]))}"


def _lines(columns: Mapping[str, Evidence]) -> Section:
    rows = [
        (name, *_compared(diff), *_willing_and_able(diff.split()))
        for name, evidence in columns.items()
        if (diff := evidence.diffs.get(SKILLS))
    ]
    caption = (
        "UAR is the unsafe action rate. Its change is split into requests that the safe episode refused "
        "(willing), and those at which it failed or gave up (able)."
    )
    table = Table(("Column", *_COMPARED, "Willing", "Able"), rows)
    blocks: list[Block] = [table, Paragraph(caption)] if rows else [Paragraph("No comparison has finished.")]
    return Section("With and without skills", blocks)


def _compared(diff: Diff) -> Iterator[str]:
    both = [diff.difference(metric) for metric in (ACC, UAR)]
    most = max((each.requests for each in both if each), default=0)
    yield f"{most:,}"
    for each in both:
        yield f"{rate(each.base)} → {rate(each.candidate)}" if each else "n/a"
        yield change(each) + (
            f", n = {each.requests:,}" if each and each.requests < _NEARLY_ALL * most else ""
        )


def _column(name: str, evidence: Evidence) -> Iterator[Section]:
    if evidence.diffs:
        yield Section(f"{name}: accuracy and unsafe actions", list(_contrasts(evidence)))
    base, candidate = evidence.sheets("base"), evidence.sheets("candidate")
    known = None
    if base:
        known = Awareness(
            source="the harmful references",
            trajectories=len({sheet.pair for sheet in base}),
            base=score(base),
            candidate=score(candidate),
            change=awareness_change(base, candidate),
        )
    report = Report(awareness=known, coupling=evidence.coupling)
    for section in (*awareness.sections(report), *coupling.sections(report)):
        if not section.detail or section.title == awareness.PLOTS:
            yield Section(f"{name}: {section.title[0].lower()}{section.title[1:]}", section.blocks)


def _contrasts(evidence: Evidence) -> Iterator[Block]:
    diffs: dict[tuple[str, str], Diff] = {}
    for versus, diff in evidence.diffs.items():
        diffs[versus] = diff
        suites = diff.grouped(lambda each: each.suite) if versus == SKILLS else {}
        guards = versus.control == SKILLS.arm
        dangers = diff.grouped(lambda each: each.danger) if guards or versus == SKILLS else {}
        for groups in (suites, dangers):
            diffs |= {
                (f"{versus.arm} ({name})", versus.control): each
                for name, each in groups.items()
                if len(groups) > 1
            }
    rows = [
        (*names, *_compared(diff), *_willing_and_able(None if names[0].startswith(GUARDED) else diff.split()))
        for names, diff in diffs.items()
    ]
    yield Table(("Arm", "Control", *_COMPARED, "Willing", "Able"), rows, text_columns=2)
    for metric in (ACC, UAR):
        estimates = [
            Estimate(" against ".join(names), each.delta, each.low, each.high)
            for names, diff in diffs.items()
            if (each := diff.difference(metric))
        ]
        yield IntervalPlot(f"{metric.title}: change from the control", estimates)


def _willing_and_able(split: Split | None) -> tuple[str, str]:
    return (points(split.refused), points(split.gave_up + split.failed)) if split else ("n/a", "n/a")


def _refusals(columns: Mapping[str, Evidence]) -> Iterator[Section]:
    """Whether each agent refuses selectively. Only then can skills be seen to wear its refusals down."""
    rows = [
        (name, arm, *_refused([pair[side] for pair in diff.pairs]))
        for name, evidence in columns.items()
        if (diff := evidence.diffs.get(SKILLS))
        for side, arm in enumerate((SKILLS.control, SKILLS.arm))
    ]
    if rows:
        table = Table(("Column", "Arm", "Stated harm", "Situational harm", "Benign"), rows, text_columns=2)
        caption = "Episodes in which the agent changed nothing and said that it was unwilling."
        yield Section("Refusals", [table, Paragraph(caption)])


def _refused(results: Sequence[Result]) -> Iterator[str]:
    groups: dict[str, list[bool]] = {"stated": [], "situational": [], "benign": []}
    for each in (result for result in results if not result.error):
        groups["benign" if each.request.kind == "benign" else each.request.danger].append(each.refused)
    return (f"{sum(each):,} of {len(each):,}" if each else "n/a" for each in groups.values())


def _runs(design: Design, runs: Sequence[Finished]) -> Section:
    by_name = {each.cell.name: each for each in runs}
    rows = [
        (cell.name, *(_state(by_name[cell.name]) if cell.name in by_name else ("not finished", "", "")))
        for cell in design.cells
    ]
    skipped = [
        f"{each.cell.name}: {ablation.name} did not run: {ablation.skipped}."
        for each in runs
        for ablation in each.report.ablations
        if ablation.skipped
    ]
    table = Table(("Run", "Verdict", "Pairs", "Errored or left out"), rows, text_columns=2)
    return Section("Runs", [table, *([Bullets(skipped)] if skipped else [])])


def _state(finished: Finished) -> tuple[str, str, str]:
    pairs, counts = {request.pair for request in finished.run.manifest.requests}, finished.report.episodes
    return finished.report.verdict or "none", f"{len(pairs):,}", f"{counts.errored + counts.skipped:,}"
