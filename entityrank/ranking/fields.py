"""One ranker for all the fields of a table, fitted on what their first stages make of rows that were held out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
from scipy.special import logit, softmax

from entityrank._runtime.jit import kernels
from entityrank._runtime.progress import track
from entityrank.candidates.case import Case
from entityrank.candidates.field_spans import is_same_value
from entityrank.candidates.field_text import FieldText
from entityrank.candidates.fields import FieldValue, annotate_fields
from entityrank.features.feature_set import load_feature_set
from entityrank.features.featurizer import Featurizer, Rows
from entityrank.features.fields.cues import FAMILIES
from entityrank.features.rows import LabelledRows
from entityrank.first_stage.field.model import FieldModel, FieldReader, log_odds_of_any
from entityrank.first_stage.field.training import CheckedColumn, fit_readers
from entityrank.ranking.abstention import NoAnswer, Odds
from entityrank.ranking.field_claims import STATED, FieldGuess, RankedValues, fit_claims, guess_of
from entityrank.ranking.learners import Learner, fit_learner, fit_temperature
from entityrank.ranking.linear import Linear
from entityrank.ranking.model import Model, ModelScorer
from entityrank.ranking.settings import Settings
from entityrank.text.parser import Parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE, describe_pipeline

_FOLDS = 5
_FEWEST_FOR_TREES = 400  # cells
_TREES = Settings("lambdamart", trees=200, leaves=4)
# Until there are rows enough for trees: the first stage's log-odds, less for a value that has rivals.
_WEIGHTS = {f"field_{family}": 1.0 for family in FAMILIES} | {
    "field_model.rest": 1.0,
    "field_rivals.same": -0.8,
}
_WEIGHTS |= {f"field_rivals.{name}": -1.3 for name in ("overlap", "within", "around")}


class HeldOutCell(NamedTuple):
    heading: str
    fold: int
    rows: Rows
    items: Sequence[str]

    def labels(self) -> list[bool]:
        return [
            any(is_same_value(each.name, item) for item in self.items) if each.mentions else not self.items
            for each in self.rows.candidates
        ]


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
        """Each column must be learnable. `without` names families of cues to leave out."""
        folds = np.random.default_rng(seed).permutation(len(texts)) % _FOLDS
        fitted = [
            fit_readers(each, texts, folds, without)
            for each in track(columns, "Learning fields", len(columns))
        ]
        readers, *without_fold = zip(*fitted, strict=True)
        stages = list(map(FieldModel.of, without_fold))
        rows = range(len(texts) if stages else 0)
        values = [
            stages[folds[row]].read(
                texts[row], [each.heading for each in columns if each.cells[row] is not None]
            )
            for row in track(rows, "Trying them on rows held out", len(rows))
        ]
        featurizer = _featurizer([_with_rate(*each, values) for each in zip(readers, columns, strict=True)])
        cells = []
        for row in rows:
            checked = {each.heading: list(cell) for each in columns if (cell := each.cells[row]) is not None}
            found = _rows(featurizer, texts[row], values[row], list(checked))
            cells += [
                HeldOutCell(name, folds[row], own, checked[name])
                for name, own in zip(checked, found, strict=True)
            ]
        model, scores = _fit_learner(featurizer, cells)
        ranked = [
            _ranked(cell.rows, own / model.temperature) for cell, own in zip(cells, scores, strict=True)
        ]
        final = []
        for reader in cls(model).stage.readers:
            own = [
                (each, cell.items)
                for each, cell in zip(ranked, cells, strict=True)
                if cell.heading == reader.heading
            ]
            final.append(replace(reader, record=reader.record | fit_claims(own, reader.list_share)))
        # `ask` knows nothing of a field's record, so its probabilities are all lowered by that of the whole table.
        accuracy = (sum(each.record["right"] for each in final) + 1) / (len(cells) + 3)
        no_answer = NoAnswer(Odds({}, float(logit(max(accuracy, 0.5)))), len(cells))
        return cls(replace(model, featurizer=_featurizer(final, fallback), no_answer=no_answer))

    @property
    def stage(self) -> FieldModel:
        return cast(FieldModel, self.model.featurizer.components[FieldModel.name][0])

    def guess(self, text: FieldText, headings: Sequence[str]) -> list[FieldGuess]:
        model, guesses = self.model, []
        rows = _rows(model.featurizer, text, self.stage.read(text, headings), headings)
        for reader, own in zip(map(self.stage.reader_for, headings), rows, strict=True):
            ranked = _ranked(own, model.learner.score(own.matrix) / model.temperature)
            guesses.append(guess_of(ranked, reader.record, reader.list_share))
        return guesses


def _with_rate(
    reader: FieldReader, column: CheckedColumn, values: Sequence[Mapping[str, Sequence[FieldValue]]]
) -> FieldReader:
    """With how often the field is stated. On its own rows, which it has by heart, the first stage cannot learn that."""
    held_out = [
        (log_odds_of_any(own[reader.heading]), bool(cell))
        for own, cell in zip(values, column.cells, strict=False)
        if cell is not None and own[reader.heading]
    ]
    stated = STATED.fit([each for each, _ in held_out], [each for _, each in held_out])
    return replace(reader, record={"rows": sum(cell is not None for cell in column.cells), "stated": stated})


def _fit_learner(featurizer: Featurizer, cells: Sequence[HeldOutCell]) -> tuple[Model, list[np.ndarray]]:
    """LambdaMART, if it does better than the fixed weights on cells that it has not seen. Also those cells' scores."""
    weights = np.array([_WEIGHTS.get(name, 0.0) for name in featurizer.feature_set.columns])
    plain = Model(featurizer, Linear(weights, np.ones(len(weights))), 1.0, Settings("linear"), len(cells))
    plain_scores = [plain.learner.score(cell.rows.matrix) for cell in cells]
    labels = [np.array(cell.labels()) for cell in cells]
    if sum(each.any() and not each.all() for each in labels) < _FEWEST_FOR_TREES:
        return plain, plain_scores
    folds, sizes = np.array([cell.fold for cell in cells]), np.array(list(map(len, labels)))
    table = LabelledRows(
        np.vstack([cell.rows.matrix for cell in cells]), np.concatenate(labels), sizes, folds
    )

    def trees_without(fold: int) -> Learner:
        return fit_learner(table.select(folds != fold).instructive(), table.select(folds < 0), _TREES)

    flat = np.zeros(len(table.labels))
    for fold in range(_FOLDS):
        rows = np.repeat(folds == fold, sizes)
        flat[rows] = trees_without(fold).score(table.matrix[rows])
    scores = np.split(flat, sizes.cumsum()[:-1])
    with_trees, without = (
        sum(own[each.argmax()] for own, each in zip(labels, group, strict=True))
        for group in (scores, plain_scores)
    )
    if with_trees <= without:
        return plain, plain_scores
    scored = table._replace(matrix=flat[:, None].astype(np.float32)).instructive()
    temperature = fit_temperature(scored.matrix[:, 0].astype(np.float64), scored)
    return Model(featurizer, trees_without(-1), temperature, _TREES, len(cells)), scores


def _featurizer(readers: Sequence[FieldReader], fallback: str = "") -> Featurizer:
    components = {FieldModel.name: [FieldModel.of(readers, fallback)]}
    return Featurizer(
        load_feature_set("fields"), DEFAULT_PIPELINE, describe_pipeline(DEFAULT_PIPELINE), components
    )


def _rows(
    featurizer: Featurizer,
    text: FieldText,
    values: Mapping[str, Sequence[FieldValue]],
    headings: Sequence[str],
) -> list[Rows]:
    """As `Featurizer.featurize`, for values that the first stage has found already."""
    parser, stage = Parser(featurizer.pipeline), featurizer.components[FieldModel.name][0]
    cases = [
        Case(*each, {stage.name: stage}, parser) for each in annotate_fields(text, stage, values, headings)
    ]
    with kernels(compiled=False):  # they only copy a few rows here, so loading numba would never pay
        return featurizer.rows_of(cases, parser)


def _ranked(rows: Rows, scores: np.ndarray) -> RankedValues:
    order = np.argsort(-scores, kind="stable")
    return RankedValues(
        [cast(FieldValue, rows.candidates[each]) for each in order], softmax(scores[order]).tolist()
    )
