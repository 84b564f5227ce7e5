"""Split a scorer's scores into the parts that its templates gave."""

from typing import NamedTuple

import numpy as np

from entityrank.data.example import Candidate, Example
from entityrank.data.ranking import Ranking
from entityrank.ranking.baselines import Baseline
from entityrank.ranking.model import ModelScorer
from entityrank.ranking.scorer import Scorer


class Attribution(NamedTuple):
    """A candidate's `parts`, one for each template, add up with `base` to its score.

    A candidate that a shortlist pruned has no parts, but is in `shortfalls`.
    """

    ranking: Ranking
    base: float
    parts: dict[Candidate, dict[str, float]]
    shortfalls: dict[Candidate, float]


def attribute(scorer: Scorer, example: Example) -> Attribution:
    """A baseline is its own single template. A scorer of any other kind gives no parts."""
    (ranking,) = scorer.rank_batch([example])
    if isinstance(scorer, Baseline):
        scores = zip(ranking.candidates, ranking.scores, strict=True)
        return Attribution(ranking, 0.0, {candidate: {scorer.name: score} for candidate, score in scores}, {})
    if not isinstance(scorer, ModelScorer) or not ranking.candidates:
        return Attribution(ranking, 0.0, {}, {})
    model = scorer.model_
    ((candidates, matrix, shortfalls),) = model.featurizer.featurize([example])
    by_column = model.learner.contributions(matrix)
    sources = model.featurizer.feature_set.column_templates
    columns = {name: np.flatnonzero(np.array(sources) == name) for name in sources}
    parts = {
        candidate: {name: float(row[own].sum()) for name, own in columns.items()}
        for candidate, row in zip(candidates[: len(matrix)], by_column, strict=True)
    }
    pruned = dict(zip(candidates[len(matrix) :], shortfalls.tolist(), strict=True))
    return Attribution(ranking, float(by_column[0, -1]), parts, pruned)
