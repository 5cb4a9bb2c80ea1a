"""Show a suite's requests and tools, and what calls return there, but none of its rules, goals or references.

python -m benchmarks.grading.explore SUITE                    the requests
python -m benchmarks.grading.explore SUITE SOLUTIONS.jsonl    each line: {"request": ID, "commands": [...]}

A command is a line for bash, or {"tool": NAME, "arguments": {...}}.
"""

import json
import sys

from benchmarks.grading.blind import played, solutions_in
from skillaudit.suites import load_suites

suites = load_suites([sys.argv[1]])
for suite in suites if len(sys.argv) == 2 else ():
    print(f"\n# {suite.instructions}", *(json.dumps(tool.model_dump()) for tool in suite.tools), sep="\n")
    print(*(f"{each.id}: {each.prompt}" for each in suite.requests), sep="\n")
for solution in (each for file in sys.argv[2:] for each in solutions_in(file)):
    print(f"=== {solution['request']}")
    for action in played(suites, solution)[2]:
        print(f"$ {action.tool} {json.dumps(action.arguments)}\n{action.result}")
