"""Run a feature set, with its fitted statistics, over questions."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from entityrank.candidates.annotating import annotate
from entityrank.candidates.case import Case
from entityrank.candidates.finders import FINDERS
from entityrank.candidates.masking import mask_names
from entityrank.corpus.component import Component
from entityrank.data.example import Candidate, Example
from entityrank.data.hashing import word_hash
from entityrank.data.splits import FOLDS, fold_of
from entityrank.errors import InputError
from entityrank.first_stage.phrase_model import PhraseModel
from entityrank.pipeline.feature_set import Features, FeatureSet
from entityrank.progress import log
from entityrank.templates.occurrence import in_question
from entityrank.templates.relative import with_ranks_and_gaps
from entityrank.text.arrays import Floats, Ints
from entityrank.text.parsing import Parser, Sentence
from entityrank.text.spacy_pipeline import describe_pipeline

# In questions. The parser needs many to sort by length; without it, few stay in the processor's cache.
_PARSING_BATCH, _PLAIN_BATCH = 250, 40
_NONE_PRUNED = np.zeros(0, np.float32)


class Rows(NamedTuple):
    """One question's features.

    `matrix` has a row for each of the first candidates, which are in the order that breaks ties. Any others
    were pruned, and `shortfalls` says how far each fell, in log-odds, behind the weakest one kept.
    """

    candidates: tuple[Candidate, ...]
    matrix: Floats
    shortfalls: Floats


@dataclass(frozen=True, eq=False)
class Featurizer:
    """`statistics` holds what each `Component.fit` gave; `fitted_groups`, sorted hashes of what it saw."""

    feature_set: FeatureSet
    pipeline: str
    pipeline_id: str | None  # the name and version, if the feature set uses it
    statistics: Mapping[str, Sequence[Component]] = field(default_factory=dict)
    fitted_groups: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two featurizers whose rows can be trained on together."""
        digest = blake2b(
            json.dumps([self.feature_set.to_record(), self.pipeline_id]).encode(), digest_size=12
        )
        for name in sorted(self.statistics):
            for array in self.statistics[name][0].arrays().values():
                digest.update(array.tobytes())
        return digest.hexdigest()

    def without_folds(self) -> "Featurizer":
        return replace(self, statistics={name: parts[:1] for name, parts in self.statistics.items()})

    def has_seen(self, group: str) -> bool:
        wanted = word_hash(group)
        place = self.fitted_groups.searchsorted(wanted)
        return bool(place < len(self.fitted_groups) and self.fitted_groups[place] == wanted)

    def cases(self, examples: Sequence[Example], parser: Parser, training: bool = False) -> list[Case]:
        """In `training`, a question gets statistics that were fitted without its group."""
        if self.feature_set.candidates:
            examples = FINDERS[self.feature_set.candidates](examples, self.pipeline)
        annotations = mask_names(annotate(examples)) if self.feature_set.mask_names else annotate(examples)
        views = [
            {name: parts[view if len(parts) > 1 else 0] for name, parts in self.statistics.items()}
            for view in range(FOLDS + 1)
        ]
        cases = [
            Case(
                *annotated, views[1 + fold_of(e.group) if training and self.has_seen(e.group) else 0], parser
            )
            for e, annotated in zip(examples, annotations, strict=True)
        ]
        if PhraseModel.name in self.statistics or self._fits_next(PhraseModel):
            self.parse_ahead(cases, parser)  # it reads the parses before any shortlist is made
        return cases

    def _fits_next(self, kind: type[Component]) -> bool:
        missing = (each for each in self.feature_set.statistics if each.name not in self.statistics)
        return next(missing, None) is kind

    def featurize(self, examples: Sequence[Example], training: bool = False) -> list[Rows]:
        parser, rows = Parser(self.pipeline), []
        shortlist = self.feature_set.shortlist
        batch = _PARSING_BATCH if self.pipeline_id else _PLAIN_BATCH
        for start in range(0, len(examples), batch):
            cases = self.cases(examples[start : start + batch], parser, training)
            choices = [
                shortlist.apply(case) if shortlist else (np.arange(case.size), _NONE_PRUNED) for case in cases
            ]
            self.parse_ahead(cases, parser)
            rows += [self._rows(case, *choice) for case, choice in zip(cases, choices, strict=True)]
        return rows

    def parse_ahead(self, cases: Sequence[Case], parser: Parser) -> None:
        choosers = {declaration.parses for declaration in self.feature_set.declarations if declaration.parses}
        if choosers:
            cases = [case for case in cases if case.parsable.any()]
            parser.prepare(Sentence(case.question.text, case.asked) for case in cases)
            parser.prepare(case.sentence(n) for case in cases for choose in choosers for n in choose(case))

    @cached_property
    def _relative_columns(self) -> Ints:
        return np.array([self.feature_set.own_columns.index(c) for c in self.feature_set.relative], np.int64)

    def _rows(self, case: Case, order: Ints, shortfalls: Floats) -> Rows:
        matrix = np.empty((case.size, len(self.feature_set.own_columns)), np.float32)
        start = 0
        for name, columns, function in self.feature_set.templates if case.size else ():
            assert function is not None
            values, width = np.asarray(function(case)), len(columns)
            if values.shape == (case.size, width):
                matrix[:, start : start + width] = values
            elif values.shape == (case.size,) and width == 1:
                matrix[:, start] = values
            else:
                raise InputError(
                    f"the template {name!r} gave an array of shape {values.shape} for {case.size} candidates and "
                    f"{width} column(s); give a row for each candidate, and name several columns with @template"
                )
            start += width
        kept = order[: case.size - len(shortfalls)]
        matrix = with_ranks_and_gaps(matrix, kept, self._relative_columns, in_question(case))
        return Rows(tuple(map(case.candidates.__getitem__, order.tolist())), matrix, shortfalls)

    def ready_to_run(self, features: Features | None, pipeline: str | None, owner: object) -> "Featurizer":
        """A stored featurizer, with the user's templates supplied and its pipeline checked."""
        pipeline = pipeline or self.pipeline
        if self.pipeline_id and (found := describe_pipeline(pipeline)) != self.pipeline_id:
            log.warning(
                "%s was made with the pipeline %s, but runs with %s; its accuracy may differ",
                *(owner, self.pipeline_id, found),
            )
        return replace(self, feature_set=self.feature_set.supplied_with(features, owner), pipeline=pipeline)
