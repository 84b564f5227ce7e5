"""Fit a feature set's components to the training part of some questions, each with its folds."""

import math
import operator
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from entityrank._runtime.cache import cache_limit
from entityrank._runtime.files import replacing_file
from entityrank._runtime.hashes import word_hash
from entityrank._runtime.progress import track
from entityrank._runtime.workers import Workers
from entityrank.candidates.case import Case, Fitted
from entityrank.data.ranking import mark_right
from entityrank.data.splits import FOLDS, fold_of
from entityrank.features.chunks import (
    BATCH_QUESTIONS,
    CHUNK_QUESTIONS,
    ChunkStore,
    FittedGroups,
    TrainingBatch,
)
from entityrank.features.feature_set import FeatureSet
from entityrank.features.featurizer import Featurizer, parse_ahead
from entityrank.features.statistics.component import Component, Result, Task, TrainingExample, Work
from entityrank.text.languages import get_language
from entityrank.text.parser import Parser
from entityrank.text.spacy_pipeline import describe_pipeline


def kept_cases(
    folder: Path | None, batch: TrainingBatch, featurizer: Featurizer, parser: Parser
) -> list[Case] | None:
    """The cases of the batch's training questions, if an earlier pass parked them on disk to save time."""
    if folder is None or not (path := folder / f"{batch.first}.cases").exists():
        return None
    with pa.input_stream(path, compression="lz4") as file:
        annotated, values = pickle.loads(file.read())
    cases = featurizer.cases_of(batch.training, annotated, parser, training=True)
    for case, kept in zip(cases, values, strict=True):
        case._kept = kept
    return cases


def keep_cases(folder: Path, batch: TrainingBatch, cases: Sequence[Case]) -> None:
    if sum(path.stat().st_size for path in folder.glob("[0-9]*.cases")) >= cache_limit():
        return
    for case in cases:
        case.passage.memo.clear()
    annotated = [(case.passage, case.question) for case in cases]
    with (
        suppress(OSError),
        replacing_file(folder / f"{batch.first}.cases", sources=()) as partial,
        pa.output_stream(partial, compression="lz4") as file,
    ):
        file.write(pickle.dumps((annotated, [case._kept for case in cases]), pickle.HIGHEST_PROTOCOL))


def fit_featurizer(
    feature_set: FeatureSet,
    store: ChunkStore,
    scratch: Path,
    *,
    pipeline: str | None,
    seed: int,
    jobs: int,
    scheduler: str | None = None,
) -> Featurizer:
    """The groups that the store holds out play no part."""
    pipeline = pipeline or get_language(store.language).pipeline
    pipeline_id = describe_pipeline(pipeline) if feature_set.uses_pipeline else None
    corpus = _Corpus(store, scratch, seed, jobs, scheduler)
    return _completed(Featurizer(feature_set, pipeline, pipeline_id), corpus)


def tune_featurizer(
    lent: Featurizer,
    store: ChunkStore,
    scratch: Path,
    *,
    seed: int,
    jobs: int,
    scheduler: str | None = None,
    folds: int = FOLDS,
) -> Featurizer:
    """Let the lent components go on learning where they can, and fit those that are missing."""
    corpus, featurizer = _Corpus(store, scratch, seed, jobs, scheduler, folds), lent.without_folds()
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
    return replace(featurizer, feature_set=featurizer.feature_set.with_columns_of(featurizer.components))


@dataclass
class _Corpus:
    store: ChunkStore
    scratch: Path
    seed: int
    jobs: int
    scheduler: str | None
    folds: int = FOLDS
    featurizer: Any = None  # with the components fitted so far
    fitting: type[Component] = Component

    def __post_init__(self) -> None:
        self.questions = self.store.questions

    @property
    def ablated(self) -> frozenset[str]:
        return self.featurizer.feature_set.ablated

    def for_fitting(self, component: type[Component], featurizer: Featurizer) -> "_Corpus":
        return replace(self, fitting=component, featurizer=featurizer)

    def added_to(self, seen: FittedGroups) -> FittedGroups:
        passages = self.store.passage_groups().items()
        return seen.adding({key: group for key, group in passages if group not in self.store.held_out})

    def component(self, wanted: type[Fitted]) -> Fitted:
        return self.featurizer.components[wanted.name][0]

    def map(self, function: Work[Result], description: str) -> Iterator[Result]:
        whole = (batch for chunk in self.store.chunks() for batch in chunk.batches(CHUNK_QUESTIONS))
        return self._map(function, description, whole, len(self.store), None)

    def map_batches(
        self, function: Work[Result], description: str, most: int | None = None
    ) -> Iterator[Result]:
        batches: Iterable[TrainingBatch] = (
            batch for chunk in self.store.chunks() for batch in chunk.batches()
        )
        count = math.ceil(self.questions / BATCH_QUESTIONS)
        if most:
            count = len(batches := list(_first(most, batches)))
        kept = self.scratch if self.fitting.keeps_cases and not self.scheduler else None
        return self._map(function, description, batches, count, kept)

    def run(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        if self.scheduler:
            with Workers(function, scheduler=self.scheduler) as workers:
                return list(workers.map(operator.call, tasks))
        with ThreadPoolExecutor(self.jobs) as threads, threadpool_limits(1):
            return list(threads.map(function, tasks))

    def _map(
        self,
        function: Work[Result],
        description: str,
        batches: Iterable[TrainingBatch],
        count: int,
        kept: Path | None,
    ) -> Iterator[Result]:
        jobs = self.jobs if self.store.is_worth_workers else 1
        with Workers(self.featurizer, jobs, self.scheduler) as workers:
            results = workers.map(partial(_apply, function, self.fitting, kept), batches)
            yield from (result for found in track(results, description, count) for result in found)


def _first(questions: int, batches: Iterable[TrainingBatch]) -> Iterator[TrainingBatch]:
    for batch in batches:
        if batch.training:
            yield batch
        if (questions := questions - len(batch.training)) <= 0:
            return


def _apply(
    function: Work[Result],
    fitting: type[Component],
    kept: Path | None,
    featurizer: Featurizer,
    batch: TrainingBatch,
) -> list[Result]:
    if not batch.training:
        return []
    known = kept_cases(kept, batch, featurizer, parser := Parser(featurizer.pipeline))
    cases = known or featurizer.cases(batch.training, parser, training=True)
    parse_ahead(cases, [fitting], parser)
    training = [
        TrainingExample(
            case,
            np.array(mark_right(case.candidates, e.answers), np.bool_),
            word_hash(e.group),
            fold_of(e.group),
        )
        for e, case in zip(batch.training, cases, strict=True)
    ]
    result = function(training)
    if kept and not known:
        keep_cases(kept, batch, cases)
    return [result]
