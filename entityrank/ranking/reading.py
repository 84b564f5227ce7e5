"""What a scorer makes of one passage: its candidates, and whether any of them is right."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from entityrank.data.example import Example
from entityrank.data.ranking import Ranking
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.ranking.abstention import no_answer_features
from entityrank.ranking.evidence import Overlap, with_mentions
from entityrank.ranking.model import ModelScorer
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
            Reading(with_mentions(r, e), Overlap(e, None), {}, None)
            for e, r in zip(examples, rankings, strict=True)
        ]
    model = scorer._ready_model()
    rows = model.featurizer.featurize(examples)
    vocabulary: Any = model.featurizer.components.get(Vocabulary.name, [None])[0]
    columns, readings = model.featurizer.feature_set.columns, []
    for example, ranking, (candidates, matrix, _) in zip(
        examples, model.rank(examples, rows), rows, strict=True
    ):
        located, overlap, features = with_mentions(ranking, example), Overlap(example, vocabulary), {}
        if located.candidates:
            winner = dict(zip(columns, matrix[candidates.index(ranking.candidates[0])], strict=True))
            features = no_answer_features(overlap, located.candidates[0], ranking, model.temperature, winner)
        log_odds = model.no_answer.log_odds(features) if model.no_answer else None
        readings.append(Reading(located, overlap, features, log_odds))
    return readings
