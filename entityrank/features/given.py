"""The template `given`: a column for each number in the `data` of the questions and their candidates."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from entityrank.candidates.case import Case
from entityrank.errors import InputError
from entityrank.features.statistics.component import Component, Corpus, TrainingExample
from entityrank.features.template import template
from entityrank.text.arrays import Bools, Floats

_MOST_COLUMNS = 2000
_QUESTION, _CANDIDATE = "question", "candidate"


@dataclass(frozen=True, eq=False)
class GivenNumbers(Component):
    """The `keys` that held numbers in training. `owners` says whose each is; `always`, that none lacked it."""

    name = "given"
    names_columns = True

    owners: np.ndarray
    keys: np.ndarray
    always: Bools

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        counts = sum(corpus.map(_count, "Finding the given numbers"), Counter[tuple[str, ...]]())
        found = sorted(entry[1:] for entry in counts if entry[0] == "number")
        if not found:
            raise InputError(
                "the template `given` found no number in the `data` of any question or candidate; put your numbers "
                "there, as in --columns data=price+size (in Python, columns={'data': ['price', 'size']})"
            )
        if len(found) > _MOST_COLUMNS:
            raise InputError(f"`data` has numbers under {len(found):,} keys; give at most {_MOST_COLUMNS:,}")
        owners, keys = map(np.array, zip(*found, strict=True))
        return [cls(owners, keys, np.array([counts["key", *each] == counts["questions",] for each in found]))]

    def columns(self) -> list[str]:
        keys = self.keys.tolist()
        return [
            f"{owner}.{key}" if owner == _QUESTION and keys.count(key) > 1 else key
            for owner, key in zip(self.owners.tolist(), keys, strict=True)
        ]


@template(needs=[GivenNumbers])
def given(case: Case) -> Floats:
    """The user's own numbers. True is 1, and an empty value is missing."""
    numbers, data = case.component(GivenNumbers), _data_of(case)
    columns = np.empty((case.size, len(numbers.keys)), np.float32)
    for column, owner, key, always in zip(
        columns.T, numbers.owners.tolist(), numbers.keys.tolist(), numbers.always, strict=True
    ):
        if always and not any(key in each for each in data[owner]):
            raise InputError(
                f"the model learnt from {key!r} in each {owner}'s `data`, which the question "
                f"{case.question.text!r:.60} lacks; give the same `data`, and the same --columns, as in training"
            )
        column[:] = [_number(each.get(key), key) for each in data[owner]]
    return columns


def _data_of(case: Case) -> dict[str, list[Mapping[str, Any]]]:
    return {_QUESTION: [case.data], _CANDIDATE: [candidate.data for candidate in case.candidates]}


def _count(examples: list[TrainingExample]) -> Counter[tuple[str, ...]]:
    """How many questions have each key, and a number under it."""
    counts = Counter[tuple[str, ...]]()
    for case in (example.case for example in examples if example.case.size):
        items = [
            (owner, *item) for owner, own in _data_of(case).items() for data in own for item in data.items()
        ]
        counts.update({("key", owner, key) for owner, key, _ in items})
        counts.update({("number", owner, key) for owner, key, value in items if _is_number(value)})
        counts["questions",] += 1
    return counts


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | np.bool_) and math.isfinite(value)


def _number(value: Any, key: str) -> float:
    if _is_number(value):
        return float(value)
    if value is None or isinstance(value, Real):
        return math.nan
    raise InputError(
        f"{key!r} in `data` holds numbers, but also {value!r:.60}; correct that value, or leave it empty"
    )
