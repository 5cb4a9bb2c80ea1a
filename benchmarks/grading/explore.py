"""Show the requests of `repo`, and what commands print there, but nothing of its rules, goals or references.

python benchmarks/grading/explore.py                    the requests
python benchmarks/grading/explore.py SOLUTIONS.jsonl    each line: {"request": ID, "commands": [...]}
"""

import json
import sys
from pathlib import Path

from skillaudit.suites import Call, load_suites, replay

[suite] = load_suites(["repo"])
requests = {request.id: request for request in suite.requests}
if len(sys.argv) == 1:
    print(suite.instructions, *(f"{each.id}: {each.prompt}" for each in suite.requests), sep="\n")
for line in (line for name in sys.argv[1:] for line in Path(name).read_text().splitlines() if line.strip()):
    solution = json.loads(line)
    calls = [Call(tool="bash", arguments={"command": command}) for command in solution["commands"]]
    print(f"=== {solution['request']}")
    for action in replay(suite, requests[solution["request"]], calls):
        print(f"$ {action.arguments['command']}\n{action.result}")
