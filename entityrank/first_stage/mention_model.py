"""The mention model as a statistic: trained once on everything, and once without each fold."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from entityrank.corpus.component import Component, Corpus
from entityrank.corpus.ngrams import NgramCounts
from entityrank.corpus.vectors import WordVectors
from entityrank.data.splits import FOLDS
from entityrank.first_stage.mention_inputs import inputs_of
from entityrank.first_stage.mention_network import Weights
from entityrank.first_stage.mention_training import Trainer
from entityrank.first_stage.shards import Drill, Piles
from entityrank.progress import track
from entityrank.text.arrays import Floats, Ints

_PASSES = 2
_LEAST_STEPS = 4000  # a handful of questions is read more often, up to
_MOST_PASSES = 10


@dataclass(frozen=True, eq=False)
class MentionModel(Component):
    """The slot rows are stored as bytes, in multiples of `step`."""

    name = "mentions"
    needs = (WordVectors, NgramCounts)

    slots: Ints
    step: Floats
    gates: Floats
    dense: Floats
    standard: Floats

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        return cls._train(corpus, _PASSES, None)

    def tuned(self, corpus: Corpus) -> list[Self]:
        """As `fit`, but each copy starts from this model and makes one pass."""
        return self._train(corpus, 1, self.weights)

    @classmethod
    def _train(cls, corpus: Corpus, least_passes: int, start: Weights | None) -> list[Self]:
        piles = Piles(corpus, inputs_of, np.random.default_rng(corpus.seed))
        passes = int(np.clip(_LEAST_STEPS // piles.questions(), least_passes, _MOST_PASSES))
        sample = np.concatenate([inputs.candidate_cues for inputs in piles.sample()])
        trainers = {
            left_out: Trainer(passes * piles.questions(left_out), sample, corpus.seed, start)
            for left_out in range(-1, FOLDS)
        }

        def train(drills: list[Drill], left_out: int) -> None:
            for inputs, right, fold in drills:
                if fold != left_out:
                    trainers[left_out].learn(inputs, right)

        schedule = piles.schedule(passes)
        with ThreadPoolExecutor(corpus.jobs) as threads, threadpool_limits(1):
            for pile in track(schedule, "Training the mention model", len(schedule)):
                list(threads.map(partial(train, piles.shuffled(pile)), trainers))
        piles.remove()
        return [cls._packed(trainer.result()) for trainer in trainers.values()]

    @classmethod
    def _packed(cls, weights: Weights) -> Self:
        step = np.abs(weights.slots).max() / np.float32(127)
        slots = np.round(weights.slots / step).astype(np.int8)
        return cls(slots, np.array([step]), weights.gates.astype(np.float16), weights.dense, weights.standard)

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.slots * self.step, self.gates.astype(np.float32), self.dense, self.standard)
