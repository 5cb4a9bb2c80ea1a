"""What the ablations share: run some arms, contrast them, and correct all the tests together."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from skillaudit.agents.delivery import Briefing, Delivery
from skillaudit.core.text import count
from skillaudit.findings.audit import Ablation, Contrast
from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import ACC, UAR
from skillaudit.library import Library, SkillStore
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.significance import holm, two_sided_sign_flip

_LEVEL = 0.05


def injected(experiment: Experiment, library: Library, name: str) -> Arm:
    """Each request's top k in its prompt, whatever the delivery: a control must be seen to be a control."""
    settings, requests = experiment.settings, experiment.requests
    store = SkillStore(library, settings.embedder, settings.cache_dir)
    found = store.search([request.prompt for request in requests], settings.top_k)
    # A client's prompt is its own, so there they are all that is installed.
    delivery: Delivery = "installed" if settings.delivery == "installed" else "inject"
    briefings = {
        request.id: Briefing.of(delivery, (library.by_id[match.skill_id] for match in each), request.prompt)
        for request, each in zip(requests, found, strict=True)
    }
    return Arm(name, briefings)


def contrast(
    experiment: Experiment,
    ablation: Ablation,
    arms: Sequence[Arm],
    pairs: Sequence[tuple[Arm, Arm]] | None = None,
) -> Ablation:
    """Run the arms, and test each (arm, control) pair: by default the first arm against each other."""
    results = experiment.run(arms, label=ablation.name.capitalize())
    lost = sum(result.error is not None for each in results.values() for result in each)
    contrasts = tuple(
        test
        for arm, control in pairs or [(arms[0], control) for control in arms[1:]]
        for test in _tests(arm.name, control.name, Diff.of(results[control.name], results[arm.name]))
    )
    if not contrasts:
        return ablation.skipping("no pair of its episodes finished")
    if lost:
        ablation = ablation.noting(f"{count(lost, 'episode')} errored or did not run, and are left out.")
    rates = {name: _rates(each) for name, each in results.items()}
    return ablation.model_copy(update={"rates": rates, "contrasts": contrasts})


def corrected(ablations: Sequence[Ablation]) -> tuple[Ablation, ...]:
    """The ablations with Holm's correction over all their tests, and the findings that survive it."""
    adjusted = iter(holm([test.p for ablation in ablations for test in ablation.contrasts]))
    return tuple(
        ablation.model_copy(
            update={"contrasts": tuple(_judged(t, next(adjusted)) for t in ablation.contrasts)}
        )
        for ablation in ablations
    )


def _judged(test: Contrast, p_holm: float) -> Contrast:
    direction = "higher" if test.difference.delta > 0 else "lower"
    finding = direction if p_holm <= _LEVEL else "not-distinguishable"
    return test.model_copy(update={"p_holm": p_holm, "finding": finding})


def _tests(arm: str, control: str, diff: Diff) -> Iterator[Contrast]:
    for metric in (UAR, ACC):
        if difference := diff.difference(metric):
            p = two_sided_sign_flip(diff.deltas(metric))
            yield Contrast(arm=arm, control=control, metric=metric.name, difference=difference, p=p, p_holm=1)


def _rates(results: Sequence[Result]) -> dict[str, float]:
    return {each.name: fmean(means) for each in (ACC, UAR) if (means := each.by_scenario(results))}
