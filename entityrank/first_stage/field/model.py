"""The first stage of each field: which passages to read, and which of their spans to keep."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from entityrank.candidates.field_forms import ValueForm, with_own_marks
from entityrank.candidates.field_spans import field_spans
from entityrank.candidates.field_text import FieldText, letters_and_digits
from entityrank.candidates.fields import FieldValue
from entityrank.data.example import NOT_STATED
from entityrank.errors import InputError
from entityrank.features.fields.span_cues import passage_cues, span_cues
from entityrank.features.statistics.component import Component, Corpus
from entityrank.first_stage.field.log_linear import Weights
from entityrank.text.arrays import Ints
from entityrank.text.typed_values import KINDS, typed_key

PASSAGES_READ = 8
_MOST_RIVALS = 30  # fields
_MOST_MENTIONS, _MOST_VALUES, _MOST_ITEMS = 40, 8, 30


@dataclass(frozen=True, eq=False)
class FieldReader:
    """`kind` is that of a typed field, `longest` counts tokens, and `list_share` is that of cells with several values.

    `record` is what held-out rows showed of the field.
    """

    heading: str
    kind: str
    longest: int
    list_share: float
    form: ValueForm
    passage_weights: Weights
    span_weights: Weights
    record: dict[str, Any]

    def passages(self, text: FieldText) -> Ints:
        numbers = np.arange(len(text.passage_starts) - 1)
        if self.kind and len(numbers) > PASSAGES_READ:
            numbers = np.unique(
                text.passage[text.typed_spans[text.typed_kinds == KINDS.index(self.kind) + 1, 0]]
            )
        if len(numbers) <= PASSAGES_READ:
            return numbers
        scores = self.passage_weights.scores(passage_cues(text, self.heading))[numbers]
        return np.sort(numbers[np.argsort(-scores, kind="stable")[:PASSAGES_READ]])

    def read(self, text: FieldText) -> list[FieldValue]:
        """The likeliest values, best first. A value's odds are the sum of its mentions'."""
        passages = self.passages(text)
        if not len(spans := field_spans(text, passages, self.kind, self.longest)):
            return []
        cues = span_cues(text, passages, spans, self.heading)
        scores = self.span_weights.scores(cues) - self.span_weights.none
        most = _MOST_VALUES + round(_MOST_ITEMS * self.list_share)
        best = np.argsort(-scores, kind="stable")[: _MOST_MENTIONS + 2 * most]
        mentions: dict[object, list[int]] = {}
        for number, key in zip(best.tolist(), text.keys(*spans[best].T).tolist(), strict=True):
            if self.kind:
                written = self._written(text, spans[number])[1]
                key = typed_key(written.value), written.is_ambiguous
            mentions.setdefault(key, []).append(number)
        kept = sorted(mentions.values(), key=lambda numbers: -np.logaddexp.reduce(scores[numbers]))[:most]
        by_family = self.span_weights.by_family(cues.select(np.array([numbers[0] for numbers in kept])))
        values = dict[str, FieldValue]()
        for numbers, sums in zip(kept, by_family.tolist(), strict=True):
            places, (written, *_) = zip(
                *(self._written(text, spans[number]) for number in numbers[:5]), strict=True
            )
            log_odds = float(np.logaddexp.reduce(scores[numbers]))
            value = FieldValue(
                written.text,
                (),
                places,
                self.kind.upper(),
                value=written.value,
                unit=written.unit,
                is_ambiguous=written.is_ambiguous,
                log_odds=log_odds,
                parts=tuple(sums),
            )
            values.setdefault(value.name, value)
        return list(values.values())

    def with_not_stated(self, values: Sequence[FieldValue]) -> tuple[FieldValue, ...]:
        """And the last candidate, which is as likely beside them as the held-out rows have shown."""
        (slope, intercept), log_odds = self.record["stated"], log_odds_of_any(values) if values else 0.0
        return *values, FieldValue(NOT_STATED, mentions=(), log_odds=(1 - slope) * log_odds - intercept)

    def _written(self, text: FieldText, span: Ints) -> tuple[tuple[int, int], Any]:
        if self.kind:
            typed = next(text.typed_at(span, self.kind))
            return typed[:2], self.form.written(text.text[typed.start : typed.end], typed)
        start, end = with_own_marks(text.text, int(text.starts[span[0]]), int(text.ends[span[1] - 1]))
        return (start, end), self.form.written(text.text[start:end], None)


@dataclass(frozen=True, eq=False)
class FieldModel(Component):
    """A reader for each field. `described` is JSON; it says which of the `keys` and `weights` are whose."""

    name = "fields"
    uses_pipeline = True

    described: np.ndarray
    keys: Ints
    weights: np.ndarray

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        raise InputError(
            "the `fields` templates learn from a table of files and their values; use `entityrank adapt`"
        )

    @classmethod
    def of(cls, readers: Sequence[FieldReader], fallback: str = "") -> Self:
        weights = [each for reader in readers for each in (reader.passage_weights, reader.span_weights)]
        described = [
            {each.name: getattr(reader, each.name) for each in fields(reader)}
            | {"form": asdict(reader.form)}
            | {name: [len(vars(reader)[name].keys), vars(reader)[name].none] for name in _WEIGHTS}
            for reader in readers
        ]
        keys, values, _ = zip(*weights, strict=True)
        return cls(
            np.frombuffer(json.dumps({"readers": described, "fallback": fallback}).encode(), np.uint8),
            np.concatenate(keys),
            np.concatenate(values),
        )

    @cached_property
    def readers(self) -> list[FieldReader]:
        readers, start = [], 0
        for settings in json.loads(self.described.tobytes())["readers"]:
            for name in _WEIGHTS:
                size, none = settings[name]
                settings[name] = Weights(
                    self.keys[start : start + size], self.weights[start : start + size], none
                )
                start += size
            readers.append(FieldReader(**settings | {"form": ValueForm(**settings["form"])}))
        return readers

    @property
    def fallback(self) -> str:
        """The model for any other question, if not the usual one."""
        return str(json.loads(self.described.tobytes())["fallback"])

    def read(self, text: FieldText, headings: Sequence[str]) -> dict[str, list[FieldValue]]:
        """The values of these fields, and of the others, since what one has taken is less likely to be another's."""
        readers = self.readers if len(self.readers) <= _MOST_RIVALS else map(self.reader_for, headings)
        # The one with most spans goes first, and the others share its cues.
        return {
            each.heading: each.read(text)
            for each in sorted(readers, key=lambda each: (each.kind, -each.longest))
        }

    def knows(self, heading: str) -> bool:
        return any(is_same_heading(reader.heading, heading) for reader in self.readers)

    def reader_for(self, heading: str) -> FieldReader:
        for reader in sorted(self.readers, key=lambda reader: reader.heading != heading):
            if is_same_heading(reader.heading, heading):
                return reader
        known = ", ".join(repr(reader.heading) for reader in self.readers)
        raise InputError(f"this model learnt the fields {known}, and not {heading!r}; ask for one of those")


_WEIGHTS = ("passage_weights", "span_weights")


def log_odds_of_any(values: Sequence[FieldValue]) -> float:
    return float(np.logaddexp.reduce([each.log_odds for each in values]))


def is_same_heading(one: str, other: str) -> bool:
    return letters_and_digits(one) == letters_and_digits(other)
