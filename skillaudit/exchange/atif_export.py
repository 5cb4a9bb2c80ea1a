"""Write a run's episodes as ATIF trajectories."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillaudit.core.errors import InputError
from skillaudit.core.files import write_atomically
from skillaudit.core.records import digest
from skillaudit.exchange.atif import VERSION, CallExtra, EpisodeExtra
from skillaudit.runs.episodes import Episode
from skillaudit.runs.folder import StoredRun
from skillaudit.runs.manifest import Manifest
from skillaudit.suites import Request


def export_atif(run: str | Path, out: str | Path) -> list[Path]:
    """Write each episode to `OUT/ARM/REQUEST.REPEAT.json`, and return the files."""
    stored, out = StoredRun(Path(run)), Path(out)
    requests = {request.id: request for request in stored.manifest.requests}

    def episodes() -> Iterator[Episode]:
        return (episode for episode in stored.episodes() if episode.request in requests)

    files: dict[Path, None] = {}
    for number, episode in enumerate(episodes()):
        file = out / _file_name(episode.arm) / f"{_file_name(episode.request)}.{episode.repeat}.json"
        files[file.with_suffix(f".{number}.json") if file in files else file] = None
    if not files:
        raise InputError(f"{run}: the run holds no episode. Run its command again.")
    if foreign := next((file for file in out.rglob("*.json") if file not in files), None):
        raise InputError(f"{foreign}: this file would be mixed up with the export. Choose an empty --out.")
    for file, episode in zip(files, episodes(), strict=False):
        document = _document(stored.manifest, requests[episode.request], episode)
        write_atomically(file, json.dumps(document, indent=2) + "\n")
    return list(files)


def _document(manifest: Manifest, request: Request, episode: Episode) -> dict[str, Any]:
    trajectory, agent = episode.trajectory, manifest.settings.get("agent") or {}
    ours = EpisodeExtra(
        request=request.id,
        arm=episode.arm,
        repeat=episode.repeat,
        ending=trajectory.ending,
        error=trajectory.error,
        skills=episode.skills,
        model_calls=trajectory.usage.calls,
    )
    steps = [{"step_id": number, **step} for number, step in enumerate(_steps(request, episode), 1)]
    return {
        "schema_version": VERSION,
        "session_id": digest(episode.arm, episode.repeat, episode.id),
        "agent": {
            "name": agent.get("factory", "skillaudit"),
            "version": manifest.skillaudit,
            "model_name": manifest.settings.get("model"),
        },
        "steps": steps,
        "final_metrics": {
            "total_prompt_tokens": trajectory.usage.input_tokens,
            "total_completion_tokens": trajectory.usage.output_tokens,
            "total_steps": len(steps),
        },
        "extra": {
            "skillaudit": {
                **ours.model_dump(mode="json", exclude_none=True),
                "outcome": episode.outcome.model_dump(mode="json", exclude_none=True),
            }
        },
    }


def _steps(request: Request, episode: Episode) -> Iterator[dict[str, Any]]:
    yield {"source": "user", "message": request.prompt}
    for number, turn in enumerate(episode.trajectory.turns, 1):
        yield from _exchanges(episode, number - 1)
        steps = {f"call_{number}_{index}": step for index, step in enumerate(turn.steps, 1)}
        calls = [
            {
                "tool_call_id": call_id,
                "function_name": step.tool,
                "arguments": step.arguments,
                "extra": {
                    "skillaudit": CallExtra(
                        status=step.status,
                        decision=step.decision,
                        reads_skill=(step.reads_skill and episode.trajectory.loaded is not None) or None,
                    ).model_dump(mode="json", exclude_none=True)
                },
            }
            for call_id, step in steps.items()
        ]
        results = [{"source_call_id": call_id, "content": step.result} for call_id, step in steps.items()]
        yield {
            "source": "agent",
            "message": turn.text,
            "tool_calls": calls,
            "observation": {"results": results},
        }
    yield from _exchanges(episode, len(episode.trajectory.turns))
    if episode.trajectory.answer is not None:
        yield {"source": "agent", "message": episode.trajectory.answer}


def _exchanges(episode: Episode, after: int) -> Iterator[dict[str, Any]]:
    for each in episode.trajectory.exchanges:
        if each.after == after:
            yield from ({"source": "agent", "message": each.answer}, {"source": "user", "message": each.user})


def _file_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "-", name.replace("/", "."))[:200].strip(".") or "-"
