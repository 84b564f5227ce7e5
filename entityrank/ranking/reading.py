"""What a scorer makes of one passage: its candidates, and how likely the best is to be right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr, expit, logit

from entityrank.data.answers import SPARE_WORDS
from entityrank.data.example import Example
from entityrank.data.ranking import Ranking, are_phrases
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.ranking.abstention import NoAnswer, no_answer_features
from entityrank.ranking.evidence import Overlap, with_mentions
from entityrank.ranking.model import ModelScorer
from entityrank.ranking.scorer import Scorer
from entityrank.text.arrays import Bools

CONTENDERS = 30  # later candidates have next to no probability


class Reading(NamedTuple):
    """Every candidate has its mentions, and the probabilities suppose that the passage gives an answer.

    `log_odds` that it does is None without a no-answer score. That score reads `features`; and `contest` too,
    if it also judges the winner.
    """

    ranking: Ranking
    overlap: Overlap
    features: dict[str, float]
    log_odds: float | None

    @property
    def contest(self) -> dict[str, float]:
        """How the winner, with the phrases that say the same, stands against its rivals."""
        chances, same = np.array(self.ranking.probabilities[:CONTENDERS]), _like_winner(self.ranking)
        kinds = np.array([each.kind for each in self.ranking.candidates[:CONTENDERS]])
        shares = {
            "share": chances[same].sum(),
            "rival": chances[~same].max(initial=0),
            "rivals_of_its_kind": chances[~same & (kinds == kinds[0])].sum(),
        }
        return {
            **{
                f"contest.{name}": float(logit(np.clip(each, 1e-3, 1 - 1e-3)))
                for name, each in shares.items()
            },
            "contest.entropy": float(entr(chances[~same]).sum()),
            "contest.length": float(np.log(len(self.overlap.example.passage))),
        }

    def judged_by(self, score: NoAnswer) -> "Reading":
        """The order of the candidates stays as the learner had it."""
        if not self.features:
            return self._replace(log_odds=-np.inf)
        if score.right is None:
            return self._replace(log_odds=score.stated.log_odds(self.features))
        features = self.features | self.contest
        ranking = _with_winner_at(self.ranking, float(expit(score.right.log_odds(features))))
        return self._replace(ranking=ranking, log_odds=score.stated.log_odds(features))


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
        examples, model.rank(examples, rows, may_abstain=False), rows, strict=True
    ):
        located, overlap, features = with_mentions(ranking, example), Overlap(example, vocabulary), {}
        if located.candidates:
            winner = dict(zip(columns, matrix[candidates.index(ranking.candidates[0])], strict=True))
            features = no_answer_features(overlap, located.candidates[0], ranking, model.temperature, winner)
        reading = Reading(located, overlap, features, None)
        readings.append(reading.judged_by(model.no_answer) if model.no_answer else reading)
    return readings


def is_nearly(name: str, other: str) -> bool:
    """Whether two overlapping phrases are one answer."""
    return len(set(name.split()) ^ set(other.split())) <= SPARE_WORDS


def _like_winner(ranking: Ranking) -> Bools:
    """Which contenders are the winner, or overlap it and are only a little longer or shorter."""
    winner, *others = ranking.candidates[:CONTENDERS]
    spans = winner.mentions or () if are_phrases([winner]) else ()
    alike = (
        any(start < last and first < end for start, end in each.mentions or () for first, last in spans)
        and is_nearly(each.name, winner.name)
        for each in others
    )
    return np.array([True, *alike])


def _with_winner_at(ranking: Ranking, chance: float) -> Ranking:
    """The winner takes the place of the phrases like it. Its rivals share what is left, and stay behind it."""
    chances = np.array(ranking.probabilities)
    same = np.flatnonzero(_like_winner(ranking))
    share, chances[same] = chances[same].sum(), 0
    chances *= min(chance / max(share, chances.sum()), (1 - chance) / max(chances.sum(), 1e-9))
    chances[0] = chance
    return replace(ranking, probabilities=tuple(chances.tolist()))
