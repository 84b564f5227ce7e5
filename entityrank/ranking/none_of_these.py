"""When to answer "none of these", learnt from the user's own unanswerable questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit, log_expit, logsumexp

from entityrank.data.splits import FOLDS, fold_of
from entityrank.ranking.abstention import Features, Odds, winner_features
from entityrank.text.arrays import Bools, Floats

FEWEST = 5  # of answerable questions, and of unanswerable ones
_INVERSE_PENALTIES = (0.01, 0.1, 1.0, 10.0)


class Contest(NamedTuple):
    """One question as a model that never saw it ranked it."""

    features: Features
    unanswerable: bool
    is_right: bool
    group: str


def contest_features(scores: np.ndarray, matrix: Floats, columns: Sequence[str]) -> dict[str, float]:
    """From the scores of a question's rows, in log-odds: the winner's lead, and its own row."""
    order = np.argsort(-scores, kind="stable")
    best, total = float(scores[order[0]]), float(logsumexp(scores))
    return {
        "best_score": best,
        "total_score": total,
        "best_probability": float(np.exp(best - total)),
        "rows": float(np.log(len(scores))),
        **winner_features(dict(zip(columns, matrix[order[0]], strict=True))),
    }


@dataclass(frozen=True)
class NoneOfThese:
    """`odds` are those that a question is unanswerable. The model abstains where that is likelier than `threshold`."""

    odds: Odds
    threshold: float

    def probability(self, features: Features) -> float:
        return float(expit(self.odds.log_odds(features)))

    def to_record(self) -> dict[str, Any]:
        return self.odds.to_record() | {"threshold": self.threshold}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(Odds.from_record(record), float(record["threshold"]))

    @classmethod
    def fit(cls, contests: Sequence[Contest]) -> Self | None:
        """None if there are too few of either kind. The penalty and the threshold are chosen out of fold."""
        unanswerable = np.array([each.unanswerable for each in contests], np.bool_)
        if min(unanswerable.sum(), (~unanswerable).sum()) < FEWEST:
            return None
        is_right = np.array([each.is_right for each in contests])
        folds = np.array([fold_of(each.group) for each in contests])
        trials = {penalty: _out_of_fold(contests, folds, penalty) for penalty in _INVERSE_PENALTIES}
        penalty = max(trials, key=lambda each: log_expit(np.where(unanswerable, 1, -1) * trials[each]).sum())
        return cls(_odds(contests, penalty), _threshold(expit(trials[penalty]), unanswerable, is_right))


def _odds(contests: Sequence[Contest], inverse_penalty: float) -> Odds:
    labels = [each.unanswerable for each in contests]
    if len(set(labels)) < 2:
        return Odds({}, 0.0)
    return Odds.fit(
        [each.features for each in contests], labels, [1] * len(labels), inverse_penalty=inverse_penalty
    )


def _out_of_fold(contests: Sequence[Contest], folds: np.ndarray, inverse_penalty: float) -> np.ndarray:
    if len(set(folds.tolist())) < FOLDS:  # hardly any groups
        folds = np.arange(len(contests)) % FOLDS
    fitted = [
        _odds([each for each, own in zip(contests, folds, strict=True) if own != fold], inverse_penalty)
        for fold in range(FOLDS)
    ]
    return np.array(
        [fitted[fold].log_odds(each.features) for each, fold in zip(contests, folds, strict=True)]
    )


def _threshold(chances: np.ndarray, unanswerable: Bools, is_right: Bools) -> float:
    """The one with the best accuracy, or 1 if abstaining never gains.

    None is tried at which "none of these" is less likely than the winner, since a gain there would be luck.
    """
    accuracy = is_right[~unanswerable].mean()
    least = accuracy / (1 + accuracy)
    order = np.argsort(-chances)[: np.count_nonzero(chances > least)]
    gains = np.cumsum(unanswerable[order].astype(int) - is_right[order])
    if gains.max(initial=0) <= 0:
        return 1.0
    edges = np.append(chances[order], least)
    return float(edges[gains.argmax() : gains.argmax() + 2].mean())
