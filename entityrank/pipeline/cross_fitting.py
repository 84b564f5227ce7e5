"""Fit a feature set's statistics to the training part of some questions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from entityrank.candidates.case import Kind
from entityrank.corpus.component import TrainingExample
from entityrank.data.hashing import word_hash
from entityrank.data.ranking import mark_right
from entityrank.data.splits import fold_of
from entityrank.first_stage.mention_model import MentionModel
from entityrank.pipeline.feature_set import FeatureSet
from entityrank.pipeline.featurizer import Featurizer
from entityrank.pipeline.spool import Chunk, Spool
from entityrank.pipeline.workers import Workers
from entityrank.progress import track
from entityrank.text.arrays import Ints
from entityrank.text.languages import get_language
from entityrank.text.parsing import Parser
from entityrank.text.spacy_pipeline import describe_pipeline

Result = TypeVar("Result")


def fit_featurizer(
    feature_set: FeatureSet, spool: Spool, scratch: Path, *, pipeline: str | None, seed: int, jobs: int
) -> Featurizer:
    """The groups that the spool sets aside play no part."""
    pipeline = pipeline or get_language(spool.language).pipeline
    pipeline_id = describe_pipeline(pipeline) if feature_set.uses_pipeline else None
    return _completed(Featurizer(feature_set, pipeline, pipeline_id), spool, scratch, seed=seed, jobs=jobs)


def _completed(featurizer: Featurizer, spool: Spool, scratch: Path, *, seed: int, jobs: int) -> Featurizer:
    """Fit the statistics that the feature set needs and the featurizer lacks."""
    missing = [kind for kind in featurizer.feature_set.statistics if kind.name not in featurizer.statistics]
    if missing:
        featurizer = replace(featurizer, fitted_groups=_with_training_groups(featurizer, spool))
    for kind in missing:
        parts = kind.fit(_TrainingCorpus(featurizer, spool, scratch, spool.questions, seed, jobs))
        featurizer = replace(featurizer, statistics={**featurizer.statistics, kind.name: parts})
    return featurizer


def tune_featurizer(lent: Featurizer, spool: Spool, scratch: Path, *, seed: int, jobs: int) -> Featurizer:
    """Train the lent mention model further on the spool's training part, and fit the statistics that are missing."""
    featurizer = lent.without_folds()
    if MentionModel.name in lent.statistics:
        corpus = _TrainingCorpus(featurizer, spool, scratch, spool.questions, seed, jobs)
        statistics = {
            **featurizer.statistics,
            MentionModel.name: corpus.statistic(MentionModel).tuned(corpus),
        }
        featurizer = replace(lent, statistics=statistics, fitted_groups=_with_training_groups(lent, spool))
    return _completed(featurizer, spool, scratch, seed=seed, jobs=jobs)


def _with_training_groups(featurizer: Featurizer, spool: Spool) -> Ints:
    groups = [word_hash(group) for group in spool.group_sizes() if group not in spool.held_out]
    return np.union1d(featurizer.fitted_groups, np.array(groups, np.int64))


@dataclass
class _TrainingCorpus:
    featurizer: Featurizer
    spool: Spool
    scratch: Path
    questions: int
    seed: int
    jobs: int

    def statistic(self, kind: type[Kind]) -> Kind:
        return self.featurizer.statistics[kind.name][0]  # type: ignore[return-value]

    def map(self, function: Callable[[list[TrainingExample]], Result], description: str) -> Iterator[Result]:
        with Workers(self.featurizer, min(self.jobs, len(self.spool))) as workers:
            results = workers.map(partial(_apply, function), self.spool.chunks())
            yield from (result for found in track(results, description, len(self.spool)) for result in found)


def _apply(
    function: Callable[[list[TrainingExample]], Result], featurizer: Featurizer, chunk: Chunk
) -> list[Result]:
    examples = [example for example in chunk.examples() if example.group not in chunk.held_out]
    cases = featurizer.cases(examples, Parser(featurizer.pipeline), training=True)
    lessons = [
        TrainingExample(
            case,
            np.array(mark_right(case.candidates, e.answers), np.bool_),
            word_hash(e.group),
            fold_of(e.group),
        )
        for e, case in zip(examples, cases, strict=True)
    ]
    return [function(lessons)] if lessons else []
