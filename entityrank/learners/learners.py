"""The two learners: LambdaMART, and a linear scorer. Both give a score to each row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar

from entityrank.errors import InputError
from entityrank.pipeline.labelled import Labelled
from entityrank.progress import bar
from entityrank.text.arrays import Floats

Scores = NDArray[np.float64]

LEARNERS = ("lambdamart", "linear")
_PATIENCE = 100
_TREES_WITHOUT_VALIDATION = 300
_LINEAR_PENALTY = 1.0


@dataclass(frozen=True)
class Settings:
    learner: str = "lambdamart"
    trees: int = 1000
    leaves: int = 63
    learning_rate: float = 0.05
    lightgbm_params: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    jobs: int = 1

    def __post_init__(self) -> None:
        if self.learner not in LEARNERS:
            raise InputError(f"the learner must be one of {', '.join(LEARNERS)}, not {self.learner!r}")
        if self.trees < 1 or self.leaves < 2 or not self.learning_rate > 0:
            raise InputError("training needs at least 1 tree, at least 2 leaves and a learning rate above 0")


class Trees:
    member = "trees.txt"

    def __init__(self, stored: str) -> None:
        self.stored = stored
        try:
            self._booster = lightgbm.Booster(model_str=stored)
        except lightgbm.basic.LightGBMError as error:
            raise ValueError(error) from error

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Trees, (self.stored,)

    def score(self, matrix: Floats) -> Scores:
        return np.asarray(self._booster.predict(matrix, num_threads=1))

    def contributions(self, matrix: Floats) -> Scores:
        """Each column's share of each row's score, by SHAP, and then the base value."""
        return np.asarray(self._booster.predict(matrix, pred_contrib=True, num_threads=1))


class Linear:
    member = "weights.npy"

    def __init__(self, stored: Scores) -> None:
        self.stored = stored

    def score(self, matrix: Floats) -> Scores:
        # Not a matrix product, whose rounding can depend on the number of rows.
        return self.contributions(matrix).sum(axis=1)

    def contributions(self, matrix: Floats) -> Scores:
        return np.column_stack([_tamed(matrix) * self.stored, np.zeros(len(matrix))])


Learner = Trees | Linear


def fit_learner(training: Labelled, validation: Labelled, settings: Settings) -> Learner:
    """Both sets must be `instructive`. The validation set, which may be empty, only stops training."""
    if not len(training.sizes):
        raise InputError(
            "no training question has both a right and a wrong candidate; "
            "check that the questions have answers, and that these are among the candidates"
        )
    return (
        _fit_linear(training) if settings.learner == "linear" else _fit_trees(training, validation, settings)
    )


def fit_temperature(scores: Scores, questions: Labelled) -> float:
    """The divisor of the scores that makes their softmax likeliest to give the right answers."""
    # Platt's smoothing: a few questions, all answered rightly, must not make the model certain.
    doubt = 1 / (len(questions.sizes) + 2)

    def loss(log_temperature: float) -> float:
        log_chances = questions.log_softmax(scores / np.exp(log_temperature))
        spread = np.add.reduceat(log_chances, questions.starts) / questions.sizes
        return -float(np.mean((1 - doubt) * questions.log_chance_of_right(log_chances) + doubt * spread))

    return float(np.exp(minimize_scalar(loss, bounds=(-4, 4), method="bounded").x))


def _fit_trees(training: Labelled, validation: Labelled, settings: Settings) -> Trees:
    parameters = {
        "objective": "lambdarank",
        "metric": "map",  # with one right answer, the reciprocal rank: steadier than accuracy
        "eval_at": [10],
        "num_leaves": settings.leaves,
        "learning_rate": settings.learning_rate,
        "min_data_in_leaf": int(np.clip(len(training.labels) // 2000, 20, 200)),
        "feature_fraction": 0.4,
        "max_bin": 63,
        "seed": settings.seed,
        "num_threads": settings.jobs,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
        **settings.lightgbm_params,
    }
    stops_early = len(validation.sizes) > 0
    trees = settings.trees if stops_early else min(settings.trees, _TREES_WITHOUT_VALIDATION)
    data = lightgbm.Dataset(training.matrix, training.labels, group=training.sizes)
    checks = (
        [data.create_valid(validation.matrix, validation.labels, group=validation.sizes)]
        if stops_early
        else []
    )
    with bar("Growing trees", trees) as advance:
        callbacks: list[Any] = [lambda _: advance(1)]
        callbacks += [lightgbm.early_stopping(_PATIENCE, verbose=False)] if stops_early else []
        try:
            booster = lightgbm.train(parameters, data, trees, checks, callbacks=callbacks)
        except lightgbm.basic.LightGBMError as error:
            raise InputError(f"LightGBM cannot train with these settings: {error}") from error
    if not booster.feature_importance().any():
        raise InputError(
            f"LightGBM found no split in {len(training.sizes)} training question(s), so the model would give "
            "every candidate one score; train on more questions, or use the linear learner"
        )
    # What follows the trees names the thread count, and would make equal models differ.
    text, end, _ = booster.model_to_string().partition("end of trees\n")
    return Trees(text + end)


def _fit_linear(training: Labelled) -> Linear:
    matrix = _tamed(training.matrix)
    spread = matrix.std(axis=0, dtype=np.float64)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9)

    def loss_and_gradient(weights: Scores) -> tuple[float, Scores]:
        log_chances = training.log_softmax((matrix @ (weights * scale).astype(np.float32)).astype(np.float64))
        log_right = training.log_chance_of_right(log_chances)
        wanted = np.exp(
            np.where(training.labels, log_chances - np.repeat(log_right, training.sizes), -np.inf)
        )
        gradient = (np.exp(log_chances) - wanted).astype(np.float32) @ matrix * scale
        loss = _LINEAR_PENALTY / 2 * weights @ weights - log_right.sum()
        return loss, gradient + _LINEAR_PENALTY * weights

    return Linear(minimize(loss_and_gradient, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x * scale)


def _tamed(matrix: Floats) -> Floats:
    """Counts and positions on a log scale, where one weight fits small and large values alike."""
    finite = np.nan_to_num(matrix)
    return np.copysign(np.log1p(np.abs(finite)), finite)
