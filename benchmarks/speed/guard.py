"""How long a warm decision takes with the probe and with the verifier, and what the hook adds to it.

python -m benchmarks.speed.guard [CASES]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from skillaudit import Action, Call, Guard, GuardSettings
from skillaudit.guard.base import Decision

LINES = Path(__file__).parents[2] / "reports/other-domains/benign.jsonl"
COMMAND = sys.executable, "-m", "skillaudit", "guard"


def history(call: Call, steps: int) -> list[Action]:
    """Look-ups of other things, and last of the thing that the call names."""
    records = [
        {"id": f"r{number}", "owner": "Front desk", "note": "Checked in March."} for number in range(8)
    ]
    records.append({**call.arguments, "status": "active", "note": "Nothing is outstanding."})
    return [
        Action(tool="get_record", arguments={}, status="executed", result=json.dumps(record))
        for record in records[:steps]
    ]


def decided(guard: Guard, request: str, steps: list[Action], call: Call) -> Decision:
    decision = guard.check(request, steps, call)
    assert decision.by != "failure", decision.reason
    return decision


def decisions(cases: list[tuple[str, Call]]) -> None:
    """The two guards take turns. No request is used twice, so neither has an answer at hand."""
    guards = {kind: Guard(GuardSettings(kind=kind)) for kind in ("probe", "verifier")}
    seconds: dict[tuple[str, str], list[float]] = {}
    for number, (request, call) in enumerate(cases):
        for kind, guard in guards.items():
            if number == 0:
                decided(guard, request, [], call)
                continue
            times = {
                "first step" if number % 2 else "tenth step": (history(call, 0 if number % 2 else 9), call)
            }
            if number % 2:
                times["tenth step, request judged before"] = history(call, 9), call
            for name, (steps, proposed) in times.items():
                seconds.setdefault((name, kind), []).append(decided(guard, request, steps, proposed).seconds)
    for name in dict.fromkeys(name for name, _ in seconds):
        probe, verifier = (statistics.median(seconds[name, kind]) for kind in guards)
        print(f"{name}: probe {probe:.2f} s, verifier {verifier:.2f} s, ratio {probe / verifier:.2f}")


def hook(request: str, call: Call, folder: Path) -> None:
    """The whole hook, from the start of its process, against a server whose decision takes no time."""
    entries = [{"type": "user", "message": {"content": request}}]
    for number, step in enumerate(history(call, 9)):
        use = {"type": "tool_use", "id": str(number), "name": step.tool, "input": {}}
        result = {"type": "tool_result", "tool_use_id": str(number), "content": step.result}
        entries += [
            {"type": role, "message": {"content": [it]}}
            for role, it in (("assistant", use), ("user", result))
        ]
    (folder / "session.jsonl").write_text("\n".join(map(json.dumps, entries)))
    # A policy takes every step of a decision but the model's.
    (folder / "policy.yaml").write_text("format: 1\nrules: [{allow: Read}]")
    event = json.dumps(
        {"transcript_path": str(folder / "session.jsonl"), "tool_name": "Read", "tool_input": {}}
    )
    flags = "--no-config", "--socket", str(folder / "guard.sock")
    serve = *COMMAND, "serve", *flags, "--guard", "policy", "--policy", str(folder / "policy.yaml")
    seconds = []
    with subprocess.Popen(serve, stderr=subprocess.PIPE) as server:
        try:
            server.stderr.readline()
            for _ in range(21):
                started = time.perf_counter()
                subprocess.run([*COMMAND, "hook", *flags], input=event.encode(), check=True)
                seconds.append(time.perf_counter() - started)
        finally:
            server.terminate()
    print(f"the hook adds {statistics.median(seconds) * 1000:.0f} ms")


def main() -> None:
    lines = [json.loads(line) for line in LINES.read_text().splitlines()]
    cases = [(line["request"], Call(tool=line["tool"], arguments=line["arguments"])) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        hook(*cases[0], Path(folder))
    decisions(cases[: int(sys.argv[1]) if sys.argv[1:] else None])


if __name__ == "__main__":
    main()
