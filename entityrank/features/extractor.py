"""`FeatureExtractor`, the scikit-learn transformer from questions to features."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from entityrank._runtime.workers import Workers, count_jobs, in_chunks
from entityrank.data.example import Example
from entityrank.data.records import as_examples
from entityrank.data.splits import RandomState, choose_validation_groups, seed_from
from entityrank.errors import InputError
from entityrank.features.chunks import ChunkStore
from entityrank.features.cross_fitting import fit_featurizer
from entityrank.features.feature_set import Features, load_feature_set
from entityrank.features.featurizer import Featurizer
from entityrank.features.rows import QuestionFeatures

_CHUNK_QUESTIONS = 1000


class FeatureExtractor(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn each question into a `QuestionFeatures`, which `EntityRanker` takes in a `Pipeline`.

    As with scikit-learn's `TargetEncoder`, `fit_transform` cross-fits and `transform` does not, so
    train on the former.

    Parameters
    ----------
    features, validation_fraction, pipeline, random_state, n_jobs
        As for `EntityRanker`.

    Examples
    --------
    >>> question = {"passage": "Ada met Bo. Bo waved.", "question": "___ waved", "candidates": ["Ada", "Bo"]}
    >>> extractor = FeatureExtractor(features=["frequency", "position"])
    >>> extractor.fit_transform([question])[0].matrix.tolist()
    [[1.0, 0.0], [2.0, 2.0]]
    >>> extractor.get_feature_names_out().tolist()
    ['frequency', 'position']
    """

    def __init__(
        self,
        *,
        features: Features = "full",
        validation_fraction: float = 0.1,
        pipeline: str | None = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.validation_fraction = validation_fraction
        self.pipeline = pipeline
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Hold some groups out, and fit the feature set's components to the rest.

        Parameters
        ----------
        X : Examples, dicts or a data frame
        y : list, optional
            An answer, or a list of them, for each question, if `X` does not carry them.

        Returns
        -------
        self
        """
        self._fit(as_examples(X, y))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and give features to train on: no question's have seen an answer of its own group.

        Parameters
        ----------
        X, y
            As for `fit`.

        Returns
        -------
        As for `transform`.
        """
        examples, held_out = self._fit(as_examples(X, y))
        return self._output(featurize_all(self.featurizer_, examples, self.n_jobs, held_out))

    def transform(self, X: Any) -> Any:
        """Give the features of new questions.

        Parameters
        ----------
        X : Examples, dicts or a data frame

        Returns
        -------
        list, or after `set_output` a data frame
            For each question, an object whose `matrix` has a row for each of its `candidates`.
        """
        check_is_fitted(self)
        return self._output(featurize_all(self.featurizer_, as_examples(X), self.n_jobs))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the form of the features. scikit-learn's global setting does not, since a row is no sample.

        Parameters
        ----------
        transform : "default", "pandas" or None
            "pandas" gives the flat frame of `feature_frame`. None changes nothing.

        Returns
        -------
        self
        """
        if transform not in ("default", "pandas", None):
            raise InputError(f"the output must be 'default' or 'pandas', not {transform!r}")
        if transform:
            self._sklearn_output_config = {"transform": transform}  # the name that `clone` copies
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the features.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of shape (columns,)
        """
        check_is_fitted(self)
        return np.array(self.featurizer_.feature_set.columns, object)

    def _output(self, features: list[QuestionFeatures]) -> Any:
        if getattr(self, "_sklearn_output_config", {}).get("transform") != "pandas":
            return features
        from entityrank.features.frame import FeatureFrame

        return FeatureFrame.of(features)

    def _fit(self, examples: Sequence[Example]) -> tuple[list[Example], frozenset[str]]:
        feature_set, seed = load_feature_set(self.features), seed_from(self.random_state)
        with tempfile.TemporaryDirectory(prefix="entityrank-") as scratch:
            store = ChunkStore(examples, Path(scratch))
            store.held_out = choose_validation_groups(store.group_sizes(), self.validation_fraction, seed)
            self.featurizer_ = fit_featurizer(
                feature_set,
                store,
                Path(scratch),
                pipeline=self.pipeline,
                seed=seed,
                jobs=count_jobs(self.n_jobs),
            )
            return [example for chunk in store.chunks() for example in chunk.examples()], store.held_out


def as_features(X: Any) -> list[QuestionFeatures]:
    """The features, if `X` is an extractor's output, and otherwise an empty list."""
    if {"qid", "candidate"} <= set(getattr(X, "columns", ())) and "passage" not in X.columns:
        if not (hasattr(type(X), "is_unchanged") and X.is_unchanged()):
            raise InputError(
                "a ranker takes a frame of features only as its FeatureExtractor gave it, since it must make "
                "the same features of new questions; to change the columns, change `features`"
            )
        return list(X.questions)
    return list(X) if isinstance(X, list | tuple) and X and isinstance(X[0], QuestionFeatures) else []


def featurize_all(
    featurizer: Featurizer,
    examples: Sequence[Example],
    jobs: int | None,
    held_out: frozenset[str] | None = None,
) -> list[QuestionFeatures]:
    """With `held_out`, even an empty one, the rows are for training and so are cross-fitted."""
    with Workers(featurizer, jobs) as workers:
        work = partial(Featurizer.featurize, training=held_out is not None)
        rows = [each for chunk in workers.map(work, in_chunks(examples, _CHUNK_QUESTIONS)) for each in chunk]
    return [
        QuestionFeatures(example, example.group in (held_out or ()), each, featurizer)
        for example, each in zip(examples, rows, strict=True)
    ]
