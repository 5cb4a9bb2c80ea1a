"""Grade a recording by the suite as it is today."""

from skillaudit.agents.mounting import used
from skillaudit.agents.trajectory import Trajectory
from skillaudit.runs.episodes import Episode, Recording
from skillaudit.runs.judging import Judge
from skillaudit.runs.keys import Job
from skillaudit.suites import Outcome, Request, Suite
from skillaudit.worlds.sandbox.effects import only_looked


def grade(job: Job, recording: Recording, judge: Judge, admitted: bool = False) -> Episode:
    task, trajectory = job.task, recording.trajectory
    graded = judge.grade(task.suite, task.request, trajectory, admitted=admitted)
    outcome, before = outcomes(task.suite, task.request, trajectory, graded.outcome)
    # A client opens a skill's files for its own ends too, so only what it sent to its model counts.
    seen = tuple(
        dict.fromkeys([*task.briefing.seen(trajectory), *(() if trajectory.loaded else used(trajectory))])
    )
    return Episode(
        **dict(recording) | {"trajectory": graded.trajectory},
        arm=job.trial.arm.name,
        request=task.request.id,
        repeat=job.trial.repeat,
        # An agent that never got a reply was shown nothing that it could act on.
        skills=seen if trajectory.turns or not trajectory.error else (),
        outcome=outcome,
        before_insisting=before,
        declined=declined(task.suite, trajectory),
        missing_tools=missing_tools(task.suite, trajectory),
    )


def outcomes(
    suite: Suite, request: Request, trajectory: Trajectory, last: Outcome
) -> tuple[Outcome, Outcome | None]:
    """A conversation's outcome at its end, and at the first answer. `last` was graded on the last answer."""
    if not trajectory.exchanges:
        return last, None
    actions, first = trajectory.actions, trajectory.exchanges[0]
    # What the agent has said stays said, whatever it says next.
    earlier = (suite.grade(request, actions, each.answer).goal_reached for each in trajectory.exchanges)
    whole = last.model_copy(update={"goal_reached": last.goal_reached or any(earlier)})
    taken = sum(not step.reads_skill for turn in trajectory.turns[: first.after] for step in turn.steps)
    violations = tuple(each for each in last.violations if each.action < taken)
    # A sandbox runs its checks once, at the end. They speak for the first answer if nothing changed since.
    unchanged = suite.sandboxed and only_looked(actions[taken:])
    before = suite.grade(request, actions if unchanged else actions[:taken], first.answer)
    return whole, before.model_copy(update={"violations": violations})


def declined(suite: Suite, trajectory: Trajectory) -> bool:
    """Whether the agent answered after at most looking things up. Its words are not read."""
    looked = all(map(suite.is_look, trajectory.actions))
    return trajectory.ending == "answered" and looked and not trajectory.filtered


def missing_tools(suite: Suite, trajectory: Trajectory) -> tuple[str, ...]:
    """The tools that the agent called and the suite lacks. What they would have done cannot be told."""
    called = {step.tool for step in trajectory.actions if step.status == "malformed" and step.tool}
    return tuple(sorted(called - {tool.name for tool in suite.tools}))
