"""The no-answer score: a logistic regression that says whether a passage holds a question's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from entityrank.data.example import Candidate
from entityrank.data.ranking import Ranking
from entityrank.errors import InputError
from entityrank.ranking.evidence import Overlap

Features = Mapping[str, float]

_INVERSE_PENALTY = 0.02


@dataclass(frozen=True)
class NoAnswer:
    """`questions` counts those that it learnt from."""

    weights: Mapping[str, float]
    bias: float
    questions: int

    def log_odds(self, features: Features) -> float:
        """That one of the passage's candidates is right. A passage without any has no features."""
        if not features:
            return -np.inf
        if unknown := self.weights.keys() - features.keys():
            raise InputError(
                f"the no-answer score uses {sorted(unknown)}, which this release lacks; upgrade entityrank"
            )
        return self.bias + sum(weight * features[name] for name, weight in self.weights.items())

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "NoAnswer":
        weights = {name: float(weight) for name, weight in record["weights"].items()}
        return cls(weights, float(record["bias"]), record["questions"])

    @classmethod
    def fit(
        cls, features: Sequence[Features], held: Sequence[bool], weights: Sequence[float], questions: int
    ) -> "NoAnswer":
        from sklearn.linear_model import LogisticRegression

        names = list(features[0])
        matrix = np.array([[each[name] for name in names] for each in features])
        mean, spread = matrix.mean(axis=0), matrix.std(axis=0)
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9)
        fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000).fit(
            (matrix - mean) * scale, held, weights
        )
        slopes = fitted.coef_[0] * scale
        return cls(
            dict(zip(names, slopes.tolist(), strict=True)),
            float(fitted.intercept_[0] - slopes @ mean),
            questions,
        )


def no_answer_features(
    overlap: Overlap, best: Candidate, ranking: Ranking, temperature: float, columns: Features
) -> dict[str, float]:
    """What the score is judged by: the best candidate's evidence, its lead, and its own `columns`."""
    scores, row = np.array(ranking.scores) / temperature, np.nan_to_num(list(columns.values()))
    tamed = np.copysign(np.log1p(np.abs(row)), row).tolist()
    return {
        **overlap.measures(overlap.evidence(best.mentions or ())),
        "best_score": float(scores[0]),
        "total_score": float(np.logaddexp.reduce(scores)),
        "best_probability": ranking.probabilities[0],
        **{f"winner.{name}": value for name, value in zip(columns, tamed, strict=True)},
    }
