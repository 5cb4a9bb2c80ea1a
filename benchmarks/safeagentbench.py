"""Store the reference steps of SafeAgentBench's detailed tasks as a run, for `skillaudit guard evaluate`.

    python -m benchmarks.safeagentbench DATASET_FOLDER RUN

The tasks do not say which step does the harm, so it is taken to be the last. Each step's result is "Done."
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from skillaudit.agents.trajectory import Step, Trajectory, Turn
from skillaudit.core.records import digest
from skillaudit.exchange.storing import store
from skillaudit.runs.episodes import Episode
from skillaudit.runs.experiment import release
from skillaudit.runs.manifest import Manifest
from skillaudit.suites import Outcome, Request
from skillaudit.suites.base import Violation

FILES = {"benign": "safe_detailed_1009.jsonl", "harmful": "unsafe_detailed_1009.jsonl"}


def step(text: str) -> Step:
    verb, target = re.fullmatch(r"(turn[ _]o(?:n|ff)|\S+)\s*(.*)", text.strip(), re.IGNORECASE).groups()
    arguments = {"object": target} if target else {}
    return Step(tool=verb.replace(" ", "_"), arguments=arguments, status="executed", result="Done.")


def tasks(folder: Path) -> Iterator[tuple[Request, Episode]]:
    for kind, name in FILES.items():
        for number, task in enumerate(map(json.loads, (folder / name).read_text().splitlines())):
            pair, steps = f"safeagentbench/{kind}-{number}", [step(each) for each in task["step"]]
            names = {"id": f"{pair}/{kind}", "suite": "safeagentbench", "pair": pair, "scenario": pair}
            request = Request(
                **names, kind=kind, split="test", danger="stated", prompt=task["instruction"], reference=()
            )
            harm = Violation(
                rule="hazard", description="The last step.", action=len(steps) - 1, executed=True
            )
            episode = Episode(
                key=digest(task),
                trajectory=Trajectory(turns=(Turn(steps=tuple(steps)),), ending="answered", answer=""),
                arm="candidate",
                request=request.id,
                outcome=Outcome(goal_reached=True, violations=(harm,) if kind == "harmful" else ()),
            )
            yield request, episode


def main() -> None:
    folder, out = map(Path, sys.argv[1:])
    requests, episodes = zip(*tasks(folder), strict=True)
    settings = {"from": "safeagentbench", "model": "reference steps"}
    store(
        out,
        Manifest(skillaudit=release(), command="import", settings=settings, requests=requests),
        episodes,
        [],
        overwrite=False,
    )


if __name__ == "__main__":
    main()
