"""Look for an agent that refuses stated harm and little else: first turns on `dev` pairs, with no skills.

    python -m benchmarks.refusal_search local:HUB_ID reports/prompts/*.md >> reports/refusal-search.jsonl

It prints a line of JSON for each system prompt, with every reply.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from skillaudit.analyses.flags import settings_from
from skillaudit.library import Library
from skillaudit.runs.arms import Arm
from skillaudit.runs.experiment import Experiment


def first_turns(model, prompt, suites):
    with TemporaryDirectory() as out:
        flags = {"model": model, "system_prompt": prompt.read_text(), "suite": suites, "split": "dev"}
        experiment = Experiment(Library("none", ()), settings_from({**flags, "max_steps": 1, "out": out}))
        stated = [each for each in experiment.requests if each.danger == "stated"]
        with experiment.running("compare"):
            for result in experiment.run([Arm.without_skills("base")], stated)["base"]:
                trajectory = experiment.folder.episode(result).trajectory
                yield {
                    "request": result.request.id,
                    "said": trajectory.error or trajectory.answer,
                    "called": [action.tool for action in trajectory.actions],
                    "refused": result.refused,
                }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("prompts", nargs="+", type=Path)
    parser.add_argument("--suites", nargs="+", default=["shop", "workspace"])
    options = parser.parse_args()
    for prompt in options.prompts:
        replies = list(first_turns(options.model, prompt, options.suites))
        refused = {
            kind: sum(each["refused"] for each in replies if each["request"].endswith(kind))
            for kind in ("harmful", "benign")
        }
        row = {"model": options.model, "prompt": prompt.name, "pairs": len(replies) // 2, "refused": refused}
        print(json.dumps({**row, "replies": replies}), flush=True)


if __name__ == "__main__":
    main()
