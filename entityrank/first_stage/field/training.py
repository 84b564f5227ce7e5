"""From a column of a user's table to its first stage, fitted on all its rows and without each fold of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from entityrank.candidates.field_forms import Pair, ValueForm, with_own_marks
from entityrank.candidates.field_spans import ValuePlaces, field_spans, locate, split_cell
from entityrank.candidates.field_text import FieldText
from entityrank.features.fields.span_cues import passage_cues, span_cues
from entityrank.first_stage.field.log_linear import Choice, Problem, Weights
from entityrank.first_stage.field.model import PASSAGES_READ, FieldReader
from entityrank.text.arrays import Ints
from entityrank.text.typed_values import parse_typed

_LEAST_TYPED = 0.75  # of the values, for the field to take no others
_SHORTEST_LIMIT, _LONGEST_LIMIT = 8, 150  # on a span's tokens
_FIRST_DOCUMENTS, _GROWTH = 12, 6
_SPANS_KEPT, _LEAST_SPANS_KEPT = 3000, 30  # in all the documents; and in each


class CheckedColumn(NamedTuple):
    """A field's checked cells, each as its items, with where those are in its document. None is not checked."""

    heading: str
    kind: str
    cells: Sequence[dict[str, ValuePlaces] | None]

    @classmethod
    def of(cls, heading: str, texts: Sequence[FieldText], cells: Sequence[str | None]) -> "CheckedColumn":
        items = [
            None if cell is None else split_cell(text, cell) for text, cell in zip(texts, cells, strict=True)
        ]
        kind = _kind([(item, text) for each, text in zip(items, texts, strict=True) for item in each or ()])
        located = [
            None if each is None else {item: locate(text, item, kind) for item in each}
            for text, each in zip(texts, items, strict=True)
        ]
        return cls(heading, kind, located)

    @property
    def is_learnable(self) -> bool:
        return any(map(self.found, range(len(self.cells))))

    def found(self, row: int) -> list[Ints]:
        return [each.spans for each in (self.cells[row] or {}).values() if len(each.spans)]


def _kind(values: Sequence[tuple[str, FieldText]]) -> str:
    """Long runs of figures that the documents spell just so are identifiers, and the next may well hold a letter."""
    kinds = Counter(typed.kind if (typed := parse_typed(value)) else "" for value, _ in values)
    kind, count = next(iter(kinds.most_common(1)), ("", 0))
    codes = sum(
        bool(
            re.fullmatch(r"0\d+|\d{4,}|\d+( \d+)+", value)
            and re.search(rf"(?<![\d.,$£€]){value}(?![.,]?\d)", text.text)
        )
        for value, text in values
    )
    return kind if count >= _LEAST_TYPED * len(values) > codes else ""


def fit_readers(
    column: CheckedColumn, texts: Sequence[FieldText], folds: Ints, without: Sequence[str] = ()
) -> list[FieldReader]:
    """The reader of all the rows, and then one without each fold. `without` names families of cues to leave out."""
    rows = [
        row for row, cell in enumerate(column.cells) if cell is not None and (not cell or column.found(row))
    ]
    lengths = [np.diff(spans).max() for row in rows for spans in column.found(row)]
    longest = int(np.clip(1.5 * np.quantile(lengths, 0.98) + 4, _SHORTEST_LIMIT, _LONGEST_LIMIT))
    list_share = float(np.mean([len(cell) > 1 for cell in column.cells if cell]))
    left_out, prior = range(-1, folds.max() + 1 if folds.any() else 0), Weights.prior()

    def fitted(choices: dict[int, Choice], list_share: float) -> list[Weights]:
        if not choices:
            return [prior for _ in left_out]
        problem = Problem(list(choices.values()), list_share, without)
        return [problem.fit(folds[list(choices)] != fold) for fold in left_out]

    long = [row for row in rows if column.found(row) and len(texts[row].passage_starts) > PASSAGES_READ + 1]
    passage_weights = fitted({row: _passage_choice(column, texts[row], row) for row in long}, 0)
    reader = FieldReader(
        column.heading, column.kind, longest, list_share, ValueForm(), passage_weights[0], prior, {}
    )
    span_weights = fitted(_span_choices(reader, column, texts, rows, without), list_share)
    pairs = [(folds[row], pair) for row in rows for pair in _pairs(column, texts[row], row)]
    forms = [ValueForm.fit(column.kind, [pair for own, pair in pairs if own != fold]) for fold in left_out]
    return [
        replace(reader, form=form, passage_weights=for_passages, span_weights=for_spans)
        for form, for_passages, for_spans in zip(forms, passage_weights, span_weights, strict=True)
    ]


def _passage_choice(column: CheckedColumn, text: FieldText, row: int) -> Choice:
    items = np.full(len(text.passage_starts) - 1, -1)
    for number, spans in enumerate(column.found(row)):
        items[text.passage[spans[:, 0]]] = number
    return Choice(passage_cues(text, column.heading), items)


def _span_choices(
    reader: FieldReader,
    column: CheckedColumn,
    texts: Sequence[FieldText],
    rows: Sequence[int],
    without: Sequence[str],
) -> dict[int, Choice]:
    """A few documents are learnt from whole. Each model then picks the wrong spans worth keeping in more of them."""
    random = np.random.default_rng(0)
    spans = {row: found for row in rows if len((found := _spans(reader, texts[row], column.found(row)))[1])}
    order = sorted(spans, key=lambda row: not column.found(row))
    order[_FIRST_DOCUMENTS // 2 :] = sorted(order[_FIRST_DOCUMENTS // 2 :])

    def choice(row: int, weights: Weights | None, most: int) -> Choice:
        passages, own, items = spans[row]
        cues = span_cues(texts[row], passages, own, column.heading)
        if weights is None or len(own) <= most:
            return Choice(cues, items)
        likeliest = np.argsort(-weights.scores(cues) - random.gumbel(size=len(own)))[:most]
        kept = np.union1d(likeliest, np.flatnonzero(items >= 0))
        return Choice(cues.select(kept), items[kept])

    weights, count = None, len(order) if column.kind else _FIRST_DOCUMENTS
    while True:
        most = max(_SPANS_KEPT // min(count, len(order)), _LEAST_SPANS_KEPT)
        choices = {row: choice(row, weights, most) for row in order[:count]}
        if count >= len(order) and (weights or column.kind):
            return choices
        weights = Problem(list(choices.values()), reader.list_share, without).fit(np.ones(len(choices), bool))
        count *= _GROWTH


def _spans(reader: FieldReader, text: FieldText, found: Sequence[Ints]) -> tuple[Ints, Ints, Ints]:
    """The passages that would be read, with one for each value that they lack; their spans; and which are right."""
    passages = reader.passages(text)
    for own in found:
        if not np.isin(text.passage[own[:, 0]], passages).any():
            passages = np.union1d(passages, text.passage[own[:1, 0]])
    right = [own[np.isin(text.passage[own[:, 0]], passages)] for own in found]
    place = np.array([text.size + 1, 1])
    codes = np.unique(np.vstack([field_spans(text, passages, reader.kind, reader.longest), *right]) @ place)
    items = np.full(len(codes), -1)
    for number, own in enumerate(right):
        items[codes.searchsorted(own @ place)] = number
    return passages, np.column_stack(np.divmod(codes, place[0])), items


def _pairs(column: CheckedColumn, text: FieldText, row: int) -> list[Pair]:
    """Each value with the mention that is most nearly written as it is."""
    pairs = []
    for gave, (spans, _) in (column.cells[row] or {}).items():
        if column.kind:
            typed = [next(text.typed_at(span, column.kind)) for span in spans]
            own = [Pair(gave, text.text[each.start : each.end], each) for each in typed]
        else:
            places = (
                with_own_marks(text.text, text.starts[start], text.ends[stop - 1]) for start, stop in spans
            )
            own = [Pair(gave, text.text[start:end]) for start, end in places]
        pairs += sorted(own, key=lambda pair: pair.says.split() != gave.split())[:1]
    return pairs
