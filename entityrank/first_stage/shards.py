"""Training questions shuffled into shards that each fit in memory: neighbours are too alike to learn from."""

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

_SHARD_QUESTIONS = 2000
_MOST_SHARDS = 200

Encoded = tuple[Any, Bools, int]  # a question's inputs, its right candidates and its fold


class Shards:
    """The questions that have a right candidate, each as `inputs_of` gives it, unless that is None."""

    def __init__(
        self, corpus: Corpus, inputs_of: Callable[[Case, Bools, int], Any], random: np.random.Generator
    ) -> None:
        count = min(corpus.questions // _SHARD_QUESTIONS + 1, _MOST_SHARDS)
        self._paths, self._random = [corpus.scratch / f"shard-{number}" for number in range(count)], random
        self._fold_sizes = np.zeros(FOLDS, np.int64)
        with ExitStack() as stack:
            files = [stack.enter_context(path.open("wb")) for path in self._paths]
            for packed in corpus.map_batches(partial(_pack, inputs_of), "Matching questions"):
                for (fold, encoded), shard in zip(
                    packed, random.integers(count, size=len(packed)), strict=True
                ):
                    files[shard].write(encoded)
                    self._fold_sizes[fold] += 1
        if not self.questions():
            raise self.nothing_to_learn()

    @staticmethod
    def nothing_to_learn() -> InputError:
        return InputError(
            "this feature set learns from answers, but no training question has its answer among its "
            "candidates; for questions without answers, reuse an earlier extraction with --like"
        )

    def questions(self, left_out: int = -1) -> int:
        """How many there are without this fold."""
        return int(self._fold_sizes.sum() - (self._fold_sizes[left_out] if left_out >= 0 else 0))

    def sample(self) -> list[Any]:
        """The inputs in the first shard that is not empty."""
        return next(filter(None, ([inputs for inputs, _, _ in _read(path)] for path in self._paths)))

    def schedule(self, passes: int) -> list[Path]:
        return [self._paths[n] for _ in range(passes) for n in self._random.permutation(len(self._paths))]

    def shuffled(self, shard: Path) -> list[Encoded]:
        examples = list(_read(shard))
        return [examples[number] for number in self._random.permutation(len(examples))]

    def remove(self) -> None:
        for path in self._paths:
            path.unlink()


def _pack(
    inputs_of: Callable[[Case, Bools, int], Any], examples: list[TrainingExample]
) -> list[tuple[int, bytes]]:
    packed = []
    for case, right, _, fold in examples:
        if right.any() and (inputs := inputs_of(case, right, fold)):
            packed.append((fold, pickle.dumps((inputs, right, fold), pickle.HIGHEST_PROTOCOL)))
    return packed


def _read(shard: Path) -> Iterator[Encoded]:
    with shard.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)
