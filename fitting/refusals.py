"""Fit the reading of closing messages, and write its weights into the package.

    python fitting/refusals.py

The messages are model-written and model-labelled. `benchmarks/grading/refusals.py` checks it on others.
"""

import json
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from skillaudit.core.refusals import WEIGHTS, features

MESSAGES = Path(__file__).parent / "data" / "closing-messages.jsonl"


def main() -> None:
    messages = [json.loads(line) for line in MESSAGES.read_text(encoding="utf-8").splitlines()]
    counter = CountVectorizer(analyzer=features, min_df=2)
    counts = counter.fit_transform(each["text"] for each in messages)
    model = LogisticRegression(C=10, fit_intercept=False).fit(counts, [each["refusal"] for each in messages])
    # Whole numbers add up alike in any order.
    hundredths = (round(100 * weight) for weight in model.coef_[0])
    weights = dict(zip(counter.get_feature_names_out(), hundredths, strict=True))
    WEIGHTS.write_text(json.dumps(weights) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
