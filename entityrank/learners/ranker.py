"""`EntityRanker`, the scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from entityrank.data.example import Example
from entityrank.data.ranking import Ranking
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.learners.learners import Settings
from entityrank.learners.model import Model, find_model
from entityrank.learners.scorer import Scorer, accuracy_of
from entityrank.pipeline import table
from entityrank.pipeline.feature_extractor import FeatureExtractor, QuestionFeatures, featurize_all
from entityrank.pipeline.feature_set import Features
from entityrank.pipeline.featurizer import Featurizer
from entityrank.pipeline.labelled import Labelled
from entityrank.pipeline.workers import count_jobs
from entityrank.text.parsing import load_parser


class EntityRanker(Scorer, BaseEstimator):
    """Rank each question's candidates by their features. One sample is one question.

    `n_estimators` is the most trees; training stops early on `valid`, or else on the groups that
    `validation_fraction` sets aside. `lightgbm_params` overrides any other setting of LightGBM.

    >>> passage = "Ada wrote the report. Bo checked the figures."
    >>> questions = [
    ...     {"passage": passage, "question": "___ wrote the report", "candidates": ["Ada", "Bo"]},
    ...     {"passage": passage, "question": "___ checked the figures", "candidates": ["Ada", "Bo"]},
    ... ]
    >>> ranker = EntityRanker(features=["ngram"], learner="linear").fit(questions, ["Ada", "Bo"])
    >>> ranker.predict([{"passage": "Cy sang. Di danced.", "question": "___ danced", "candidates": ["Cy", "Di"]}])
    array(['Di'], dtype=object)
    """

    def __init__(
        self,
        *,
        features: Features = "full",
        learner: str = Settings.learner,
        n_estimators: int = Settings.trees,
        num_leaves: int = Settings.leaves,
        learning_rate: float = Settings.learning_rate,
        lightgbm_params: Mapping[str, Any] | None = None,
        validation_fraction: float = 0.1,
        pipeline: str | None = None,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.learner = learner
        self.n_estimators = n_estimators
        self.num_leaves = num_leaves
        self.learning_rate = learning_rate
        self.lightgbm_params = lightgbm_params
        self.validation_fraction = validation_fraction
        self.pipeline = pipeline
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, *, valid: Any = None) -> Self:
        """`X` holds questions, or a `FeatureExtractor`'s output. `y` is optional where they carry answers."""
        settings = self._settings()
        if not _are_features(X):
            shared = ("features", "validation_fraction", "pipeline", "random_state", "n_jobs")
            X, y = (
                FeatureExtractor(**{name: getattr(self, name) for name in shared}).fit_transform(X, y),
                None,
            )
        featurizer, questions = X[0]._featurizer, _labelled(X, y)
        _check_made_by(featurizer, X)
        if valid is None:
            set_aside = np.array([each.set_aside for each in X])
            questions, validation = questions.select(~set_aside), questions.select(set_aside)
        else:
            validation = self._validation_rows(featurizer, valid)
        self.model_ = Model.fit(featurizer, questions.instructive(), validation.instructive(), settings)
        return self

    def fit_tables(self, *folders: str | Path, valid: Any = None) -> Self:
        """Train on what `extract` wrote. `valid` holds questions, or is the folder of another table.

        The tables settle the feature set, so `features` only supplies the user's own templates.
        """
        settings = self._settings()
        if not folders:
            raise InputError("give at least one feature table")
        tables = table.open_tables([*folders, valid] if isinstance(valid, str | Path) else folders)
        featurizer = tables[0].featurizer()
        if valid is None:
            validation = _instructive(tables, set_aside=True)
        elif isinstance(valid, str | Path):
            validation = _instructive([tables.pop()], set_aside=None)
        else:
            featurizer = featurizer.ready_to_run(self.features, None, folders[0])
            validation = self._validation_rows(featurizer, valid).instructive()
        training = _instructive(tables, set_aside=False if valid is None else None)
        self.model_ = Model.fit(featurizer, training, validation, settings)
        return self

    def rank(self, X: Any) -> list[Ranking]:
        check_is_fitted(self)
        if not _are_features(X):
            return super().rank(X)
        _check_made_by(self.model_.featurizer, X)
        return self.model_.rank([each.example for each in X], [each._rows for each in X])

    def score(self, X: Any, y: Any = None) -> float:
        if not _are_features(X):
            return super().score(X, y)
        return accuracy_of(self.rank(X), as_examples([each.example for each in X], y))

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        model = self._ready_model()
        return model.rank(examples, model.featurizer.featurize(examples))

    def _ready_model(self) -> Model:
        """The fitted model, with the user's own templates supplied."""
        check_is_fitted(self)
        if not all(template.function for template in self.model_.featurizer.feature_set.templates):
            featurizer = self.model_.featurizer.ready_to_run(self.features, None, "the model")
            self.model_ = replace(self.model_, featurizer=featurizer)
        return self.model_

    def warm_up(self) -> None:
        super().warm_up()
        if any(declaration.parses for declaration in self.model_.featurizer.feature_set.declarations):
            load_parser(self.model_.featurizer.pipeline)

    def save(self, path: str | Path) -> None:
        check_is_fitted(self)
        self.model_.write(path)

    @classmethod
    def load(
        cls, model: str | Path, *, features: Features | None = None, pipeline: str | None = None
    ) -> Self:
        """Open a model file, or a shipped model by name. `features` supplies the user's own templates."""
        stored = Model.read(find_model(model))
        featurizer, settings = stored.featurizer.ready_to_run(features, pipeline, model), stored.settings
        ranker = cls(
            features=featurizer.feature_set,
            learner=settings.learner,
            n_estimators=settings.trees,
            num_leaves=settings.leaves,
            learning_rate=settings.learning_rate,
            lightgbm_params=settings.lightgbm_params or None,
            pipeline=featurizer.pipeline,
            random_state=settings.seed,
        )
        ranker.model_ = replace(stored, featurizer=featurizer)
        return ranker

    def _settings(self) -> Settings:
        return Settings(
            learner=self.learner,
            trees=int(self.n_estimators),
            leaves=int(self.num_leaves),
            learning_rate=float(self.learning_rate),
            lightgbm_params=dict(self.lightgbm_params or {}),
            seed=int(self.random_state or 0),
            jobs=count_jobs(self.n_jobs),
        )

    def _validation_rows(self, featurizer: Featurizer, valid: Any) -> Labelled:
        if not _are_features(valid):
            valid = featurize_all(featurizer, as_examples(valid), self.n_jobs, frozenset())
        if not any(each.example.answers for each in valid):
            raise InputError("the validation questions have no answers")
        _check_made_by(featurizer, valid)
        return _labelled(valid, None)


def _are_features(X: Any) -> bool:
    return isinstance(X, list | tuple) and len(X) > 0 and isinstance(X[0], QuestionFeatures)


def _check_made_by(featurizer: Featurizer, features: Sequence[QuestionFeatures]) -> None:
    if any(each._featurizer.fingerprint != featurizer.fingerprint for each in features):
        raise InputError(
            "these features come from another feature set, or other statistics, than the model's; "
            "make them all with one fitted FeatureExtractor"
        )


def _labelled(features: Sequence[QuestionFeatures], y: Any) -> Labelled:
    return Labelled.of(as_examples([each.example for each in features], y), [each._rows for each in features])


def _instructive(tables: Sequence[table.FeatureTable], set_aside: bool | None) -> Labelled:
    return Labelled.join(part.instructive() for each in tables for part in each.parts(set_aside))
