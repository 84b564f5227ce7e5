"""N-best re-ranking (Cui et al. 2017): refill the blank with a scorer's best candidates, and judge each sentence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from entityrank._runtime.archive import reading_members, write_members
from entityrank.data.example import Example
from entityrank.data.ranking import Ranking, mark_right
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.features.extractor import FeatureExtractor
from entityrank.features.featurizer import Featurizer, featurizer_from, featurizer_members
from entityrank.ranking import ensemble
from entityrank.ranking.scorer import Scorer, Scores, answers_of, ranking_of

KIND = "reranker"
# Each language model's column in the ranker's own templates.
_COLUMNS = {
    "global": "language_model.fit",
    "local": "passage_cache.score",
    "word_class": "class_language_model",
}
_UNCHANGED = np.array([1.0, 0, 0, 0])


class Reranker(ensemble.Combination):
    """Rescore another scorer's best candidates with global, local and word-class language models.

    Parameters
    ----------
    scorer : a trained scorer, a model file or a name
    best : int, default 5
        The number of candidates to rescore.

    Attributes
    ----------
    scorer_, weights_
        The loaded scorer, and a weight for it and for each language model.
    """

    featurizer_: Featurizer

    def __init__(self, scorer: Scorer | str | Path, *, best: int = 5) -> None:
        self.scorer = scorer
        self.best = best

    @cached_property
    def scorer_(self) -> Scorer:
        return ensemble.as_scorer(self.scorer)

    @cached_property
    def weights_(self) -> dict[str, float]:
        return dict(zip(("scorer", *_COLUMNS), _UNCHANGED.tolist(), strict=True))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "featurizer_")

    def fit(self, X: Any, y: Any = None, *, valid: Any) -> Self:
        """Fit the language models, and tune the weights.

        Parameters
        ----------
        X, y
            Questions, as for `EntityRanker.fit`. Their passages are the training text.
        valid : Examples, dicts or a data frame
            Questions with answers, which the scorer was not trained on, to tune the weights.

        Returns
        -------
        self
        """
        if self.best < 2:
            raise InputError(f"re-ranking needs at least the best 2 candidates, not {self.best}")
        examples = as_examples(valid)
        answers = list(map(answers_of, examples))
        templates = [column.partition(".")[0] for column in _COLUMNS.values()]
        extractor = FeatureExtractor(features=templates, validation_fraction=0, n_jobs=self.n_jobs).fit(X, y)
        self.featurizer_ = extractor.featurizer_.without_folds()
        rankings = self.scorer_.rank(examples)
        right = [mark_right(r.candidates, own)[: self.best] for r, own in zip(rankings, answers, strict=True)]
        weights = ensemble.fit_weights(list(map(self._evidence, examples, rankings)), right, _UNCHANGED)
        self.weights_ = dict(zip(self.weights_, weights.tolist(), strict=True))
        return self

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        return list(map(self._reranked, examples, self.scorer_.rank_batch(examples)))

    def _reranked(self, example: Example, ranking: Ranking) -> Ranking:
        if not ranking.candidates:
            return ranking
        best = (self._evidence(example, ranking) * list(self.weights_.values())).sum(axis=1)
        logs = _logs(ranking.probabilities)
        rest = best.min() - (logs[len(best) - 1] - logs[len(best) :])
        return ranking_of(ranking.id, ranking.candidates, np.concatenate([best, rest]))

    def _evidence(self, example: Example, ranking: Ranking) -> Scores:
        """A row for each of the best candidates: the scorer's log-probability, then each language model's."""
        featurizer = self._fitted()
        ((candidates, matrix, _),) = featurizer.featurize([replace(example, candidates=ranking.candidates)])
        rows = {candidate: row for row, candidate in enumerate(candidates)}
        wanted = [rows[candidate] for candidate in ranking.candidates[: self.best]]
        columns = [featurizer.feature_set.columns.index(name) for name in _COLUMNS.values()]
        return np.column_stack([_logs(ranking.probabilities[: self.best]), matrix[wanted][:, columns]])

    def _fitted(self) -> Featurizer:
        if not self.__sklearn_is_fitted__():
            raise InputError("this Reranker has no language models yet; call `fit` first")
        return self.featurizer_

    def save(self, path: str | Path) -> None:
        """Write one model file, which holds the scorer too.

        Parameters
        ----------
        path : path
        """
        members = {"reranker.json": {"best": int(self.best), "weights": self.weights_}}
        scorer = ensemble.scorer_members("scorer", self.scorer_)
        write_members(path, KIND, members | featurizer_members(self._fitted()) | scorer)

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
        Reranker
        """
        with reading_members(path, KIND) as members:
            stored = members["reranker.json"]
            reranker = cls(ensemble.scorer_from(members, "scorer", **loading), best=stored["best"])
            reranker.weights_ = {name: float(stored["weights"][name]) for name in reranker.weights_}
            reranker.featurizer_ = featurizer_from(members)
            return reranker


def _logs(probabilities: Sequence[float]) -> Scores:
    return np.log(np.array(probabilities, np.float64).clip(ensemble.LEAST_PROBABILITY))
