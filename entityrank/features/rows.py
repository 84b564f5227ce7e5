"""Rows of features: one question's, and many questions' in one matrix, as the learners take them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from entityrank.data.example import Example
from entityrank.data.ranking import mark_right
from entityrank.features.featurizer import Featurizer, Rows
from entityrank.text.arrays import Bools, Floats, Ints

_MOST_ROWS = 10_000  # LightGBM's limit for one question


@dataclass(frozen=True, eq=False)
class QuestionFeatures:
    """One question's features: `matrix` has a row for each of `candidates`. `set_aside` marks it as held out."""

    example: Example = field(repr=False)
    set_aside: bool
    _rows: Rows = field(repr=False)
    _featurizer: Featurizer = field(repr=False)

    @property
    def matrix(self) -> Floats:
        return self._rows.matrix

    @property
    def candidates(self) -> list[str]:
        return [candidate.name for candidate in self._rows.candidates[: len(self.matrix)]]


class LabelledRows(NamedTuple):
    """`matrix` and `labels` have an entry for each row; `sizes`, `groups` and the rest for each question."""

    matrix: Floats
    labels: Bools
    sizes: Ints
    groups: np.ndarray
    weights: np.ndarray | None = None
    unanswerable: Bools | None = None

    @classmethod
    def of(cls, examples: Sequence[Example], rows: Sequence[Rows]) -> "LabelledRows":
        labels = [
            right
            for example, each in zip(examples, rows, strict=True)
            for right in mark_right(each.candidates, example.answers)[: len(each.matrix)]
        ]
        return cls(
            np.concatenate([each.matrix for each in rows]),
            np.array(labels, np.bool_),
            np.array([len(each.matrix) for each in rows]),
            np.array([example.group for example in examples], object),
            unanswerable=np.array([example.unanswerable for example in examples], np.bool_),
        )

    @classmethod
    def join(cls, parts: Iterable["LabelledRows"]) -> "LabelledRows":
        matrices, *rest = zip(*parts, strict=True)
        matrix = np.empty((sum(map(len, matrices)), matrices[0].shape[1]), np.float32)  # in row order
        joined: list[Any] = [None if each[0] is None else np.concatenate(each) for each in rest]
        return cls(np.concatenate(matrices, out=matrix), *joined)

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @property
    def row_weights(self) -> np.ndarray | None:
        return None if self.weights is None else np.repeat(self.weights, self.sizes)

    def log_softmax(self, scores: np.ndarray) -> np.ndarray:
        """From a score for each row, its log-probability within its question."""
        return scores - np.repeat(np.logaddexp.reduceat(scores, self.starts), self.sizes)

    def log_chance_of_right(self, log_chances: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduceat(np.where(self.labels, log_chances, -np.inf), self.starts)

    def select(self, questions: Bools) -> "LabelledRows":
        if questions.all():
            return self
        rows = np.repeat(questions, self.sizes)
        rest: list[Any] = [None if each is None else each[questions] for each in self[2:]]
        return LabelledRows(self.matrix[rows], self.labels[rows], *rest)

    def instructive(self) -> "LabelledRows":
        """The questions that a ranker can learn from: those with both a right and a wrong candidate."""
        right = self._right_counts()
        return self.select((right > 0) & (right < self.sizes) & (self.sizes <= _MOST_ROWS))

    def decided(self) -> "LabelledRows":
        """Those; and if some are unanswerable, all that have candidates and a known right choice."""
        if self.unanswerable is None or not self.unanswerable.any():
            return self.instructive()
        return self.select((self._right_counts() > 0) | (self.unanswerable & (self.sizes > 0)))

    def _right_counts(self) -> Ints:
        question = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return np.bincount(question[self.labels], minlength=len(self.sizes))


def training_parts(
    features: Sequence[QuestionFeatures],
    examples: Sequence[Example],
    weights: np.ndarray | None = None,
    *,
    hold_out: bool = True,
) -> tuple[LabelledRows, LabelledRows]:
    """The `decided` questions to learn from, and those that were held out to stop early on."""
    questions = LabelledRows.of(examples, [each._rows for each in features])._replace(weights=weights)
    held_out = np.array([each.set_aside and hold_out for each in features])
    return questions.select(~held_out).decided(), questions.select(held_out).decided()
