"""The way from questions to rows of features: find candidates, run the stages, apply the templates."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank._runtime.archive import Members
from entityrank.candidates.annotation import Passage, Question
from entityrank.candidates.case import Case
from entityrank.candidates.finders import NAMES
from entityrank.candidates.masks import mask_names
from entityrank.data.example import Candidate, Example
from entityrank.data.splits import FOLDS
from entityrank.errors import InputError
from entityrank.features.chen2016 import in_question
from entityrank.features.chunks import FittedGroups
from entityrank.features.feature_set import Features, FeatureSet
from entityrank.features.reach import reach_of
from entityrank.features.registry import COMPONENTS, TEMPLATES
from entityrank.features.stage import Selection
from entityrank.features.statistics.component import Component
from entityrank.features.template import with_ranks_and_gaps
from entityrank.features.user_view import UserCase
from entityrank.text.arrays import Floats, Ints
from entityrank.text.docs import Reach
from entityrank.text.parser import Parser
from entityrank.text.sentences import Sentence
from entityrank.text.spacy_pipeline import describe_pipeline, is_same_pipeline

# In questions. The parser needs many to sort by length; without it, few stay in the processor's cache.
_PARSING_BATCH, _PLAIN_BATCH = 250, 40


class Rows(NamedTuple):
    """One question's features.

    `matrix` has a row for each of the first candidates, which are in the order that breaks ties. Any others
    were pruned, and `margins` says how far each fell, in log-odds, behind the weakest one kept.
    """

    candidates: tuple[Candidate, ...]
    matrix: Floats
    margins: Floats


@dataclass(frozen=True, eq=False)
class Featurizer:
    """A feature set with its fitted components. Files store it, workers are sent it, and estimators wrap it."""

    feature_set: FeatureSet
    pipeline: str
    pipeline_id: str | None  # the name and version, if the feature set uses it
    components: Mapping[str, Sequence[Component]] = field(
        default_factory=dict
    )  # as `Component.fit` gave them
    seen: FittedGroups = field(default_factory=FittedGroups)

    def featurize(self, examples: Sequence[Example], training: bool = False) -> list[Rows]:
        """In `training`, a question gets components that were fitted without it."""
        parser, rows = Parser(self.pipeline), list[Rows]()
        batch = _PARSING_BATCH if self.pipeline_id else _PLAIN_BATCH
        for start in range(0, len(examples), batch):
            rows += self.rows_of(self.cases(examples[start : start + batch], parser, training), parser)
        return rows

    def rows_of(self, cases: Sequence[Case], parser: Parser) -> list[Rows]:
        selections = list(map(Selection.of, cases))
        for stage in self.feature_set.stages:
            selections = stage.run(selections)
        parse_ahead([each.case for each in selections], self.feature_set.declarations, parser)
        return list(map(self._rows, selections))

    def cases(self, examples: Sequence[Example], parser: Parser, training: bool = False) -> list[Case]:
        finder, whole = self.feature_set.finder, self._views[0]
        if any(name not in whole for name in finder.needs):
            finder = NAMES  # while those are fitted
        annotated = finder.find(examples, parser, whole)
        masked = mask_names(annotated) if self.feature_set.mask_names else annotated
        return self.cases_of(examples, masked, parser, training)

    def cases_of(
        self,
        examples: Sequence[Example],
        annotated: Iterable[tuple[Passage, Question]],
        parser: Parser,
        training: bool,
    ) -> list[Case]:
        whole, *without_fold = self._views
        folds = (self.seen.fold_of(example) if training else None for example in examples)
        cases = [
            Case(passage, question, whole if fold is None else without_fold[fold], parser, e.anchor, e.data)
            for (passage, question), fold, e in zip(annotated, folds, examples, strict=True)
        ]
        parse_ahead(cases, map(type, whole.values()), parser)
        return cases

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two featurizers whose rows can be trained on together."""
        digest = blake2b(
            json.dumps([self.feature_set.to_record(), self.pipeline_id]).encode(), digest_size=12
        )
        for name in sorted(self.components):
            for array in self.components[name][0].arrays().values():
                digest.update(array.tobytes())
        return digest.hexdigest()

    def without_folds(self) -> "Featurizer":
        return replace(self, components={name: parts[:1] for name, parts in self.components.items()})

    def for_feature_set(self, feature_set: FeatureSet, pipeline: str | None, owner: object) -> "Featurizer":
        """Another feature set, over those of these components that it needs."""
        shared = tuple(
            t
            for t in self.feature_set.templates
            if not t.built_in and t[:2] in [o[:2] for o in feature_set.templates]
        )
        supplied = {t.name: t for t in FeatureSet(shared).supplied_with(feature_set, owner).templates}
        feature_set = replace(
            feature_set, templates=tuple(supplied.get(t.name, t) for t in feature_set.templates)
        )
        pipeline, needed = pipeline or self.pipeline, [each.name for each in feature_set.components]
        return Featurizer(
            feature_set.with_columns_of(self.components),
            pipeline,
            describe_pipeline(pipeline) if feature_set.uses_pipeline else None,
            {name: self.components[name] for name in needed if name in self.components},
            self.seen if needed else FittedGroups(),
        )

    @property
    def _views(self) -> list[dict[str, Component]]:
        """The components as fitted on everything, and then without each fold."""
        return [
            {name: parts[view if len(parts) > 1 else 0] for name, parts in self.components.items()}
            for view in range(FOLDS + 1)
        ]

    @cached_property
    def _templates(self) -> list[tuple[str, Any, int, Reach | None]]:
        """A user's has the reach of its code."""
        return [
            (each.name, each.function, len(each.columns), None if each.built_in else reach_of(each.function))
            for each in self.feature_set.templates
        ]

    @cached_property
    def _relative_columns(self) -> Ints:
        return np.array([self.feature_set.own_columns.index(c) for c in self.feature_set.relative], np.int64)

    def _rows(self, selection: Selection) -> Rows:
        case = selection.case
        matrix = np.empty((case.size, len(self.feature_set.own_columns)), np.float32)
        start = 0
        for name, function, width, reach in self._templates if case.size else ():
            values = np.asarray(function(case if reach is None else UserCase(case, reach)))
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
        matrix = with_ranks_and_gaps(matrix, selection.kept, self._relative_columns, in_question(case))
        return Rows(
            tuple(map(case.candidates.__getitem__, selection.order.tolist())), matrix, selection.margins
        )

    def ready_to_run(self, features: Features | None, pipeline: str | None, owner: object) -> "Featurizer":
        """A stored featurizer, with the user's templates supplied and its pipeline checked."""
        pipeline = pipeline or self.pipeline
        if self.pipeline_id and not is_same_pipeline(found := describe_pipeline(pipeline), self.pipeline_id):
            raise InputError(
                f"{owner} learnt from the spaCy pipeline {self.pipeline_id}, and would misread the parses of {found}; "
                "install that pipeline or give its folder with --pipeline, or extract and train again with this one"
            )
        return replace(self, feature_set=self.feature_set.supplied_with(features, owner), pipeline=pipeline)


def parse_ahead(cases: Sequence[Case], users: Iterable[Any], parser: Parser) -> None:
    """Parse in one batch what these templates or components declare that they will ask for."""
    if choosers := {user.parses for user in users if user.parses}:
        cases = [case for case in cases if case.parsable.any()]
        parser.prepare(Sentence(case.question.text, case.asked) for case in cases)
        parser.prepare(case.sentence(n) for case in cases for choose in choosers for n in choose(case))


def featurizer_members(featurizer: Featurizer) -> dict[str, Any]:
    description = {
        "feature_set": featurizer.feature_set.to_record(),
        "pipeline": featurizer.pipeline,
        "pipeline_id": featurizer.pipeline_id,
        "stemmer": version("PyStemmer"),
        "statistics": {name: len(parts) for name, parts in featurizer.components.items()},
    }
    arrays = {
        f"{name}/{number}/{field}.npy": array
        for name, parts in featurizer.components.items()
        for number, part in enumerate(parts)
        for field, array in part.arrays().items()
    }
    seen = {f"fitted_{name}.npy": hashes for name, hashes in featurizer.seen._asdict().items()}
    return {"features.json": description, **seen, **arrays}


def featurizer_from(members: Members) -> Featurizer:
    description = members["features.json"]
    built_in = {entry["name"] for entry in description["feature_set"]["templates"] if entry["built_in"]}
    if unknown := (built_in - TEMPLATES.keys()) | (description["statistics"].keys() - COMPONENTS.keys()):
        raise InputError(
            f"the stored feature set uses {sorted(unknown)}, which this release lacks; upgrade entityrank"
        )

    def arrays_in(folder: str) -> dict[str, np.ndarray]:
        return {Path(name).stem: array for name, array in members.items() if name.startswith(folder)}

    components = {
        name: [COMPONENTS[name](**arrays_in(f"{name}/{number}/")) for number in range(count)]
        for name, count in description["statistics"].items()
    }
    feature_set = FeatureSet.from_record(description["feature_set"])
    return Featurizer(
        feature_set,
        description["pipeline"],
        description["pipeline_id"],
        components,
        FittedGroups(members["fitted_groups.npy"], members["fitted_passages.npy"]),
    )
