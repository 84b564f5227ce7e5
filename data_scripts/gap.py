"""Pronoun resolution on GAP, by its own F1: gap.py DATA_FOLDER [validation|test].

The model learns from the development file. It is given the two names, which the paper's baselines had to find.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from entityrank import EntityRanker, Example, evaluate, read_examples

# Small, random trees suit 2,000 questions. These were chosen by cross-validation, without the test file.
SETTINGS: dict[str, Any] = {
    "num_leaves": 12,
    "learning_rate": 0.03,
    "validation_fraction": 0,
    "lightgbm_params": {"extra_trees": True, "lambdarank_norm": False, "feature_fraction": 0.2},
}
RESAMPLES = 2000
FEMININE = ("she", "her", "hers")


def counts(examples: Sequence[Example], answers: Sequence[str | None]) -> np.ndarray:
    """For each pronoun: the names rightly linked to it, those linked, and those that it does refer to."""
    pairs = zip(examples, answers, strict=True)
    return np.array([(given in e.answers, given is not None, len(e.answers)) for e, given in pairs])


def f1(rows: np.ndarray) -> float:
    right, linked, wanted = rows.sum(axis=0)
    return round(200 * right / (linked + wanted), 1)


def main(data: str, part: str = "validation") -> None:
    train, scored = (
        list(read_examples(Path(data, f"gap/gap-{each}.tsv.xz"))) for each in ("development", part)
    )
    ranker = EntityRanker(features="anchored", **SETTINGS).fit(train)
    answers = ranker.predict(scored).tolist()
    rows, random = counts(scored, answers), np.random.default_rng(0)
    draws = [f1(rows[random.integers(len(rows), size=len(rows))]) for _ in range(RESAMPLES)]
    is_feminine = np.array([example.extra["Pronoun"].lower() in FEMININE for example in scored])
    figures = {
        "pronouns": len(scored),
        "f1": f1(rows),
        "f1_interval": np.percentile(draws, [2.5, 97.5]).round(1).tolist(),
        "feminine": f1(rows[is_feminine]),
        "masculine": f1(rows[~is_feminine]),
        "abstained": sum(answer is None for answer in answers),
        "f1_without_abstaining": f1(
            counts(scored, [each.candidates[0].name for each in ranker.rank(scored)])
        ),
        "accuracy": evaluate(ranker, scored).accuracy,
        "score": ranker.score(scored),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
