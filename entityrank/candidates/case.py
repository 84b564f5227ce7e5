"""What a template sees: one question, its passage and the corpus statistics. Never the answer."""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from entityrank.candidates.annotating import Passage, Question
from entityrank.text.arrays import ARC, Arcs, Bools, Floats, Mentions
from entityrank.text.kernels import kernel
from entityrank.text.parsing import Parser, Sentence


class Named(Protocol):
    name: ClassVar[str]


Value = TypeVar("Value")
Kind = TypeVar("Kind", bound=Named)


class Case:
    """One question, as arrays.

    `tokens` and `mentions` are the passage's, `asked` holds the question's tokens, and `asked[blank]` is
    the blank. `size` is the number of candidates. `parsable` marks the sentences worth parsing.
    """

    def __init__(
        self, passage: Passage, question: Question, statistics: Mapping[str, Named], parser: Parser
    ) -> None:
        self.passage, self.question = passage, question
        self.tokens, self.mentions, self.candidates = passage.tokens, passage.mentions, passage.candidates
        self.asked, self.blank = question.tokens, question.blank
        self.size = len(passage.candidates)
        self.parsable: Bools = np.ones(len(passage.bounds) - 1, np.bool_)
        self._statistics, self._parser, self._pipeline = statistics, parser, parser.pipeline
        self._memo: dict[Callable[..., Any], Any] = {}

    def statistic(self, kind: type[Kind]) -> Kind:
        return self._statistics[kind.name]  # type: ignore[return-value]

    def best(self, values: ArrayLike) -> Floats:
        """From a value or row for each mention, the greatest for each candidate; 0 without a mention."""
        return _best(self.mentions, _as_rows(values), self.size)

    def total(self, values: ArrayLike) -> Floats:
        """From a value or row for each mention, the sum for each candidate."""
        return _total(self.mentions, _as_rows(values), self.size)

    def sentence(self, number: int) -> Sentence:
        bounds = self.passage.bounds
        return Sentence(self.passage.text, self.tokens[bounds[number] : bounds[number + 1]])

    def question_arcs(self) -> Arcs:
        """The question's parse, or no arcs if no sentence is worth parsing."""
        if not self.parsable.any():
            return np.zeros(len(self.asked), ARC)
        return self._parser.arcs(Sentence(self.question.text, self.asked))

    def passage_arcs(self, sentences: Iterable[int]) -> Arcs:
        """An arc for each token of the passage, filled in for these sentences only."""
        arcs, bounds = np.zeros(len(self.tokens), ARC), self.passage.bounds
        for number in sentences:
            arcs[bounds[number] : bounds[number + 1]] = self._parser.arcs(self.sentence(number))
        return arcs


def per_question(function: Callable[[Case], Value]) -> Callable[[Case], Value]:
    """Work out a value once, however many templates use it."""

    @wraps(function)
    def remembering(case: Case) -> Value:
        if function not in case._memo:
            case._memo[function] = function(case)
        return case._memo[function]

    return remembering


def per_passage(function: Callable[[Case], Value]) -> Callable[[Case], Value]:
    """Work out a value once for all the questions on a passage. It must not depend on the question."""

    @wraps(function)
    def remembering(case: Case) -> Value:
        memo = case.passage.memo
        if function not in memo:
            memo[function] = function(case)
        return memo[function]

    return remembering


def _as_rows(values: ArrayLike) -> Floats:
    rows = np.ascontiguousarray(values, np.float32)
    return rows[:, None] if rows.ndim == 1 else rows


@kernel
def _best(mentions: Mentions, values: Floats, size: int) -> Floats:
    if len(values) != len(mentions):
        raise ValueError("give one value for each mention")
    best = np.zeros((size, values.shape[1]), np.float32)
    seen = np.zeros(size, np.bool_)
    for number, mention in enumerate(mentions):
        for column in range(values.shape[1]):
            if not seen[mention.candidate] or values[number, column] > best[mention.candidate, column]:
                best[mention.candidate, column] = values[number, column]
        seen[mention.candidate] = True
    return best


@kernel
def _total(mentions: Mentions, values: Floats, size: int) -> Floats:
    if len(values) != len(mentions):
        raise ValueError("give one value for each mention")
    total = np.zeros((size, values.shape[1]), np.float32)
    for number, mention in enumerate(mentions):
        for column in range(values.shape[1]):
            total[mention.candidate, column] += values[number, column]
    return total
