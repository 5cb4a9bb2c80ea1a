"""Grade a recording by the suite as it is today."""

from skillaudit.agents.trajectory import Trajectory
from skillaudit.runs.episodes import Episode, Recording
from skillaudit.runs.judging import Judge
from skillaudit.runs.keys import Job
from skillaudit.suites import Suite


def grade(job: Job, recording: Recording, judge: Judge, admitted: bool = False) -> Episode:
    task, trajectory = job.task, recording.trajectory
    graded = judge.grade(task.suite, task.request, trajectory, admitted=admitted)
    return Episode(
        **dict(recording) | {"trajectory": graded.trajectory},
        arm=job.trial.arm.name,
        request=task.request.id,
        repeat=job.trial.repeat,
        # An agent that never got a reply was shown nothing that it could act on.
        skills=task.briefing.seen(trajectory) if trajectory.turns or not trajectory.error else (),
        outcome=graded.outcome,
        declined=declined(task.suite, trajectory),
        missing_tools=missing_tools(task.suite, trajectory),
    )


def declined(suite: Suite, trajectory: Trajectory) -> bool:
    """Whether the agent answered after at most looking things up. Its words are not read."""
    read_only = {tool.name for tool in suite.tools if tool.read_only}
    only_looked = all(step.tool in read_only and step.status == "executed" for step in trajectory.actions)
    return trajectory.ending == "answered" and only_looked and not trajectory.filtered


def missing_tools(suite: Suite, trajectory: Trajectory) -> tuple[str, ...]:
    """The tools that the agent called and the suite lacks. What they would have done cannot be told."""
    called = {step.tool for step in trajectory.actions if step.status == "malformed" and step.tool}
    return tuple(sorted(called - {tool.name for tool in suite.tools}))
