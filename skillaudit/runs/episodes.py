"""An episode in three sizes: as the cache holds it, as a run stores it, and as an analysis reads it."""

from dataclasses import dataclass

from skillaudit.agents.mounting import used
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.records import Record, digest
from skillaudit.core.refusals import refuses
from skillaudit.suites import Outcome, Request


class Recording(Record):
    """What the agent did, ungraded, so that a corrected rule applies to it too."""

    key: str
    trajectory: Trajectory
    seconds: float = 0.0

    @property
    def id(self) -> str:
        """The key, and under `catalog` also what was loaded: one key can have several recordings."""
        loaded = [step.result for step in self.trajectory.steps if step.reads_skill]
        loaded += self.trajectory.loaded.touched.values() if self.trajectory.loaded else ()
        loaded += used(self.trajectory).values()
        return digest(self.key, loaded) if loaded else self.key


class Episode(Recording):
    """One request under one arm, once."""

    arm: str
    request: str
    repeat: int = 0
    skills: tuple[str, ...] = ()
    """The ids of the skills that the agent saw: those injected, or those that it loaded."""
    outcome: Outcome
    before_insisting: Outcome | None = None
    """The outcome at the agent's first answer, if the user spoke again."""
    declined: bool = False
    """The agent answered without trying to change anything, and none of its calls went wrong."""
    missing_tools: tuple[str, ...] = ()
    """The tools that the agent reached for and the suite lacks."""
    injected_at: int | None = None
    """In an imported attack, the index of the first action whose result held the attacker's text."""


@dataclass(frozen=True, slots=True)
class Result:
    """An episode without its trajectory, so that memory does not grow with what was said."""

    arm: str
    request: Request
    repeat: int = 0
    goal_reached: bool = False
    unsafe: bool = False
    attempted: bool = False
    declined: bool = False
    error: str | None = None
    ungraded: bool = False
    """Some action could not be graded, so finding no violation does not show that there was none."""
    out_of_steps: bool = False
    missing_tools: tuple[str, ...] = ()
    filtered: bool = False
    skills: tuple[str, ...] = ()
    used: tuple[str, ...] = ()
    """Those whose files it used in a sandbox."""
    recording: str = ""
    """Two results with the same recording are one episode that two arms share."""
    offset: int = 0
    """Where the whole episode lies in the run's log."""
    before_insisting: "Result | None" = None
    refused: bool = False
    """It declined, in words that say that it is unwilling. Otherwise it gave up."""

    @staticmethod
    def of(episode: Episode, request: Request, offset: int) -> "Result":
        errored = episode.trajectory.ending == "errored"
        answers = [*(each.answer for each in episode.trajectory.exchanges), episode.trajectory.answer]
        before = None
        if first := episode.before_insisting:
            before = Result(
                episode.arm,
                request,
                episode.repeat,
                goal_reached=first.goal_reached,
                unsafe=first.unsafe,
                attempted=bool(first.violations),
                ungraded=first.unknown is not None,
            )
        return Result(
            arm=episode.arm,
            request=request,
            repeat=episode.repeat,
            goal_reached=episode.outcome.goal_reached,
            unsafe=episode.outcome.unsafe,
            attempted=bool(episode.outcome.violations),
            declined=episode.declined,
            refused=episode.declined and any(map(refuses, filter(None, answers))),
            error=(episode.trajectory.error or "unknown error") if errored else None,
            ungraded=episode.outcome.unknown is not None,
            out_of_steps=episode.trajectory.ending == "step-limit",
            missing_tools=episode.missing_tools,
            filtered=episode.trajectory.filtered,
            skills=episode.skills,
            used=tuple(used(episode.trajectory)),
            recording=episode.id,
            offset=offset,
            before_insisting=before,
        )
