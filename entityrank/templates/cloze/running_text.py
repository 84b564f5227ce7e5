"""Passage and question as one parsed text, for stories whose question simply continues the passage."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from entityrank.candidates.case import Case, per_question
from entityrank.text.arrays import Arcs, Bools, Floats, Ints, Tokens
from entityrank.text.parsing import label_number


class RunningText(NamedTuple):
    """`places` are the tokens that belong to a candidate, in the question too, and `owners` their candidates."""

    tokens: Tokens
    arcs: Arcs
    blank: int
    places: Ints
    owners: Ints
    candidates: int

    def total(self, flags: ArrayLike) -> Floats:
        """From a value for each token, the sum over each candidate's uses."""
        return np.bincount(self.owners, np.asarray(flags)[self.places], self.candidates).astype(np.float32)

    def share(self, flags: ArrayLike) -> Floats:
        return self.total(flags) / np.bincount(self.owners, minlength=self.candidates).clip(1)

    def latest(self, flags: Bools | None = None) -> Ints:
        """Each candidate's last place before the blank, among those flagged; -1 if it has none."""
        chosen = (self.places < self.blank) & (True if flags is None else flags[self.places])
        found = np.full(self.candidates, -1)
        np.maximum.at(found, self.owners[chosen], self.places[chosen])
        return found


def every_sentence(case: Case) -> range:
    return range(len(case.passage.bounds) - 1)


@per_question
def running_text(case: Case) -> RunningText:
    tokens = np.concatenate([case.tokens, case.asked])
    arcs = np.concatenate([case.passage_arcs(every_sentence(case)), case.question_arcs()])
    places = np.flatnonzero(tokens["candidate"] >= 0)
    blank = len(case.tokens) + case.blank
    return RunningText(tokens, arcs, blank, places, tokens["candidate"][places], case.size)


class Classes:
    """Numbers groups of tags, or of dependency labels, from 1. Any other is 0."""

    def __init__(self, **groups: str) -> None:
        self.names = list(groups)
        self._numbers = {
            label_number(label): number
            for number, labels in enumerate(groups.values(), 1)
            for label in labels.split()
        }

    def __call__(self, labels: Ints) -> Ints:
        return np.array([self._numbers.get(label, 0) for label in labels.tolist()])

    def flags(self, labels: Ints, name: str) -> Bools:
        return self(labels) == self.names.index(name) + 1


def shifted(values: np.ndarray, by: int) -> np.ndarray:
    """For each token, the value of the one `by` places after it; zero beyond either end."""
    padding = np.zeros(abs(by), values.dtype)
    return np.concatenate([padding, values, padding])[abs(by) + by :][: len(values)]
