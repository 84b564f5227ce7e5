"""Any scorers as one: a weighted sum of their log-probabilities. A re-ranker is tuned and stored likewise."""

import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator

from entityrank._runtime.archive import Members, reading_members, write_members
from entityrank.data.example import Candidate, Example
from entityrank.data.ranking import Ranking, mark_right
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.features.rows import LabelledRows
from entityrank.ranking.baselines import Baseline
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer, Scores, answers_of, ranking_of

LEAST_PROBABILITY = 1e-8  # so that no one scorer has a veto
_PENALTY = 1.0


class Combination(Scorer, BaseEstimator):
    """A scorer made of trained scorers, which `fit` and `clone` leave trained."""

    def set_params(self, **params: Any) -> Self:
        """Change the constructor's arguments, and forget what was loaded or tuned for the old ones."""
        for name in params:
            self.__dict__.pop(f"{name}_", None)
        return super().set_params(**params)

    def __sklearn_clone__(self) -> Self:
        copy = type(self)(**self.get_params(deep=False))
        if hasattr(self, "_metadata_request"):
            copy._metadata_request = self._metadata_request
        return copy

    def __getstate__(self) -> dict[str, Any]:
        for name in self._get_param_names():
            getattr(self, f"{name}_", None)  # loads the scorers, since another machine may lack their files
        return super().__getstate__()


def fit_weights(matrices: Sequence[Scores], right: Sequence[Sequence[bool]], usual: Scores) -> Scores:
    """The column weights, 0 or more, whose softmax makes the right answers likeliest. A few questions give `usual`."""
    sizes = np.array(list(map(len, matrices)), np.int64)
    labels = np.array([label for labels in right for label in labels], np.bool_)
    rows: Any = np.concatenate([np.zeros((0, len(usual))), *matrices])
    questions = LabelledRows(rows, labels, sizes, sizes).instructive()
    if not len(questions.sizes):
        raise InputError(
            "no question has both a right and a wrong candidate, so there is nothing to tune the weights on"
        )

    def loss(weights: Scores) -> float:
        fit = questions.log_chance_of_right(questions.log_softmax(questions.matrix @ weights)).sum()
        return float(_PENALTY / 2 * np.square(weights - usual).sum() - fit)

    return minimize(loss, usual, bounds=[(0, None)] * len(usual)).x


def as_scorer(model: Scorer | str | Path) -> Scorer:
    return model if isinstance(model, Scorer) else load_scorer(model)


def scorer_members(name: str, scorer: Scorer) -> dict[str, Any]:
    """A baseline is stored by its name, and any other scorer as its whole file."""
    if isinstance(scorer, Baseline):
        return {f"{name}.txt": scorer.name}
    if not hasattr(scorer, "save"):
        raise InputError(f"a {type(scorer).__name__} has no `save`, so what holds it cannot be saved")
    with tempfile.TemporaryDirectory(prefix="entityrank-") as folder:
        scorer.save(path := Path(folder, name))
        return {f"{name}.model": path.read_bytes()}


def scorer_from(members: Members, name: str, **loading: Any) -> Scorer:
    if f"{name}.txt" in members:
        return Baseline(members[f"{name}.txt"])
    with tempfile.TemporaryDirectory(prefix="entityrank-") as folder:
        (path := Path(folder, name)).write_bytes(members[f"{name}.model"])
        return load_scorer(path, **loading)


KIND = "ensemble"


class Ensemble(Combination):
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
        return list(map(as_scorer, scorers))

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
        self.weights_ = fit_weights(list(map(_log_probabilities, opinions)), right, usual)
        return self

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        return [
            ranking_of(each[0].id, each[0].candidates, (_log_probabilities(each) * self.weights_).sum(axis=1))
            for each in zip(*(scorer.rank_batch(examples) for scorer in self.scorers_), strict=True)
        ]

    def warm_up(self, example: Example) -> None:
        for scorer in self.scorers_:
            scorer.warm_up(example)

    def save(self, path: str | Path) -> None:
        """Write one model file, which holds every scorer.

        Parameters
        ----------
        path : path
        """
        members: dict[str, Any] = {"weights.json": self.weights_.tolist()}
        for number, scorer in enumerate(self.scorers_):
            members |= scorer_members(f"scorer-{number}", scorer)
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
            scorers = [scorer_from(members, f"scorer-{n}", **loading) for n in range(len(weights))]
            return cls(scorers, weights=[float(weight) for weight in weights])


def _log_probabilities(rankings: Sequence[Ranking]) -> Scores:
    """A row for each of the first ranking's candidates, and a column for each ranking."""
    first, *others = rankings
    columns = [first.probabilities, *(_matched(first.candidates, ranking) for ranking in others)]
    return np.log(np.array(columns, np.float64).T.clip(LEAST_PROBABILITY))


def _matched(candidates: Sequence[Candidate], ranking: Ranking) -> list[float]:
    worst_first = list(zip(ranking.candidates, ranking.probabilities, strict=True))[::-1]
    chances = {alias: chance for candidate, chance in worst_first for alias in candidate.aliases}
    chances |= {candidate.name: chance for candidate, chance in worst_first}
    return [
        next((chances[name] for name in (c.name, *c.aliases) if name in chances), 0.0) for c in candidates
    ]
