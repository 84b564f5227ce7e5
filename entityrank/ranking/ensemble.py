"""Any scorers as one: a weighted sum of their log-probabilities."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from entityrank._runtime.archive import reading_members, write_members
from entityrank.data.example import Candidate, Example
from entityrank.data.ranking import Ranking, mark_right
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.ranking import mixture
from entityrank.ranking.scorer import Scorer, Scores, answers_of, ranking_of

KIND = "ensemble"


class Ensemble(mixture.Combination):
    """Rank by a weighted sum of several scorers' log-probabilities. It ranks without being fitted too.

    The candidates are the first scorer's, and the others' are matched to them by name or alias.

    Parameters
    ----------
    scorers : list of trained scorers, model files or names
    weights : list of float, optional
        One for each scorer, until `fit` tunes them. By default they are equal.

    Attributes
    ----------
    scorers_, weights_
        The loaded scorers and the weights in use.

    Examples
    --------
    >>> question = {"passage": "Ada sang. Bo met Bo.", "question": "___ sang", "answer": "Ada"}
    >>> Ensemble(["frequency", "word-distance"]).fit([question]).predict([question])
    array(['Ada'], dtype=object)
    """

    def __init__(
        self, scorers: Sequence[Scorer | str | Path], *, weights: Sequence[float] | None = None
    ) -> None:
        self.scorers = scorers
        self.weights = weights

    @cached_property
    def scorers_(self) -> list[Scorer]:
        scorers = self.scorers
        if isinstance(scorers, str | Path | Scorer) or not scorers:
            raise InputError("an ensemble needs a list of at least one scorer")
        return list(map(mixture.as_scorer, scorers))

    @cached_property
    def weights_(self) -> Scores:
        given, count = self.weights, len(self.scorers_)
        weights = np.full(count, 1 / count) if given is None else np.array(given, float)
        if weights.shape != (count,) or not np.isfinite(weights).all():
            raise InputError(f"give one finite weight for each of the {count} scorers, not {given}")
        return weights

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> Self:
        """Tune the weights. The scorers stay as they are.

        Parameters
        ----------
        X : Examples, dicts or a data frame
            Questions that no scorer was trained on.
        y : list, optional
            Their answers, if `X` does not carry them.

        Returns
        -------
        self
        """
        examples = as_examples(X, y)
        answers = list(map(answers_of, examples))
        opinions = list(zip(*(scorer.rank(examples) for scorer in self.scorers_), strict=True))
        right = [mark_right(each[0].candidates, own) for each, own in zip(opinions, answers, strict=True)]
        usual = np.full(len(self.scorers_), 1 / len(self.scorers_))
        self.weights_ = mixture.fit_weights(list(map(_log_probabilities, opinions)), right, usual)
        return self

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        return [
            ranking_of(each[0].id, each[0].candidates, (_log_probabilities(each) * self.weights_).sum(axis=1))
            for each in zip(*(scorer.rank_batch(examples) for scorer in self.scorers_), strict=True)
        ]

    def warm_up(self) -> None:
        for scorer in self.scorers_:
            scorer.warm_up()

    def save(self, path: str | Path) -> None:
        """Write one model file, which holds every scorer.

        Parameters
        ----------
        path : path
        """
        members: dict[str, Any] = {"weights.json": self.weights_.tolist()}
        for number, scorer in enumerate(self.scorers_):
            members |= mixture.scorer_members(f"scorer-{number}", scorer)
        write_members(path, KIND, members, compress=False)

    @classmethod
    def load(cls, path: str | Path, **loading: Any) -> Self:
        """Open what `save` wrote.

        Parameters
        ----------
        path : path
        **loading
            `features`, `pipeline` and `device`, as for `load_scorer`.

        Returns
        -------
        Ensemble
        """
        with reading_members(path, KIND) as members:
            weights = members["weights.json"]
            scorers = [mixture.scorer_from(members, f"scorer-{n}", **loading) for n in range(len(weights))]
            return cls(scorers, weights=[float(weight) for weight in weights])


def _log_probabilities(rankings: Sequence[Ranking]) -> Scores:
    """A row for each of the first ranking's candidates, and a column for each ranking."""
    first, *others = rankings
    columns = [first.probabilities, *(_matched(first.candidates, ranking) for ranking in others)]
    return np.log(np.array(columns, np.float64).T.clip(mixture.LEAST_PROBABILITY))


def _matched(candidates: Sequence[Candidate], ranking: Ranking) -> list[float]:
    worst_first = list(zip(ranking.candidates, ranking.probabilities, strict=True))[::-1]
    chances = {alias: chance for candidate, chance in worst_first for alias in candidate.aliases}
    chances |= {candidate.name: chance for candidate, chance in worst_first}
    return [
        next((chances[name] for name in (c.name, *c.aliases) if name in chances), 0.0) for c in candidates
    ]
