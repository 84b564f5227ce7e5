"""Fit a feature set's components to the training part of some questions, each with its folds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from entityrank.candidates.case import Fitted
from entityrank.corpus.component import Component, TrainingExample
from entityrank.data.hashing import word_hash
from entityrank.data.ranking import mark_right
from entityrank.data.splits import FOLDS, fold_of
from entityrank.pipeline.feature_set import FeatureSet
from entityrank.pipeline.featurizer import Featurizer, parse_ahead
from entityrank.pipeline.seen import Seen
from entityrank.pipeline.spool import Chunk, Spool
from entityrank.pipeline.workers import Workers
from entityrank.progress import track
from entityrank.text.languages import get_language
from entityrank.text.parsing import Parser
from entityrank.text.spacy_pipeline import describe_pipeline

Result = TypeVar("Result")


def fit_featurizer(
    feature_set: FeatureSet, spool: Spool, scratch: Path, *, pipeline: str | None, seed: int, jobs: int
) -> Featurizer:
    """The groups that the spool holds out play no part."""
    pipeline = pipeline or get_language(spool.language).pipeline
    pipeline_id = describe_pipeline(pipeline) if feature_set.uses_pipeline else None
    return _completed(Featurizer(feature_set, pipeline, pipeline_id), _Corpus(spool, scratch, seed, jobs))


def tune_featurizer(
    lent: Featurizer, spool: Spool, scratch: Path, *, seed: int, jobs: int, folds: int = FOLDS
) -> Featurizer:
    """Let the lent components go on learning where they can, and fit those that are missing."""
    corpus, featurizer = _Corpus(spool, scratch, seed, jobs, folds), lent.without_folds()
    tuned = {
        name: whole.tuned(corpus.for_fitting(type(whole), featurizer))
        for name, (whole,) in featurizer.components.items()
    }
    if any(parts != featurizer.components[name] for name, parts in tuned.items()):
        featurizer = replace(featurizer, components=tuned, seen=corpus.added_to(lent.seen))
    return _completed(featurizer, corpus)


def _completed(featurizer: Featurizer, corpus: "_Corpus") -> Featurizer:
    """Fit the components that the feature set needs and the featurizer lacks."""
    missing = [each for each in featurizer.feature_set.components if each.name not in featurizer.components]
    if missing:
        featurizer = replace(featurizer, seen=corpus.added_to(featurizer.seen))
    for component in missing:
        parts = component.fit(corpus.for_fitting(component, featurizer))
        if component.cross_fitted and len(parts) <= corpus.folds:
            raise TypeError(
                f"{component.name} is cross-fitted, so its `fit` must also give a copy for each fold"
            )
        featurizer = replace(featurizer, components={**featurizer.components, component.name: parts})
    return featurizer


@dataclass
class _Corpus:
    spool: Spool
    scratch: Path
    seed: int
    jobs: int
    folds: int = FOLDS
    featurizer: Any = None  # with the components fitted so far
    fitting: type[Component] = Component

    def __post_init__(self) -> None:
        self.questions = self.spool.questions

    def for_fitting(self, component: type[Component], featurizer: Featurizer) -> "_Corpus":
        return replace(self, fitting=component, featurizer=featurizer)

    def added_to(self, seen: Seen) -> Seen:
        passages = self.spool.passage_groups().items()
        return seen.adding({key: group for key, group in passages if group not in self.spool.held_out})

    def component(self, wanted: type[Fitted]) -> Fitted:
        return self.featurizer.components[wanted.name][0]

    def map(self, function: Callable[[list[TrainingExample]], Result], description: str) -> Iterator[Result]:
        with Workers(self.featurizer, min(self.jobs, len(self.spool))) as workers:
            results = workers.map(partial(_apply, function, self.fitting), self.spool.chunks())
            yield from (result for found in track(results, description, len(self.spool)) for result in found)


def _apply(
    function: Callable[[list[TrainingExample]], Result],
    fitting: type[Component],
    featurizer: Featurizer,
    chunk: Chunk,
) -> list[Result]:
    examples = [example for example in chunk.examples() if example.group not in chunk.held_out]
    cases = featurizer.cases(examples, parser := Parser(featurizer.pipeline), training=True)
    parse_ahead(cases, [fitting], parser)
    training = [
        TrainingExample(
            case,
            np.array(mark_right(case.candidates, e.answers), np.bool_),
            word_hash(e.group),
            fold_of(e.group),
        )
        for e, case in zip(examples, cases, strict=True)
    ]
    return [function(training)] if training else []
