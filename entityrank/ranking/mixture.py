"""What ensembles and re-rankers share: weights for log-probabilities, and scorers stored inside a file."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator

from entityrank._runtime.archive import Members
from entityrank.errors import InputError
from entityrank.features.rows import Labelled
from entityrank.ranking.baselines import Baseline
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer, Scores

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
    questions = Labelled(rows, labels, sizes, sizes).instructive()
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
