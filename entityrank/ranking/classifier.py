"""Any scikit-learn classifier, as a pointwise ranker: it learns whether a row is right."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn import clone, get_config
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from entityrank.errors import InputError
from entityrank.features.rows import LabelledRows
from entityrank.ranking.scorer import Scores
from entityrank.ranking.settings import Settings
from entityrank.text.arrays import Floats

_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True, eq=False)
class Classifier:
    """`spreads` are the columns' standard deviations in training."""

    estimator: Any
    spreads: Scores

    @classmethod
    def fit(cls, training: LabelledRows, validation: LabelledRows, settings: Settings) -> Self:
        estimator = clone(settings.learner)
        for name, value in estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                estimator.set_params(**{name: settings.seed})
        weighting = {} if training.weights is None else {"sample_weight": training.row_weights}
        routed = get_config()["enable_metadata_routing"]
        if weighting and not routed and not has_fit_parameter(estimator, "sample_weight"):
            raise InputError(f"{type(estimator).__name__} takes no sample_weight; leave the weights out")
        matrix = _acceptable(training.matrix, estimator)
        estimator.fit(matrix, training.labels.astype(np.int64), **weighting)
        return cls(estimator, matrix.std(axis=0, dtype=np.float64))

    def score(self, matrix: Floats) -> Scores:
        matrix = _acceptable(matrix, self.estimator)
        if hasattr(self.estimator, "decision_function"):
            return np.asarray(self.estimator.decision_function(matrix), np.float64)
        chances = np.asarray(self.estimator.predict_proba(matrix), np.float64)[:, 1]
        return logit(chances.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))

    def contributions(self, matrix: Floats) -> Scores:
        raise InputError("a scikit-learn learner's scores cannot be explained; use lambdamart or linear")

    def importances(self) -> Scores:
        if hasattr(self.estimator, "coef_"):
            return np.abs(np.ravel(self.estimator.coef_)) * self.spreads
        return np.asarray(self.estimator.feature_importances_, np.float64)

    def members(self) -> dict[str, Any]:
        raise InputError(
            f"a model file holds no code, so it cannot hold a {type(self.estimator).__name__}; "
            "save the ranker with joblib.dump(ranker, path), and open it with joblib.load"
        )


def _acceptable(matrix: Floats, estimator: Any) -> Floats:
    """A user's template may give values that most classifiers refuse."""
    return np.nan_to_num(matrix, nan=np.nan if get_tags(estimator).input_tags.allow_nan else 0)
