"""`EntityRanker`, the scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from entityrank._runtime.progress import log
from entityrank._runtime.workers import count_jobs
from entityrank.data.example import Example
from entityrank.data.ranking import Ranking
from entityrank.data.records import as_examples
from entityrank.data.splits import RandomState, seed_from
from entityrank.errors import InputError
from entityrank.features import table
from entityrank.features.diagnosis import Coverage, column_warnings
from entityrank.features.extractor import FeatureExtractor, as_features, featurize_all
from entityrank.features.feature_set import Features
from entityrank.features.featurizer import Featurizer
from entityrank.features.rows import LabelledRows, QuestionFeatures, training_parts
from entityrank.models import find_model
from entityrank.ranking.baselines import BASELINES
from entityrank.ranking.lambdamart import by_main_names
from entityrank.ranking.model import Model, ModelScorer
from entityrank.ranking.scorer import as_weights
from entityrank.ranking.settings import Settings


class EntityRanker(ModelScorer, BaseEstimator):
    """Rank each question's candidates by their features. One sample is one question.

    Parameters
    ----------
    features : str, path, function or a list of those, default "full"
        Feature sets by name or TOML file, and templates by name or as functions.
    learner : "lambdamart", "linear" or a scikit-learn classifier
        A classifier learns whether each candidate is right, and the ranker sorts by its scores.
    n_estimators, num_leaves, learning_rate
        The most trees, their size and their weight. Only LambdaMART reads these.
    lightgbm_params : dict, optional
        Overrides any setting of LightGBM, under its name or an alias.
    validation_fraction : float, default 0.1
        The share of questions held out, in whole groups, to stop early and to calibrate.
    pipeline : str, optional
        The spaCy pipeline, if not the language's usual one.
    random_state : int or RandomState, default 0
    n_jobs : int, optional
        The cores to use; -1 for all.

    Attributes
    ----------
    feature_names_, feature_importances_ : ndarray of shape (columns,)
    template_importances_ : dict
    answer_in_candidates_ : float or None
        After training, the share of the answered questions whose answer was a candidate.

    Examples
    --------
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
        learner: Any = Settings.learner,
        n_estimators: int = Settings.trees,
        num_leaves: int = Settings.leaves,
        learning_rate: float = Settings.learning_rate,
        lightgbm_params: Mapping[str, Any] | None = None,
        validation_fraction: float = 0.1,
        pipeline: str | None = None,
        random_state: RandomState = 0,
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

    def fit(self, X: Any, y: Any = None, *, valid: Any = None, sample_weight: Any = None) -> Self:
        """Train on questions.

        Parameters
        ----------
        X : Examples, dicts, a data frame, or a `FeatureExtractor`'s output
        y : list, optional
            An answer, or a list of them, for each question, if `X` does not carry them. None says that no
            candidate is right, and from five such questions on, the model learns to abstain.
        valid : as `X`, optional
            Questions to stop early and calibrate on, in place of held-out groups.
        sample_weight : array of shape (questions,), optional
            Weights for the learner. A first stage weighs all questions alike; one of weight 0 is left out.

        Returns
        -------
        self
        """
        settings, features = self._settings(), as_features(X)
        examples = _examples_of(X, y)
        weights = as_weights(sample_weight, len(examples))
        if weights is not None:
            examples, features = list(compress(examples, weights)), list(compress(features, weights))
            weights = weights[weights > 0]
        if not features:
            shared = {
                name: getattr(self, name)
                for name in ("features", "validation_fraction", "pipeline", "n_jobs")
            }
            extractor = FeatureExtractor(**shared, random_state=settings.seed)
            features = extractor.fit_transform(examples)
        featurizer = features[0]._featurizer
        _check_made_by(featurizer, features)
        training, validation = training_parts(features, examples, weights, hold_out=valid is None)
        if valid is not None:
            validation = self._validation_rows(featurizer, valid)
        self._diagnose(
            Coverage.of(examples, (each._rows.candidates for each in features)), featurizer, training
        )
        self.model_ = Model.fit(featurizer, training, validation, settings)
        return self

    def fit_tables(self, *folders: str | Path, valid: Any = None) -> Self:
        """Train on what `extract` wrote. The tables settle the feature set; `features` only supplies own templates.

        Parameters
        ----------
        *folders : paths
            Feature tables.
        valid : questions, or another table's folder, optional
            To stop early and calibrate on, in place of the tables' held-out groups.

        Returns
        -------
        self
        """
        settings = self._settings()
        if not folders:
            raise InputError("give at least one feature table")
        tables = table.open_tables([*folders, valid] if isinstance(valid, str | Path) else folders)
        featurizer = tables[0].featurizer()
        valid_tables = [tables.pop()] if isinstance(valid, str | Path) else []
        training, validation = table.stored_parts(tables, hold_out=valid is None)
        if valid_tables:
            validation, _ = table.stored_parts(valid_tables, hold_out=False)
        elif valid is not None:
            featurizer = featurizer.ready_to_run(self.features, None, folders[0])
            validation = self._validation_rows(featurizer, valid)
        coverage = Coverage()
        for each in tables:
            coverage.update(each.coverage())
        self._diagnose(coverage, featurizer, training)
        self.model_ = Model.fit(featurizer, training, validation, settings)
        return self

    def rank(self, X: Any) -> list[Ranking]:
        check_is_fitted(self)
        if not (features := as_features(X)):
            return super().rank(X)
        _check_made_by(self.model_.featurizer, features)
        return self.model_.rank([each.example for each in features], [each._rows for each in features])

    def _ranked(self, X: Any, y: Any = None) -> tuple[list[Example], list[Ranking]]:
        examples = _examples_of(X, y)
        return examples, self.rank(as_features(X) or examples)

    @property
    def feature_names_(self) -> np.ndarray:
        """The columns' names."""
        check_is_fitted(self)
        return np.array(self.model_.featurizer.feature_set.columns, object)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the trees' gain; for a linear learner, of the standardised weights."""
        check_is_fitted(self)
        importances = self.model_.learner.importances()
        return importances / (importances.sum() or 1)

    @property
    def template_importances_(self) -> dict[str, float]:
        """The sum of `feature_importances_` over each template's columns, greatest first."""
        importances, totals = self.feature_importances_.tolist(), dict[str, float]()
        for name, share in zip(self.model_.featurizer.feature_set.column_templates, importances, strict=True):
            totals[name] = totals.get(name, 0) + share
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    def _ready_model(self) -> Model:
        """The fitted model, with the user's own templates supplied."""
        check_is_fitted(self)
        if not all(template.function for template in self.model_.featurizer.feature_set.templates):
            featurizer = self.model_.featurizer.ready_to_run(self.features, None, "the model")
            self.model_ = replace(self.model_, featurizer=featurizer)
        return self.model_

    def save(self, path: str | Path) -> None:
        """Write a model file. With a scikit-learn classifier as the learner, use `joblib.dump` instead.

        Parameters
        ----------
        path : path
        """
        check_is_fitted(self)
        self.model_.write(path)

    @classmethod
    def load(
        cls, model: str | Path, *, features: Features | None = None, pipeline: str | None = None
    ) -> Self:
        """Open a model.

        Parameters
        ----------
        model : path or str
            A model file, or a shipped model's name.
        features : optional
            Supplies the user's own templates, if the model has any.
        pipeline : str, optional
            A spaCy pipeline to use in place of the model's.

        Returns
        -------
        EntityRanker
        """
        stored = Model.read(find_model(model, BASELINES))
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
        parameters = {name: _plain(value) for name, value in (self.lightgbm_params or {}).items()}
        by_main_names(parameters)  # a misspelling should not wait for the features
        return Settings(
            learner=self.learner,
            trees=int(self.n_estimators),
            leaves=int(self.num_leaves),
            learning_rate=float(self.learning_rate),
            lightgbm_params=parameters,
            seed=seed_from(self.random_state),
            jobs=count_jobs(self.n_jobs),
        )

    def _diagnose(self, coverage: Coverage, featurizer: Featurizer, training: LabelledRows) -> None:
        self.answer_in_candidates_ = coverage.answer_in_candidates
        for warning in coverage.warnings() + column_warnings(training, featurizer.feature_set):
            log.warning("%s", warning)

    def _validation_rows(self, featurizer: Featurizer, valid: Any) -> LabelledRows:
        features = as_features(valid) or featurize_all(
            featurizer, as_examples(valid), self.n_jobs, frozenset()
        )
        if not any(each.example.answers for each in features):
            raise InputError("the validation questions have no answers")
        _check_made_by(featurizer, features)
        return training_parts(features, [each.example for each in features], hold_out=False)[0]


def _plain(value: Any) -> Any:
    """Without the NumPy types of a grid search, which JSON cannot hold."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _examples_of(X: Any, y: Any) -> list[Example]:
    return as_examples([each.example for each in as_features(X)] or X, y)


def _check_made_by(featurizer: Featurizer, features: Sequence[QuestionFeatures]) -> None:
    if any(each._featurizer.fingerprint != featurizer.fingerprint for each in features):
        raise InputError(
            "these features come from another feature set, or other fitted components, than the model's; "
            "make them all with one fitted FeatureExtractor"
        )
