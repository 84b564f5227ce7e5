"""Any scorers as one: a weighted sum of their log-probabilities."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from entityrank.data.example import Candidate, Example
from entityrank.data.ranking import Ranking, mark_right
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.learners import mixing
from entityrank.learners.scorer import Scorer, Scores, answers_of, ranking_of
from entityrank.storage.archive import reading_members, write_members

KIND = "ensemble"


class Ensemble(Scorer):
    """`scorers` may be model files or names too. They weigh the same until `fit` tunes `weights`.

    The candidates are the first scorer's, and the others' are matched to them by name or alias.

    >>> question = {"passage": "Ada sang. Bo met Bo.", "question": "___ sang", "answer": "Ada"}
    >>> Ensemble(["frequency", "word-distance"]).fit([question]).predict([question])
    array(['Ada'], dtype=object)
    """

    def __init__(
        self, scorers: Sequence[Scorer | str | Path], *, weights: Sequence[float] | None = None
    ) -> None:
        if isinstance(scorers, str | Path | Scorer) or not scorers:
            raise InputError("an ensemble needs a list of at least one scorer")
        self.scorers = list(map(mixing.as_scorer, scorers))
        self.weights = (
            np.full(len(scorers), 1 / len(scorers)) if weights is None else np.array(weights, float)
        )
        if self.weights.shape != (len(scorers),) or not np.isfinite(self.weights).all():
            raise InputError(f"give one finite weight for each of the {len(scorers)} scorers, not {weights}")

    def fit(self, X: Any, y: Any = None) -> Self:
        """Tune the weights on questions that no scorer was trained on. The scorers stay as they are."""
        examples = as_examples(X, y)
        answers = list(map(answers_of, examples))
        opinions = list(zip(*(scorer.rank(examples) for scorer in self.scorers), strict=True))
        right = [mark_right(each[0].candidates, own) for each, own in zip(opinions, answers, strict=True)]
        usual = np.full(len(self.scorers), 1 / len(self.scorers))
        self.weights = mixing.fit_weights(list(map(_log_probabilities, opinions)), right, usual)
        return self

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        return [
            ranking_of(each[0].id, each[0].candidates, (_log_probabilities(each) * self.weights).sum(axis=1))
            for each in zip(*(scorer.rank_batch(examples) for scorer in self.scorers), strict=True)
        ]

    def warm_up(self) -> None:
        for scorer in self.scorers:
            scorer.warm_up()

    def save(self, path: str | Path) -> None:
        """One file, which holds every scorer."""
        members: dict[str, Any] = {"weights.json": self.weights.tolist()}
        for number, scorer in enumerate(self.scorers):
            members |= mixing.scorer_members(f"scorer-{number}", scorer)
        write_members(path, KIND, members, compress=False)

    @classmethod
    def load(cls, path: str | Path, **loading: Any) -> Self:
        """`loading` goes to `load_scorer`."""
        with reading_members(path, KIND) as members:
            weights = members["weights.json"]
            scorers = [mixing.scorer_from(members, f"scorer-{n}", **loading) for n in range(len(weights))]
            return cls(scorers, weights=weights)


def _log_probabilities(rankings: Sequence[Ranking]) -> Scores:
    """A row for each of the first ranking's candidates, and a column for each ranking."""
    first, *others = rankings
    columns = [first.probabilities, *(_matched(first.candidates, ranking) for ranking in others)]
    return np.log(np.array(columns, np.float64).T.clip(mixing.LEAST_PROBABILITY))


def _matched(candidates: Sequence[Candidate], ranking: Ranking) -> list[float]:
    worst_first = list(zip(ranking.candidates, ranking.probabilities, strict=True))[::-1]
    chances = {alias: chance for candidate, chance in worst_first for alias in candidate.aliases}
    chances |= {candidate.name: chance for candidate, chance in worst_first}
    return [
        next((chances[name] for name in (c.name, *c.aliases) if name in chances), 0.0) for c in candidates
    ]
