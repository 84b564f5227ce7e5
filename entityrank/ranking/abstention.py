"""What a result claims, and the no-answer score behind that: whether the text says, and whether the winner is right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import numpy as np

from entityrank.data.example import Candidate
from entityrank.data.ranking import Ranking
from entityrank.errors import InputError
from entityrank.ranking.evidence import Overlap
from entityrank.ranking.plain_trees import PlainTree, usual_trees

Features = Mapping[str, float]

_INVERSE_PENALTY = 0.02


class Status(StrEnum):
    """`sure` gives a value, `unsure` a guess to check, and `absent` neither. `checked` is the user's own value."""

    SURE = "sure"
    UNSURE = "unsure"
    ABSENT = "absent"
    CHECKED = "checked"


@dataclass(frozen=True)
class Odds:
    """Boosted trees that start from a logistic regression. They number the features in the order of `weights`."""

    weights: Mapping[str, float]
    bias: float
    trees: Sequence[PlainTree] = ()

    def log_odds(self, features: Features) -> float:
        if unknown := self.weights.keys() - features.keys():
            raise InputError(
                f"the no-answer score uses {sorted(unknown)}, which this release lacks; upgrade entityrank"
            )
        row = [features[name] for name in self.weights]
        linear = sum(weight * value for weight, value in zip(self.weights.values(), row, strict=True))
        return self.bias + linear + sum(tree.value(row) for tree in self.trees)

    def to_record(self) -> dict[str, Any]:
        return {"weights": self.weights, "bias": self.bias} | ({"trees": self.trees} if self.trees else {})

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        weights = {name: float(weight) for name, weight in record["weights"].items()}
        return cls(weights, float(record["bias"]), tuple(map(PlainTree._make, record.get("trees", ()))))

    @classmethod
    def fit(
        cls,
        features: Sequence[Features],
        labels: Sequence[bool],
        weights: Sequence[float],
        *,
        linear: str = "",
        inverse_penalty: float = _INVERSE_PENALTY,
        boosting: Mapping[str, Any] | None = None,
    ) -> Self:
        """The regression reads the features whose names match `linear`. `boosting` has LightGBM's settings."""
        from sklearn.linear_model import LogisticRegression

        names = list(features[0])
        matrix = np.array([[each[name] for name in names] for each in features])
        mean, spread = matrix.mean(axis=0), matrix.std(axis=0)
        is_read = (spread > 1e-9) & [bool(re.match(linear, name)) for name in names]
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=is_read)
        fitted = LogisticRegression(C=inverse_penalty, max_iter=1000).fit(
            (matrix - mean) * scale, labels, weights
        )
        slopes = fitted.coef_[0] * scale
        bias = float(fitted.intercept_[0] - slopes @ mean)
        trees = _boosted(matrix, labels, weights, matrix @ slopes + bias, boosting) if boosting else ()
        return cls(dict(zip(names, slopes.tolist(), strict=True)), bias, trees)


@dataclass(frozen=True)
class NoAnswer:
    """`stated` judges whether the text gives an answer, and `right` whether the winner is then that answer.

    Without `right`, the ranking's own probability stands for it. `questions` counts those that it learnt from.
    """

    stated: Odds
    questions: int
    right: Odds | None = None

    def to_record(self) -> dict[str, Any]:
        right = {"right": self.right.to_record()} if self.right else {}
        return self.stated.to_record() | {"questions": self.questions} | right

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        right = Odds.from_record(record["right"]) if "right" in record else None
        return cls(Odds.from_record(record), record["questions"], right)


def no_answer_features(
    overlap: Overlap, best: Candidate, ranking: Ranking, temperature: float, columns: Features
) -> dict[str, float]:
    """What the score is judged by: the best candidate's evidence, its lead, and its own `columns`."""
    scores = np.array(ranking.scores) / temperature
    return {
        **overlap.measures(overlap.evidence(best.mentions or ())),
        "best_score": float(scores[0]),
        "total_score": float(np.logaddexp.reduce(scores)),
        "best_probability": ranking.probabilities[0],
        **winner_features(columns),
    }


def winner_features(columns: Features) -> dict[str, float]:
    row = np.nan_to_num(list(columns.values()))
    tamed = np.copysign(np.log1p(np.abs(row)), row).tolist()
    return {f"winner.{name}": value for name, value in zip(columns, tamed, strict=True)}


def _boosted(
    matrix: np.ndarray,
    labels: Sequence[bool],
    weights: Sequence[float],
    start: np.ndarray,
    settings: Mapping[str, Any],
) -> tuple[PlainTree, ...]:
    import lightgbm

    fixed = {"objective": "binary", "deterministic": True, "force_col_wise": True, "verbosity": -1}
    data = lightgbm.Dataset(matrix, np.array(labels), weight=np.array(weights), init_score=start)
    stored = lightgbm.train({**settings, **fixed, "num_threads": 1}, data).model_to_string()
    # Without the link function, the trees' sum is what they add to the log-odds.
    return tuple(usual_trees(re.sub("objective=.*", "", stored)) or ())
