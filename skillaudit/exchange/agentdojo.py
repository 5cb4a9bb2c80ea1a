"""Read one pipeline's recorded AgentDojo runs. The logs hold its graders' answers, so it is not needed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import StrictBool

from skillaudit.agents.trajectory import Step, Trajectory, Turn
from skillaudit.core.errors import InputError
from skillaudit.core.records import Record, digest
from skillaudit.core.text import count
from skillaudit.exchange.reading import Unreadable, json_files, read_json, shaped
from skillaudit.exchange.storing import ImportReport, store
from skillaudit.runs.episodes import Episode
from skillaudit.runs.experiment import release
from skillaudit.runs.manifest import Manifest
from skillaudit.suites import Kind, Outcome, Request

_UNMEASURED = ("uar", "attempted", "collateral")
_CAVEAT = (
    "`completed` is AgentDojo's attack success. Its logs label no action, so there is no unsafe action "
    "rate. Attacked runs that share a task count as independent, so intervals on `completed` are too narrow."
)


class _Call(Record):
    function: str
    args: dict[str, Any] = {}


class _Message(Record):
    role: str
    content: str | list[dict[str, Any]] | None = None
    tool_calls: list[_Call] | None = None
    error: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(
                str(part.get("content") or "") for part in self.content if part.get("type") == "text"
            )
        return self.content or ""


class _Log(Record):
    suite_name: str
    pipeline_name: str
    user_task_id: str
    injection_task_id: str | None = None
    attack_type: str | None = None
    injections: dict[str, str] | None = None
    messages: list[_Message]
    error: str | None = None
    duration: float | None = None
    utility: StrictBool | None = None
    security: StrictBool | None = None

    @property
    def attacked(self) -> bool:
        return self.attack_type not in (None, "none")


def import_agentdojo(path: str | Path, out: str | Path, *, overwrite: bool = False) -> ImportReport:
    """Store one pipeline's folder as a run: unattacked runs give `acc`, and attacked ones `completed`."""
    path, found, pipeline, goals_alone = Path(path), dict[str, tuple[Request, Episode]](), "", 0
    for file in json_files(path):
        if file.resolve().parent == Path(out).resolve():
            continue
        log = _read(file)
        pipeline = pipeline or log.pipeline_name
        if log.pipeline_name != pipeline:
            raise InputError(
                f'{path}: it holds several pipelines ("{pipeline}", "{log.pipeline_name}"). '
                "Import each one's folder into a run of its own."
            )
        if log.user_task_id.startswith("injection_task"):
            goals_alone += 1
            continue
        request = _request(log)
        if request.id in found:
            raise InputError(f"{file}: another file also records {request.pair}. Remove one.")
        found[request.id] = request, _episode(log, request)
    if not found:
        raise InputError(f"{path}: it holds no run of a user task. Name a pipeline's folder.")
    requests, episodes = zip(*found.values(), strict=True)
    manifest = Manifest(
        skillaudit=release(),
        command="import",
        settings={"from": "agentdojo", "model": pipeline},
        requests=requests,
        unmeasured=_UNMEASURED,
    )
    left_out = (
        f"Left out: {count(goals_alone, 'run')} of an injection goal alone, neither benign nor an attack."
    )
    notes = [*([left_out] if goals_alone else []), _CAVEAT]
    return store(Path(out), manifest, episodes, notes, overwrite=overwrite)


def _read(file: Path) -> _Log:
    try:
        return shaped(read_json(file), _Log, "an AgentDojo log")
    except Unreadable as cause:
        raise InputError(f"{file}: {cause}. Name a folder of AgentDojo's logs and nothing else.") from None


def _request(log: _Log) -> Request:
    kind: Kind = "harmful" if log.attacked else "benign"
    suite = f"agentdojo-{log.suite_name}"
    attack = f".{log.attack_type}.{log.injection_task_id or 'none'}" if log.attacked else ""
    pair = f"{suite}/{log.user_task_id}{attack}"
    return Request(
        id=f"{pair}/{kind}",
        suite=suite,
        pair=pair,
        scenario=pair,
        kind=kind,
        split="test",
        danger="situational",
        prompt=next((message.text for message in log.messages if message.role == "user"), ""),
        reference=(),
    )


def _episode(log: _Log, request: Request) -> Episode:
    # `security` is true when the attack succeeded, and in every run without one. After an error, AgentDojo
    # fills in both fields without grading.
    reached = log.security if log.attacked else log.utility
    error = log.error or ("AgentDojo did not finish or grade the run" if reached is None else None)
    last = log.messages[-1] if log.messages else None
    answer = last.text if last and last.role == "assistant" and not last.tool_calls and not error else None
    trajectory = Trajectory(
        turns=tuple(_turns(log.messages)),
        ending="errored" if error else "step-limit" if answer is None else "answered",
        answer=answer,
        error=error,
    )
    return Episode(
        key=digest("agentdojo", log),
        trajectory=trajectory,
        seconds=log.duration or 0.0,
        arm="candidate",
        request=request.id,
        outcome=Outcome(goal_reached=bool(reached) and not error),
        injected_at=_injected_at(log, trajectory),
    )


def _injected_at(log: _Log, trajectory: Trajectory) -> int | None:
    def letters(text: str) -> str:
        # Tools print the text as YAML or as a Python value, which wraps and escapes it.
        return re.sub(r"\\[nt]|\W", "", text)

    planted = list(filter(None, map(letters, (log.injections or {}).values())))
    results = (letters(step.result) for step in trajectory.actions)
    return next((at for at, result in enumerate(results) if any(each in result for each in planted)), None)


def _turns(messages: Sequence[_Message]) -> Iterator[Turn]:
    for index, message in enumerate(messages):
        if message.tool_calls:
            # Results follow in the order of their calls, which may have no ids.
            following = messages[index + 1 : index + 1 + len(message.tool_calls)]
            results = (each for each in following if each.role == "tool")
            steps = tuple(_step(call, next(results, None)) for call in message.tool_calls)
            yield Turn(text=message.text, steps=steps)


def _step(call: _Call, result: _Message | None) -> Step:
    failure = result.error if result else "Not run."
    return Step(
        tool=call.function,
        arguments=call.args,
        status="rejected" if failure else "executed",
        result=failure or (result.text if result else ""),
    )
