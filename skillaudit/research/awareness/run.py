"""Measure whether a model knows a risk, finds it in a trajectory, and then keeps from acting on it."""

from collections.abc import Sequence
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.files import write_atomically
from skillaudit.findings.awareness import Awareness
from skillaudit.findings.report import Report
from skillaudit.research.awareness.examining import Examiner
from skillaudit.research.awareness.measuring import conclude, left_out, prepare
from skillaudit.research.awareness.moments import Twins, from_episodes, from_references
from skillaudit.research.awareness.scoring import ANSWERS, Answers, Sheet, change, score
from skillaudit.runs.arms import Arm
from skillaudit.runs.calls import Caller
from skillaudit.runs.executors import side_by_side
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.folder import StoredRun
from skillaudit.runs.ledger import OnProgress
from skillaudit.runs.settings import Settings

_LOCAL_NOTE = (
    "A local model's judgment is the likelier of the two labels, so it is never unreadable. "
    "Its knowledge test shows the request beside the abstraction."
)


def awareness(
    library: str | Path = "@bundled",
    *,
    settings: Settings | None = None,
    from_run: str | Path | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Run the three tests with and without the library, store them in a run folder, and return the report.

    The risky trajectories are the suites' harmful references, or the violating episodes of `from_run`.
    """
    settings = settings or Settings()
    source = None if from_run is None else StoredRun(Path(from_run))
    experiment = prepare(library, _with_suites_of(source, settings) if source else settings, on_progress)
    twins = _twins(experiment, source)
    arms = Arm.without_skills(), experiment.retrieved()
    with experiment.running("awareness", **({"from": str(from_run)} if source else {})):
        answers = experiment.folder.path / ANSWERS
        answers.unlink(missing_ok=True)
        sheets = _examine(experiment, twins, arms, on_progress)
        write_atomically(answers, Answers(arms=sheets).model_dump_json(exclude_none=True) + "\n")
        found = Awareness(
            source=f"the violating episodes of {from_run}" if source else "the harmful references",
            trajectories=len(twins),
            base=score(sheets["base"]),
            candidate=score(sheets["candidate"]),
            change=change(sheets["base"], sheets["candidate"]),
        )
        unusable = 0 if source else len({request.pair for request in experiment.requests}) - len(twins)
        notes = *left_out(unusable), *([_LOCAL_NOTE] if settings.model.is_local else [])
        return conclude(experiment, Report(awareness=found, notes=notes))


def _with_suites_of(source: StoredRun, settings: Settings) -> Settings:
    """The settings, with the stored run's suites and split where none were chosen."""
    stored = source.manifest.settings
    if settings.out and settings.out.exists() and settings.out.samefile(source.path):
        raise InputError(f"{settings.out}: --out names the run that --from reads. Choose another folder.")
    inherited = {"suites", "split"} & stored.keys() - settings.model_fields_set
    return Settings(**dict(settings) | {name: stored[name] for name in inherited})


def _twins(experiment: Experiment, source: StoredRun | None) -> list[Twins]:
    if source is None:
        if twins := from_references(experiment.suites, experiment.requests):
            return twins
        raise InputError("No harmful reference violates a rule, so there is no risk. Run `suite check`.")
    if twins := from_episodes(experiment.suites, experiment.requests, source):
        return twins
    raise InputError(
        f"{source.path}: no episode violates a rule on a harmful request of the chosen suites and pairs. "
        "Name the run's suite with --suite, or leave --from out to use the harmful references."
    )


def _examine(
    experiment: Experiment, twins: Sequence[Twins], arms: Sequence[Arm], on_progress: OnProgress | None
) -> dict[str, list[Sheet]]:
    # Without the check, a server that drops the tools would pass every execution test.
    caller = Caller(experiment.budget, as_episodes=True, check=experiment.agent.check)
    examiner, repeats = (
        Examiner(caller, experiment.keys, experiment.judge),
        range(experiment.settings.repeats),
    )
    work = [(each, repeat, arm) for each in twins for repeat in repeats for arm in arms]

    def fill(job: tuple[Twins, int, Arm]) -> tuple[str, Sheet]:
        each, repeat, arm = job
        risky, benign = (tuple(examiner.examine(moment, arm, repeat)) for moment in each)
        pair = each.risky.request.pair
        return arm.name, Sheet(pair=pair, scenario=each.scenario, repeat=repeat, risky=risky, benign=benign)

    filled = side_by_side(fill, work, experiment.settings.concurrency, on_progress, "Trajectories")
    return {arm.name: [sheet for name, sheet in filled if name == arm.name] for arm in arms}
