"""One ranker for all the fields of a table, and what it may claim of a cell, judged on rows held out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
from scipy.special import softmax

from entityrank._runtime.jit import kernels
from entityrank._runtime.progress import track
from entityrank.candidates.case import Case
from entityrank.candidates.field_spans import is_same_value
from entityrank.candidates.field_text import FieldText, letters_and_digits
from entityrank.candidates.fields import FieldValue, annotate_fields
from entityrank.features.feature_set import load_feature_set
from entityrank.features.featurizer import Featurizer, Rows
from entityrank.first_stage.field.model import FieldModel, FieldReader
from entityrank.first_stage.field.training import CheckedColumn, fit_readers
from entityrank.ranking.abstention import Status
from entityrank.ranking.linear import Linear
from entityrank.ranking.model import Model, ModelScorer
from entityrank.ranking.settings import Settings
from entityrank.text.parser import Parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE, describe_pipeline

FOLDS = 5
_LEAST_SURE, _FEWEST_ROWS = 0.95, 10


class FieldGuess(NamedTuple):
    """No `values` means "not stated", and `nearest` is then the best that the document offers."""

    values: tuple[FieldValue, ...]
    probability: float
    status: Status
    nearest: FieldValue | None
    is_list: bool


class FieldRanker(NamedTuple):
    """A `Model` like any other, read as one of fields."""

    model: Model

    @classmethod
    def of(cls, scorer: object) -> "FieldRanker | None":
        """None unless `adapt` made it."""
        if isinstance(scorer, ModelScorer) and FieldModel.name in scorer._ready_model().featurizer.components:
            return cls(scorer.model_)
        return None

    @classmethod
    def fit(
        cls,
        texts: Sequence[FieldText],
        columns: Sequence[CheckedColumn],
        seed: int = 0,
        without: Sequence[str] = (),
        fallback: str = "",
    ) -> "FieldRanker":
        """Each column needs a value that its document has. `without` names families of cues to leave out."""
        folds = np.random.default_rng(seed).permutation(len(texts)) % FOLDS
        readers = [
            fit_readers(each, texts, folds, without)
            for each in track(columns, "Learning fields", len(columns))
        ]
        whole, *without_fold = zip(*readers, strict=True)
        featurizer = _featurizer(whole)
        weights = np.array([name == "field_model.log_odds" for name in featurizer.feature_set.columns], float)
        model = Model(featurizer, Linear(weights, np.ones(len(weights))), 1.0, Settings("linear"), len(texts))
        held = [_featurizer(each) for each in without_fold]
        rows = [
            _rows(held[fold], text, [c.heading for c in columns])
            for text, fold in zip(texts, folds, strict=True)
            if held
        ]
        final = []
        for number, (reader, column) in enumerate(zip(whole, columns, strict=True)):
            reader = replace(reader, record={"rows": 0})
            right = [
                _is_right(_guess(model, reader, row[number]), list(cell))
                for row, cell in zip(rows, column.cells, strict=False)
                if cell is not None
            ]
            record = {
                "rows": sum(cell is not None for cell in column.cells),
                "held_out": len(right),
                "right": sum(right),
            }
            final.append(replace(reader, record=record))
        return cls(replace(model, featurizer=_featurizer(final, fallback)))

    @property
    def stage(self) -> FieldModel:
        return cast(FieldModel, self.model.featurizer.components[FieldModel.name][0])

    def guess(self, text: FieldText, headings: Sequence[str]) -> list[FieldGuess]:
        rows = _rows(self.model.featurizer, text, headings)
        return [
            _guess(self.model, self.stage.reader_for(heading), each)
            for heading, each in zip(headings, rows, strict=True)
        ]


def _featurizer(readers: Sequence[FieldReader], fallback: str = "") -> Featurizer:
    components = {FieldModel.name: [FieldModel.of(readers, fallback)]}
    return Featurizer(
        load_feature_set("fields"), DEFAULT_PIPELINE, describe_pipeline(DEFAULT_PIPELINE), components
    )


def _rows(featurizer: Featurizer, text: FieldText, headings: Sequence[str]) -> list[Rows]:
    """As `Featurizer.featurize`, for a text that may have been parsed already."""
    parser, stage = Parser(featurizer.pipeline), featurizer.components[FieldModel.name][0]
    cases = [Case(*each, {stage.name: stage}, parser) for each in annotate_fields(text, stage, headings)]
    with kernels(compiled=False):  # they only copy a few rows here, so loading numba would never pay
        return featurizer.rows_of(cases, parser)


def _guess(model: Model, reader: FieldReader, rows: Rows) -> FieldGuess:
    scores = model.learner.score(rows.matrix) / model.temperature
    chances, ranked = (
        softmax(scores),
        [cast(FieldValue, rows.candidates[n]) for n in np.argsort(-scores, kind="stable")],
    )
    values = [ranked[0]] if ranked[0].mentions else []
    for each in ranked[1:] if values and reader.list_share > 0.3 else ():
        if each.mentions and each.log_odds > -1 and not any(_overlap(each, other) for other in values):
            values.append(each)
    probability = float(chances.max())
    is_sure = (
        probability >= _LEAST_SURE
        and reader.record["rows"] >= _FEWEST_ROWS
        and not any(each.is_ambiguous for each in values)
    )
    nearest = next((each for each in ranked if each.mentions), None)
    values.sort(key=lambda each: min(each.mentions or ()))
    return FieldGuess(
        tuple(values),
        probability,
        Status.UNSURE if not is_sure else Status.SURE if values else Status.ABSENT,
        nearest,
        reader.list_share > 0,
    )


def _overlap(one: FieldValue, other: FieldValue) -> bool:
    """They share words of the document, or one is a short form of the other's name."""
    (start, end), *_ = one.mentions or ()
    first, second = sorted((letters_and_digits(one.name), letters_and_digits(other.name)), key=len)
    return any(start < stop and begin < end for begin, stop in other.mentions or ()) or (
        not one.kind and first in second
    )


def _is_right(guess: FieldGuess, items: Sequence[str]) -> bool:
    names = [each.name for each in guess.values]
    return len(names) == len(items) and all(
        any(is_same_value(name, item) for name in names) for item in items
    )
