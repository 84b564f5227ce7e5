"""What the two networks share: the loop that trains a copy for each fold, and the optimisers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from entityrank.corpus.component import Corpus
from entityrank.first_stage.shards import Encoded, Shards
from entityrank.progress import track
from entityrank.text.arrays import Bools, Floats, Ints
from entityrank.text.kernels import kernel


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
