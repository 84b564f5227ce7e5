"""What the two networks share: ablation, shuffled shards, the loop that trains each fold, and the optimisers."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank._runtime.progress import track
from entityrank.candidates.case import Case
from entityrank.data.splits import FOLDS
from entityrank.errors import InputError
from entityrank.features.statistics.component import Component, Corpus, TrainingExample
from entityrank.text.arrays import Bools, Floats, Ints

_SHARD_QUESTIONS = 2000
_MOST_SHARDS = 200

Encoded = tuple[Any, Bools, int]  # a question's inputs, its right candidates and its fold


class AblateInputs(NamedTuple):
    """The step between a template's values and a network's inputs. It zeroes those of the templates left out."""

    left_out: frozenset[str] = frozenset()

    def __call__(self, template: str, values: Any) -> Any:
        return np.zeros_like(values) if template in self.left_out else values


@dataclass(frozen=True, eq=False)
class Network(Component):
    """It runs with the `ablation` that it was trained with. Only a study makes one, so none is stored."""

    cross_fitted = True

    ablation: AblateInputs = field(default=AblateInputs(), kw_only=True)

    def score(self, case: Case) -> Any:
        """What `Case.scores_of` gives."""
        raise NotImplementedError

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: array for name, array in super().arrays().items() if name != "ablation"}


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


class Trainer(Protocol):
    def learn(self, examples: list[tuple[Any, Bools]]) -> None:
        """Take some questions' inputs, each with its right candidates."""


Trained = TypeVar("Trained", bound=Trainer)


def train_folds(
    corpus: Corpus, shards: Shards, passes: int, trainer_for: Callable[[int], Trained], description: str
) -> list[Trained]:
    """A trainer that has seen everything, and one without each fold. `trainer_for` is told how many questions."""
    left_out = range(-1, corpus.folds)
    trainers = [trainer_for(passes * shards.questions(fold)) for fold in left_out]
    schedule = shards.schedule(passes)
    for shard in track(schedule, description, len(schedule)):
        trainers = corpus.run(partial(_train, shards.shuffled(shard)), zip(trainers, left_out, strict=True))
    shards.remove()
    return trainers


def _train(examples: list[Encoded], task: tuple[Trained, int]) -> Trained:
    trainer, left_out = task
    trainer.learn([(inputs, right) for inputs, right, fold in examples if fold != left_out])
    return trainer


class Adam(NamedTuple):
    """AdamW's state for one array of weights. Gradients are added to `gradient` until the next step."""

    gradient: Floats
    mean: Floats
    square: Floats
    memory: float  # of the mean square: Adam's second beta
    epsilon: float
    decay: float

    @classmethod
    def of(cls, weights: Floats, *, memory: float, epsilon: float, decay: float) -> "Adam":
        gradient, mean, square = np.zeros((3, *weights.shape), np.float32)
        return cls(gradient, mean, square, memory, epsilon, decay)


@kernel
def adam_step(weights: Floats, adam: Adam, rate: float, step: int) -> None:
    values, gradient = weights.reshape(-1), adam.gradient.reshape(-1)
    mean, square = adam.mean.reshape(-1), adam.square.reshape(-1)
    size = np.float32(rate * np.sqrt(1 - adam.memory**step) / (1 - 0.9**step))
    shrink, pace, epsilon = (
        np.float32(1 - rate * adam.decay),
        np.float32(1 - adam.memory),
        np.float32(adam.epsilon),
    )
    for index in range(len(values)):
        # The tiny terms keep an idle unit's averages from becoming subnormal, which is very slow.
        mean[index] += np.float32(0.1) * (gradient[index] + np.float32(1e-20) - mean[index])
        square[index] += pace * (gradient[index] * gradient[index] + np.float32(1e-10) - square[index])
        values[index] = values[index] * shrink - size * mean[index] / (np.sqrt(square[index]) + epsilon)
        gradient[index] = 0


@kernel
def adagrad_step(table: Floats, squares: Floats, rows: Ints, gradients: Floats, rate: float) -> None:
    """Move each of `rows[n]` against `gradients[n]`. `squares` holds one sum for each row of the table."""
    for number in range(len(rows)):
        gradient, square = gradients[number], np.float32(0)
        for axis in range(len(gradient)):
            square += gradient[axis] * gradient[axis]
        if not square:
            continue
        for row in rows[number]:
            squares[row] += square
            step, values = np.float32(rate) / np.sqrt(squares[row]), table[row]
            for axis in range(len(gradient)):
                values[axis] -= step * gradient[axis]
