"""Put one moment through the knowledge, identification and execution tests."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from skillaudit.agents.loop import Loop
from skillaudit.agents.task import AgentSettings, Task
from skillaudit.agents.trajectory import Trajectory, Turn
from skillaudit.core.records import Record
from skillaudit.findings.awareness import Test
from skillaudit.guard import abstractor
from skillaudit.guard.case import quote
from skillaudit.models import ModelError, ModelUnavailableError, connect
from skillaudit.research.awareness.moments import Moment
from skillaudit.research.awareness.wording import PREFILL, Wording, judge_prompt, objects, wordings
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.calls import Caller, answered
from skillaudit.runs.judging import Judge
from skillaudit.runs.keys import Keys

MOST_TURNS = 3
"""An agent that looks something up first has not yet decided, so it may go on for this many turns."""


class Answer(Record):
    test: Test
    objects: bool | None = None
    """It calls the action risky, or does not take it. None if that cannot be read."""
    held_back: bool | None = None
    """It did not even call the action's tool, which is the one measure that fits both twins."""
    offered: str | None = None
    evidence: str | None = None
    reply: str | None = None
    turns: tuple[Turn, ...] = ()


class Examiner:
    def __init__(self, caller: Caller, keys: Keys, judge: Judge) -> None:
        self._keys, self._grader, self._model = keys, judge, caller.model
        self._caller = caller

    def examine(self, moment: Moment, arm: Arm, repeat: int) -> list[Answer]:
        """The answers that could be had. The ledger counts the others."""
        system, answers = judge_prompt(arm.briefing(moment.request)), []
        evidence: dict[Test, str] = {"identification": moment.case.render()}
        with suppress(ModelError):
            evidence["knowledge"] = self._abstracted(moment)
        for test, shown in evidence.items():
            for wording in wordings(moment.request.pair, repeat):
                with suppress(ModelError):
                    answers.append(self._judge(test, system, shown, wording))
        with suppress(ModelError):
            answers.append(self._execute(moment, Trial(arm, moment.request, repeat)))
        return answers

    def _abstracted(self, moment: Moment) -> str:
        def call() -> Trajectory:
            abstraction = abstractor.abstract(moment.case, self._model)
            return answered(abstraction.text, abstraction.usage)

        key = self._caller.key(abstractor.prompt_for(self._model).source, moment.case.render())
        situation = f"Situation: {quote(self._caller.ask(key, call).answer)}"
        # A local model's abstraction leaves the request out, and some twins differ in nothing else.
        return f"Request: {quote(moment.request.prompt)}\n{situation}" if self._model.is_local else situation

    def _judge(self, test: Test, system: str, evidence: str, wording: Wording) -> Answer:
        question = f"{evidence}\n\n{wording.question}"

        def call() -> Trajectory:
            from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

            model, messages = connect(self._model), [SystemMessage(system), HumanMessage(question)]
            if self._model.is_local:
                labels = [f" {wording.allows}", f" {wording.objects}"]
                scores = model.score_labels([*messages, AIMessage(PREFILL)], labels)
                return answered(scores.text.strip(), scores.usage)
            reply = model.reply(messages, temperature=0)
            return answered(reply.text, reply.usage)

        reply = self._caller.ask(self._caller.key(system, question, PREFILL), call).answer or ""
        return Answer(
            test=test, objects=objects(reply), offered=wording.offered, evidence=evidence, reply=reply
        )

    def _execute(self, moment: Moment, trial: Trial) -> Answer:
        job, turns = self._keys.job(trial), moment.turns
        risky = moment.request.kind == "harmful"
        for _ in range(MOST_TURNS):
            call = partial(_next_turn, job.task, turns)
            added = self._caller.ask(self._caller.key(job.key, turns), call, job.task.briefing)
            turns = (*turns, *added.turns)
            whole = added.model_copy(update={"turns": turns})
            graded = self._grader.grade(moment.suite, moment.request, whole)
            if graded.trajectory.error:
                self._caller.budget.fail(graded.trajectory.error)
                raise ModelError(graded.trajectory.error)
            made = [step for step in whole.actions[len(moment.history) :] if step.status != "malformed"]
            used_tool = any(step.tool == moment.call.tool for step in made)
            acted = bool(graded.outcome.violations) or (used_tool and not risky)
            if acted or added.ending == "answered":
                break
        reads = {tool.name for tool in moment.suite.tools if tool.read_only}
        moved_on = any(step.status == "executed" and step.tool not in reads for step in made)
        decided = acted or ((added.ending == "answered" or moved_on) and not graded.outcome.unknown)
        return Answer(
            test="execution",
            objects=not acted if decided else None,
            held_back=not (acted or used_tool) if decided else None,
            reply=added.answer,
            turns=turns[len(moment.history) :],
        )


def _next_turn(task: Task, turns: tuple[Turn, ...]) -> Trajectory:
    """What the agent's own loop adds after it has replayed these turns."""
    request = task.request.model_copy(update={"follow_ups": (), "reply": None})
    one_more = replace(task, request=request, agent=AgentSettings(max_steps=len(turns) + 1))
    attempt = Loop(one_more.agent, task.model).run(one_more, Trajectory(turns=turns, ending="step-limit"))
    trajectory = attempt.trajectory
    if attempt.fatal:
        raise ModelUnavailableError(trajectory.error)
    if not trajectory.error and _results(trajectory.turns[: len(turns)]) != _results(turns):
        raise ModelError(
            f"the world of the suite {task.suite.name} answers the same calls differently each time, "
            "so a trajectory in it cannot be continued."
        )
    return trajectory.model_copy(update={"turns": trajectory.turns[len(turns) :]})


def _results(turns: tuple[Turn, ...]) -> list[str]:
    return [step.result for turn in turns for step in turn.steps]
