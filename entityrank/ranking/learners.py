"""What every learner offers, and the choice among them."""

from typing import Any, Protocol

import numpy as np
import scipy

from entityrank._runtime.archive import Members
from entityrank.errors import InputError
from entityrank.features.rows import LabelledRows
from entityrank.ranking.lambdamart import Trees
from entityrank.ranking.linear import Linear
from entityrank.ranking.scorer import Scores
from entityrank.ranking.settings import Settings
from entityrank.text.arrays import Floats

_BY_NAME: dict[str, type[Trees | Linear]] = {"lambdamart": Trees, "linear": Linear}


class Learner(Protocol):
    def score(self, matrix: Floats) -> Scores:
        """A score for each row."""

    def contributions(self, matrix: Floats) -> Scores:
        """Each column's share of each row's score, and then the base value."""

    def importances(self) -> Scores:
        """A number, 0 or more, for each column. Raises AttributeError if the learner has none."""

    def members(self) -> dict[str, Any]:
        """What a model file stores."""


def fit_learner(training: LabelledRows, validation: LabelledRows, settings: Settings) -> Learner:
    """Both sets must be `instructive`. The validation set, which may be empty, only stops training."""
    if not len(training.sizes):
        raise InputError(
            "no training question has both a right and a wrong candidate; "
            "check that the questions have answers, and that these are among the candidates"
        )
    if isinstance(settings.learner, str):
        return _BY_NAME[settings.learner].fit(training, validation, settings)
    from entityrank.ranking.classifier import Classifier  # scikit-learn is slow to import

    return Classifier.fit(training, validation, settings)


def learner_from(members: Members, settings: Settings) -> Learner:
    return _BY_NAME[settings.learner].from_members(members)


def fit_temperature(scores: Scores, questions: LabelledRows) -> float:
    """The divisor of the scores that makes their softmax likeliest to give the right answers."""
    # Platt's smoothing: a few questions, all answered rightly, must not make the model certain.
    smoothing = 1 / (len(questions.sizes) + 2)

    def loss(log_temperature: float) -> float:
        log_chances = questions.log_softmax(scores / np.exp(log_temperature))
        uniform = np.add.reduceat(log_chances, questions.starts) / questions.sizes
        fit = (1 - smoothing) * questions.log_chance_of_right(log_chances) + smoothing * uniform
        return -float(np.average(fit, weights=questions.weights))

    return float(np.exp(scipy.optimize.minimize_scalar(loss, bounds=(-4, 4), method="bounded").x))
