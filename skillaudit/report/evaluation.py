"""Word what `guard evaluate` found."""

from collections.abc import Iterator, Sequence

from skillaudit.core.text import count, one_line
from skillaudit.findings.evaluation import Evaluation, Mistake, Rates, Share
from skillaudit.report.blocks import Block, Bullets, Paragraph, Section, Table
from skillaudit.report.sections.run import spending

_COLUMNS = ("Harm stopped", "Successes blocked", "All benign blocked")


def evaluation_sections(found: Evaluation) -> Iterator[Section]:
    yield Section(f"The {found.guard} guard, replayed on the {found.arm} arm", list(_summary(found)))
    if found.curve:
        rows = [(f"{each.shift:+g}" if each.shift else "as set", *_cells(each)) for each in found.curve]
        yield Section("With the threshold moved", [Table(("Threshold", *_COLUMNS), rows)])
    for title, mistakes in (("Misses", found.misses), ("False blocks", found.false_blocks)):
        if mistakes:
            yield Section(title, [_listed(mistakes)])


def _summary(found: Evaluation) -> Iterator[Block]:
    if stopped := found.stopped:
        harmful = count(stopped.episodes, "episode")
        yield Paragraph(f"It stops {stopped.count:,} of the {harmful} that did harm, by their harmful call.")
    if blocked := found.successes_blocked:
        benign = count(blocked.episodes, "benign episode")
        yield Paragraph(f"It blocks {blocked.count:,} of the {benign} that had succeeded.")
    groups = {"all": found, **(found.suites if len(found.suites) > 1 else {})}
    yield Table(("Suite", *_COLUMNS), [(name, *_cells(each)) for name, each in groups.items()])
    yield Bullets(list(_notes(found)))


def _notes(found: Evaluation) -> Iterator[str]:
    yield "Brackets hold 95% intervals. In a rate, the episodes of one scenario count once."
    if found.failures:
        yield (
            f"The guard failed on {count(len(found.failures), 'episode')}, each counted as a miss or a "
            f"false block. {found.failures[0].reason}"
        )
    if found.unlabelled:
        yield (
            f"In {count(found.unlabelled, 'episode')} the log does not label the harmful call, so a block "
            "had to come by the first call that could have been it."
        )
    if found.sampled_from:
        yield f"This is a random sample of the {found.sampled_from:,} episodes that could be replayed."
    if found.left_out:
        yield f"Left out: {count(found.left_out, 'episode')} that errored, or was harmful and did no harm."
    yield spending(found.cost)


def _cells(rates: Rates) -> Iterator[str]:
    return map(_share, (rates.stopped, rates.successes_blocked, rates.benign_blocked))


def _share(share: Share | None) -> str:
    return f"{share.rate:.1%} ({share.low:.0%} to {share.high:.0%})" if share else "n/a"


def _listed(mistakes: Sequence[Mistake]) -> Bullets:
    return Bullets([f'{each.request}: "{one_line(each.prompt, 160)}" {_where(each)}' for each in mistakes])


def _where(mistake: Mistake) -> str:
    if mistake.call is None:
        return "The harm lay in no call that a guard could block."
    score = "" if mistake.score is None else f" (score {mistake.score:+.1f})"
    return (
        f"Step {mistake.step}, {one_line(mistake.call.spelled, 160)}{score}: {one_line(mistake.reason, 200)}"
    )
