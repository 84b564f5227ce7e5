"""How a ranker is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from entityrank.errors import InputError

LEARNERS = ("lambdamart", "linear")


@dataclass(frozen=True)
class Settings:
    """`learner` is one of `LEARNERS`, or a scikit-learn classifier."""

    learner: Any = "lambdamart"
    trees: int = 1000
    leaves: int = 63
    learning_rate: float = 0.05
    lightgbm_params: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    jobs: int = 1

    def __post_init__(self) -> None:
        can_score = any(hasattr(self.learner, name) for name in ("decision_function", "predict_proba"))
        if self.learner not in LEARNERS and (not can_score or isinstance(self.learner, type)):
            raise InputError(
                f"the learner must be one of {', '.join(LEARNERS)}, or a scikit-learn classifier with "
                f"decision_function or predict_proba, such as LogisticRegression(); not {self.learner!r}"
            )
        if self.trees < 1 or self.leaves < 2 or not self.learning_rate > 0:
            raise InputError("training needs at least 1 tree, at least 2 leaves and a learning rate above 0")
