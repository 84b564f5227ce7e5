"""Several scorers' accuracy on parts of a data set."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from entityrank._runtime.limits import check_count
from entityrank.analysis.clues import KINDS, UNANSWERABLE
from entityrank.analysis.intervals import mean_interval
from entityrank.data.example import Example
from entityrank.data.fields import as_list
from entityrank.errors import InputError
from entityrank.report import elements
from entityrank.report.elements import Interval, Row, Section
from entityrank.text.arrays import Bools

MOST_SLICES = 500
_OWN_FIELDS = ("group", "language", "unanswerable")


class Accuracy(NamedTuple):
    accuracy: float
    interval: Interval

    @classmethod
    def of(cls, right: Bools, passages: np.ndarray) -> "Accuracy":
        return cls(float(right.mean()), mean_interval(right, passages.tolist()))

    def to_record(self, questions: int) -> dict[str, Any]:
        return {**self._asdict(), "count": round(self.accuracy * questions)}


class Slice(NamedTuple):
    value: str
    questions: int
    scorers: dict[str, Accuracy]

    @classmethod
    def of(cls, value: str, among: Bools, right: Mapping[str, Bools], passages: np.ndarray) -> "Slice":
        scorers = {name: Accuracy.of(each[among], passages[among]) for name, each in right.items()}
        return cls(value, int(among.sum()), scorers)

    def to_record(self) -> dict[str, Any]:
        return {**self._asdict(), "scorers": scorer_records(self.scorers, self.questions)}


class KindScores(NamedTuple):
    kind: str
    questions: int
    scorers: dict[str, Accuracy]

    @classmethod
    def of(
        cls, kinds: Sequence[str], right: Mapping[str, Bools], passages: np.ndarray
    ) -> tuple["KindScores", ...]:
        """For each kind that some question has."""
        present = [kind for kind in (*KINDS, UNANSWERABLE) if kind in kinds]
        return tuple(cls(*Slice.of(kind, np.array(kinds) == kind, right, passages)) for kind in present)

    def to_record(self) -> dict[str, Any]:
        return {**self._asdict(), "scorers": scorer_records(self.scorers, self.questions)}


def kind_table(kinds: Iterable[KindScores]) -> Section:
    note = "The kinds are automatic: rules assign them from the words around the answer in the passage."
    return slice_table("Accuracy by kind of question", note, "Kind", kinds)


def scorer_records(scorers: Mapping[str, Accuracy], questions: int) -> list[dict[str, Any]]:
    return [{"name": name, **each.to_record(questions)} for name, each in scorers.items()]


def members_by(field: str | None, examples: Sequence[Example]) -> dict[str, Bools]:
    """For each value of a field, which questions have it. A list puts a question in several slices."""
    if field is None:
        return {}
    fields = list(dict.fromkeys([*(key for example in examples for key in example.extra), *_OWN_FIELDS]))
    if field not in fields:
        raise InputError(f"the questions have no field {field!r}; choose from {', '.join(fields):.300}")
    numbers: dict[str, list[int]] = {}
    for number, example in enumerate(examples):
        written = example.extra.get(field, getattr(example, field) if field in _OWN_FIELDS else None)
        for value in as_list(written) or ["(none)"]:
            numbers.setdefault(str(value).strip().removesuffix(".0"), []).append(number)
    check_count(len(numbers), MOST_SLICES, f"the field {field!r}", "values", "slice by a coarser one")
    in_order = sorted(numbers, key=lambda value: (0, int(value), "") if value.isdecimal() else (1, 0, value))
    return {value: np.isin(np.arange(len(examples)), numbers[value]) for value in in_order}


def slice_table(title: str, note: str, header: str, slices: Iterable[tuple[str, int, Any]]) -> Section:
    rows: list[Row] = []
    scorers: dict[str, Accuracy] = {}
    for value, questions, scorers in slices:
        shares = (elements.share(*each, of=questions) for each in scorers.values())
        rows.append((value, elements.count(questions), *shares))
    return Section(title, note, [header, "Questions", *scorers], rows)
