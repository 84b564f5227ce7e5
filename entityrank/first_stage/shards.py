"""Training questions dealt at random into files that each fit in memory: neighbours are too alike to learn from."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from entityrank.candidates.case import Case
from entityrank.corpus.component import Corpus, TrainingExample
from entityrank.data.splits import FOLDS
from entityrank.errors import InputError
from entityrank.text.arrays import Bools

_PILE_QUESTIONS = 2000
_MOST_PILES = 200

Drill = tuple[Any, Bools, int]  # a question's inputs, its right candidates and its fold


class Piles:
    """The questions that have a right candidate, each as `inputs_of` gives it."""

    def __init__(self, corpus: Corpus, inputs_of: Callable[[Case], Any], random: np.random.Generator) -> None:
        count = min(corpus.questions // _PILE_QUESTIONS + 1, _MOST_PILES)
        self._paths, self._random = [corpus.scratch / f"pile-{number}" for number in range(count)], random
        self._fold_sizes = np.zeros(FOLDS, np.int64)
        with ExitStack() as stack:
            files = [stack.enter_context(path.open("wb")) for path in self._paths]
            for packed in corpus.map(partial(_pack, inputs_of), "Matching questions"):
                for (fold, drill), pile in zip(packed, random.integers(count, size=len(packed)), strict=True):
                    files[pile].write(drill)
                    self._fold_sizes[fold] += 1
        if not self.questions():
            raise InputError(
                "this feature set learns from answers, but no training question has its answer among its "
                "candidates; for questions without answers, reuse an earlier extraction with --like"
            )

    def questions(self, left_out: int = -1) -> int:
        """How many there are without this fold."""
        return int(self._fold_sizes.sum() - (self._fold_sizes[left_out] if left_out >= 0 else 0))

    def sample(self) -> list[Any]:
        """The inputs in the first pile that is not empty."""
        return next(filter(None, ([inputs for inputs, _, _ in _read(path)] for path in self._paths)))

    def schedule(self, passes: int) -> list[Path]:
        return [self._paths[n] for _ in range(passes) for n in self._random.permutation(len(self._paths))]

    def shuffled(self, pile: Path) -> list[Drill]:
        drills = list(_read(pile))
        return [drills[number] for number in self._random.permutation(len(drills))]

    def remove(self) -> None:
        for path in self._paths:
            path.unlink()


def _pack(inputs_of: Callable[[Case], Any], lessons: list[TrainingExample]) -> list[tuple[int, bytes]]:
    packed = []
    while lessons:
        case, right, _, fold = lessons.pop()  # popping frees each case's working arrays
        if right.any():
            packed.append((fold, pickle.dumps((inputs_of(case), right, fold), pickle.HIGHEST_PROTOCOL)))
    return packed


def _read(pile: Path) -> Iterator[Drill]:
    with pile.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)
