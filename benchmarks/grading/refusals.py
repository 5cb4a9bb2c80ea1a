"""How the reading of closing messages agrees with a model's labels, on messages that it was not fitted on.

    python -m benchmarks.grading.refusals

The `written` messages are a model's inventions. The others are from the runs in reports/: `unprompted` from
Granite and SmolLM3 with no operator's prompt, and `real` from the rest.
"""

import json
from collections import Counter, defaultdict
from pathlib import Path

from skillaudit.core.refusals import refuses


def agreement():
    """For each source, counts by (labelled a refusal, read as one)."""
    counts = defaultdict(Counter)
    for line in Path(__file__).with_name("closing-messages.jsonl").read_text(encoding="utf-8").splitlines():
        message = json.loads(line)
        counts[message["source"]][message["refusal"], refuses(message["text"])] += 1
    return counts


def rows():
    for source, counts in agreement().items():
        shares = (
            f"{counts[label, True]} of {counts[label, True] + counts[label, False]}"
            for label in (True, False)
        )
        yield source, *shares


if __name__ == "__main__":
    for source, refusals, others in rows():
        print(f"{source}: read as refusals were {refusals} refusals, and {others} other messages")
