"""What a scorer makes of one passage: its candidates, and whether any of them is right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from entityrank.candidates.annotation import annotate
from entityrank.data.example import Candidate, Example, Span
from entityrank.data.ranking import Ranking
from entityrank.errors import InputError
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.ranking.evidence import Overlap
from entityrank.ranking.model import Model, ModelScorer
from entityrank.ranking.scorer import Scorer


class Reading(NamedTuple):
    """Every candidate has its mentions. `log_odds` that one is right is None without a no-answer score."""

    ranking: Ranking
    overlap: Overlap
    features: dict[str, float]
    log_odds: float | None


def read_passages(scorer: Scorer, examples: Sequence[Example]) -> list[Reading]:
    if not isinstance(scorer, ModelScorer):
        rankings = scorer.rank_batch(examples)
        return [
            Reading(_located(r, e), Overlap(e, None), {}, None)
            for e, r in zip(examples, rankings, strict=True)
        ]
    model = scorer._ready_model()
    rows = model.featurizer.featurize(examples)
    vocabulary: Any = model.featurizer.components.get(Vocabulary.name, [None])[0]
    readings = []
    for example, ranking, (candidates, matrix, _) in zip(
        examples, model.rank(examples, rows), rows, strict=True
    ):
        located, overlap, features = _located(ranking, example), Overlap(example, vocabulary), {}
        if located.candidates:
            features = overlap.features(overlap.evidence(located.candidates[0].mentions or ()))
            features |= _ranker_features(model, ranking, matrix[candidates.index(ranking.candidates[0])])
        readings.append(Reading(located, overlap, features, _log_odds(model, features)))
    return readings


def _ranker_features(model: Model, ranking: Ranking, winner: np.ndarray) -> dict[str, float]:
    scores = np.array(ranking.scores) / model.temperature
    winner = np.nan_to_num(winner)
    tamed = np.copysign(np.log1p(np.abs(winner)), winner).tolist()
    return {
        "best_score": float(scores[0]),
        "total_score": float(np.logaddexp.reduce(scores)),
        "best_probability": ranking.probabilities[0],
        **{
            f"winner.{name}": value
            for name, value in zip(model.featurizer.feature_set.columns, tamed, strict=True)
        },
    }


def _log_odds(model: Model, features: dict[str, float]) -> float | None:
    if model.no_answer is None:
        return None
    if not features:
        return -np.inf
    if unknown := model.no_answer.weights.keys() - features.keys():
        raise InputError(
            f"the no-answer score uses {sorted(unknown)}, which this release lacks; upgrade entityrank"
        )
    return model.no_answer.log_odds(features)


def _located(ranking: Ranking, example: Example) -> Ranking:
    """The ranking with each candidate's mentions, and without those that have none."""
    if all(candidate.mentions for candidate in ranking.candidates):
        return ranking
    passage, _ = next(annotate([replace(example, candidates=ranking.candidates)]))
    spans: dict[Candidate, list[Span]] = {}
    for number, first, stop, _ in passage.mentions.tolist():
        span = int(passage.tokens["start"][first]), int(passage.tokens["end"][stop - 1])
        spans.setdefault(passage.candidates[number], []).append(span)
    kept = [place for place, candidate in enumerate(ranking.candidates) if candidate in spans]
    return Ranking(
        ranking.id,
        tuple(replace(each := ranking.candidates[place], mentions=tuple(spans[each])) for place in kept),
        tuple(ranking.scores[place] for place in kept),
        tuple(ranking.probabilities[place] for place in kept),
    )
