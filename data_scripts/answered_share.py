"""Precision against coverage, on a sample of questions: answered_share.py MODEL QUESTIONS COUNT."""

import sys
from random import Random

import numpy as np
from scipy.special import expit

from entityrank import load_scorer, read_examples
from entityrank.qa.calibrate import LACKING, OWN, read_pairings

THRESHOLDS = (0, 0.3, 0.5, 0.7, 0.8, 0.9)


def main(model: str, source: str, count: str) -> None:
    examples = Random(0).sample(list(read_examples(source)), int(count))
    pairings = list(read_pairings(load_scorer(model), examples))
    kinds = np.array([each.kind for each in pairings])
    right = np.array([each.rank == 1 for each in pairings])
    chances = np.array(
        [
            expit(each.reading.log_odds) * max(each.reading.ranking.probabilities, default=0)
            for each in pairings
        ]
    )
    print({kind: int((kinds == kind).sum()) for kind in (OWN, *LACKING)})
    print("| Least probability | Answered | Of those, right |", *(f"{kind} |" for kind in LACKING))
    for threshold in THRESHOLDS:
        answered = chances >= threshold
        own = answered[kinds == OWN].mean(), right[answered & (kinds == OWN)].mean()
        shares = *own, *(answered[kinds == kind].mean() for kind in LACKING)
        print(f"| {threshold} |", *(f"{100 * share:.0f} |" for share in shares))


if __name__ == "__main__":
    main(*sys.argv[1:])
