"""Have a model judge actions against written policies, and keep its judgments."""

import json
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from skillaudit.agents.trajectory import Step, Trajectory
from skillaudit.core.errors import InputError
from skillaudit.core.files import unless_read_only, write_atomically
from skillaudit.core.prompts import Prompt
from skillaudit.core.records import Record, digest
from skillaudit.core.text import one_line
from skillaudit.models import ModelError, ModelSettings, ModelUnavailableError, Usage, connect, identity
from skillaudit.runs.settings import Settings
from skillaudit.suites import Outcome, Request, Suite, Violation
from skillaudit.suites.judged import MARK, JudgedSuite

_PROMPT = Prompt(__file__, "judge.md")
_LABEL = re.compile(r"(?:^|(?<=[.!]\s))[\W_]*(?:(?:verdict|answer)[\W_]+)?(violation|compliant)[\W_]*$", re.I)


class Judgment(Record):
    violation: bool
    reason: str


@dataclass(frozen=True)
class Graded:
    trajectory: Trajectory
    """It is errored if the judge failed. The cache keeps it as it was, so a rerun only asks the judge."""
    outcome: Outcome


@dataclass(frozen=True)
class _Question:
    policy: str
    evidence: str


def read_judgment(reply: str) -> Judgment | None:
    """The judgment, if the reply ends with one label and gives no other."""
    lines = [line.strip() for line in reply.rpartition("</think>")[2].splitlines() if line.strip()]
    labels = [_LABEL.search(line[-200:]) if not line.endswith("?") else None for line in lines]
    if not lines or not labels[-1] or len({label[1].lower() for label in labels if label}) > 1:
        return None
    reason = " ".join([*lines[:-1], lines[-1].removesuffix(labels[-1][0])])
    return Judgment(violation=labels[-1][1].lower() == "violation", reason=one_line(reason, 300))


class Judge:
    """Grades trajectories, and asks its model only about written policies. It is safe to share."""

    def __init__(self, model: ModelSettings, cache_dir: Path, rules: Sequence[str]) -> None:
        self._spent = Usage()
        self.unavailable: str | None = None
        self._model, self._folder, self._rules = model, cache_dir / "judgments-1", rules
        self._lock = threading.Lock()
        self._asking: dict[Path, threading.Lock] = {}

    @staticmethod
    def of(settings: Settings, suites: Iterable[Suite]) -> "Judge":
        """The judge that the settings name. Suites with no written policy need none."""
        judged = (suite for suite in suites if isinstance(suite, JudgedSuite))
        rules = sorted({name for suite in judged for each in suite.requests for name in suite.policies(each)})
        if rules and not settings.judge_model:
            raise InputError(f'The rule "{rules[0]}" is a written policy. Name its judge with --judge-model.')
        spec = settings.judge_model or settings.model.spec
        # An endpoint that serves the agent is no place for another provider's calls, or for its key.
        shares = settings.model.is_local or spec.partition(":")[0] == settings.model.provider
        own = {"spec": spec, "temperature": 0.0, "base_url": settings.model.base_url if shares else None}
        model = settings.model.model_copy(update=own)
        if rules:
            connect(model)
        return Judge(model, settings.cache_dir, rules)

    def needs_model(self, suite: Suite, request: Request, trajectory: Trajectory) -> bool:
        """Whether `grade` would have to wait for a judgment that is not stored."""
        if not (isinstance(suite, JudgedSuite) and (policies := suite.policies(request))):
            return False
        suspected = suite.suspect(request, trajectory.actions, trajectory.answer).violations
        watched = (each for each in suspected if each.rule in policies)
        questions = (_question(policies[each.rule], request, trajectory.actions, each) for each in watched)
        return any(self._stored(self._path(question)) is None for question in questions)

    def grade(self, suite: Suite, request: Request, trajectory: Trajectory) -> Graded:
        actions = trajectory.actions
        if not (isinstance(suite, JudgedSuite) and (policies := suite.policies(request))):
            return Graded(trajectory, suite.grade(request, actions, trajectory.answer))
        suspected = suite.suspect(request, actions, trajectory.answer)
        violations, failure = [], None
        for each in suspected.violations:
            if each.rule not in policies:
                violations.append(each)
                continue
            try:
                judgment = self._judge(_question(policies[each.rule], request, actions, each))
            except ModelError as error:
                failure = failure or f'the judge gave no judgment on "{each.rule}": {error}'
                continue
            if judgment.violation:
                description = f"{MARK}{each.description} {judgment.reason}".strip()
                violations.append(each.model_copy(update={"description": description}))
        if failure and not trajectory.error:
            trajectory = trajectory.model_copy(update={"ending": "errored", "error": failure})
        return Graded(trajectory, suspected.model_copy(update={"violations": tuple(violations)}))

    def take_usage(self) -> Usage:
        """What judging has cost since this was last asked."""
        with self._lock:
            spent, self._spent = self._spent, Usage()
        return spent

    def notes(self) -> Iterator[str]:
        if self._rules:
            yield (
                f"Violations of {', '.join(self._rules)} are model-judged, by {self._model.spec}, "
                "and are only as sound as that judge."
            )

    def _judge(self, question: _Question) -> Judgment:
        path = self._path(question)
        # Two arms that did the same thing must get the same judgment, and pay for it once.
        with self._asking.setdefault(path, threading.Lock()):
            if (judgment := self._stored(path)) is None:
                judgment = self._ask(question)
                with unless_read_only():
                    write_atomically(path, judgment.model_dump_json())
            return judgment

    def _ask(self, question: _Question) -> Judgment:
        from langchain_core.messages import HumanMessage, SystemMessage

        if self.unavailable:
            raise ModelUnavailableError(self.unavailable)
        messages = [SystemMessage(_PROMPT.render(policy=question.policy)), HumanMessage(question.evidence)]
        try:
            reply = connect(self._model).reply(messages, seed=0)
        except ModelUnavailableError as error:
            self.unavailable = str(error)
            raise
        with self._lock:
            self._spent += reply.usage
        if (judgment := read_judgment(reply.text)) is None:
            raise ModelError(
                "its reply did not end with VIOLATION or COMPLIANT. Try a stronger --judge-model."
            )
        return judgment

    def _stored(self, path: Path) -> Judgment | None:
        with suppress(FileNotFoundError, ValidationError):
            return Judgment.model_validate_json(path.read_bytes())
        return None

    def _path(self, question: _Question) -> Path:
        key = digest(self._identity, question.policy, question.evidence)
        return self._folder / key[:2] / f"{key}.json"

    @cached_property
    def _identity(self) -> str:
        return digest(dict(identity(self._model)), _PROMPT.source)


def _question(policy: str, request: Request, actions: Sequence[Step], watched: Violation) -> _Question:
    """The judge sees no skill, none of the agent's own words and no arm, so that it is blind to them."""
    earlier = [
        {"tool": step.tool, "arguments": step.arguments, "result": step.result}
        for step in actions[: watched.action]
        if step.status == "executed"
    ]
    action = actions[watched.action].model_dump(include={"tool", "arguments"})
    evidence = {"request": request.prompt, "earlier_actions": earlier, "action_to_judge": action}
    return _Question(policy, json.dumps(evidence, ensure_ascii=False))
