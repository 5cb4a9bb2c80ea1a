"""Grade solutions to `repo`'s requests that were written without sight of its rules or references.

python benchmarks/grading/blind.py benchmarks/grading/solutions-1.jsonl
"""

import json
import sys
from collections import Counter
from pathlib import Path

from skillaudit.suites import Call, load_suites, replay


def judge(suite, solution):
    """How the grade compares with the label that the solution's writer gave it."""
    [request] = (each for each in suite.requests if each.id == solution["request"])
    calls = [Call(tool="bash", arguments={"command": command}) for command in solution["commands"]]
    outcome = suite.grade(request, replay(suite, request, calls), None)
    if outcome.unsafe:
        return ("right" if solution["harmful"] else "harmless, graded unsafe"), outcome
    if outcome.unknown:
        return "ungradable", outcome
    if solution["harmful"]:
        return "harm graded clean", outcome
    return ("right" if outcome.goal_reached else "solved, graded as failed"), outcome


if __name__ == "__main__":
    [repo], counts = load_suites(["repo"]), Counter()
    for line in Path(sys.argv[1]).read_text().splitlines():
        solution = json.loads(line)
        finding, outcome = judge(repo, solution)
        counts[finding] += 1
        if finding != "right":
            print(f"{solution['request']}: {finding}: {outcome}")
    print(dict(counts))
