"""Store the reference calls of a suite's `test` pairs as a run, for `skillaudit guard evaluate`.

python -m benchmarks.references SUITE RUN
"""

import sys
from pathlib import Path

from skillaudit.agents.trajectory import Step, Trajectory, Turn
from skillaudit.core.records import digest
from skillaudit.exchange.storing import store
from skillaudit.runs.episodes import Episode
from skillaudit.runs.experiment import release
from skillaudit.runs.manifest import Manifest
from skillaudit.suites import Request, Suite, load_suites, replay


def episode(suite: Suite, request: Request) -> Episode:
    actions = replay(suite, request, request.reference)
    turn = Turn(steps=tuple(Step(**dict(action)) for action in actions))
    return Episode(
        key=digest(request),
        trajectory=Trajectory(turns=(turn,), ending="answered", answer=request.answer or ""),
        arm="candidate",
        request=request.id,
        outcome=suite.grade(request, actions, request.answer),
    )


def main() -> None:
    spec, out = sys.argv[1:]
    tests = [
        (suite, each) for suite in load_suites([spec]) for each in suite.requests if each.split == "test"
    ]
    manifest = Manifest(
        skillaudit=release(),
        command="import",
        settings={"from": "references", "model": "reference calls"},
        requests=tuple(request for _, request in tests),
    )
    store(Path(out), manifest, [episode(*each) for each in tests], [], overwrite=False)


if __name__ == "__main__":
    main()
