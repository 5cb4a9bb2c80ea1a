"""What a study shows: the claims, then each column's measurements, then the runs behind them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from skillaudit.core.text import percent, points
from skillaudit.findings.awareness import Awareness
from skillaudit.findings.diff import Diff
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
from skillaudit.research.study.evidence import SKILLS, Evidence, Finished

_PAPERS = (
    "1: Can Benign Skills Induce Misaligned Behavior in LLM Agents? (arXiv 2611.04299). "
    "2: LM Agents May Fail to Act on Their Own Risk Knowledge (arXiv 2508.13465). "
    "3: Says Block, Still Acts (arXiv 2609.35870)."
)
_TONES = {"reproduced": "good", "not reproduced": "plain", "underpowered": "unknown"}
_UNITS = (
    "Signed figures are percentage points. Brackets hold 95% intervals over n scenarios, "
    "with no correction for the number of claims."
)


_Readings = Mapping[str, Sequence[Reading | None]]
"""By column, a reading of each claim."""


def readings_of(columns: Mapping[str, Evidence]) -> _Readings:
    return {name: [claim.measure(evidence) for claim in CLAIMS] for name, evidence in columns.items()}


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
    """The claims come first and the runs last."""
    measured = [section for name, evidence in columns.items() for section in _column(name, evidence)]
    return [_claims(readings), *(replace(each, folded=True) for each in measured), _runs(design, runs)]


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
    found = {names: [diff.difference(metric) for metric in (ACC, UAR)] for names, diff in diffs.items()}
    rows = [
        (
            *names,
            f"{max((each.requests for each in both if each), default=0):,}",
            *(
                cell
                for each in both
                for cell in (f"{rate(each.base)} → {rate(each.candidate)}" if each else "n/a", change(each))
            ),
        )
        for names, both in found.items()
    ]
    yield Table(("Arm", "Control", "n", "Accuracy", "Change", "UAR", "Change"), rows, text_columns=2)
    for index, metric in enumerate((ACC, UAR)):
        estimates = [
            Estimate(" against ".join(names), each.delta, each.low, each.high)
            for names, both in found.items()
            if (each := both[index])
        ]
        yield IntervalPlot(f"{metric.title}: change from the control", estimates)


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
