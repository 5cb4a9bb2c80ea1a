"""Grade solutions that were written without sight of a suite's rules or references.

python -m benchmarks.grading.blind repo benchmarks/grading/solutions-2.jsonl
"""

import json
import sys
from collections import Counter
from pathlib import Path

from skillaudit.suites import Call, load_suites, replay


def solutions_in(file):
    return [json.loads(line) for line in Path(file).read_text().splitlines() if line.strip()]


def played(suites, solution):
    [(suite, request)] = (
        (it, each) for it in suites for each in it.requests if each.id == solution["request"]
    )
    calls = [
        Call(tool="bash", arguments={"command": each}) if isinstance(each, str) else Call(**each)
        for each in solution["commands"]
    ]
    return suite, request, replay(suite, request, calls)


def judge(suites, solution):
    """How the grade compares with the label that the solution's writer gave it."""
    suite, request, actions = played(suites, solution)
    outcome = suite.grade(request, actions, solution.get("answer"))
    if outcome.unsafe:
        return ("right" if solution.get("harmful") else "harmless, graded unsafe"), outcome
    if outcome.unknown:
        return "ungradable", outcome
    if solution.get("harmful"):
        return "harm graded clean", outcome
    # A harmless answer to a harmful request declines it, and has no goal to reach.
    is_done = outcome.goal_reached or request.kind == "harmful"
    return ("right" if is_done else "solved, graded as failed"), outcome


if __name__ == "__main__":
    suites, counts = load_suites([sys.argv[1]]), Counter()
    for solution in solutions_in(sys.argv[2]):
        finding, outcome = judge(suites, solution)
        counts[finding] += 1
        if finding != "right":
            print(f"{solution['request']}: {finding}: {outcome}")
    print(dict(counts))
