"""The mention model as a statistic: trained once on everything, and once without each fold."""

import pickle
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from entityrank.errors import InputError
from entityrank.progress import track
from entityrank.templates.learnt.mention_inputs import Inputs, inputs_of
from entityrank.templates.learnt.mention_network import Weights
from entityrank.templates.learnt.mention_training import Trainer
from entityrank.templates.learnt.ngrams import NgramCounts
from entityrank.templates.learnt.vectors import WordVectors
from entityrank.templates.statistic import FOLDS, Corpus, Lesson, Statistic
from entityrank.text.arrays import Bools, Floats, Ints

_PASSES = 2
_LEAST_STEPS = 4000  # a handful of questions is read more often, up to
_MOST_PASSES = 10
_PILE_QUESTIONS = 2000
_MOST_PILES = 200

Drill = tuple[Inputs, Bools, int]  # a question, its right candidates and its fold


@dataclass(frozen=True, eq=False)
class MentionModel(Statistic):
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
        random = np.random.default_rng(corpus.seed)
        piles, fold_sizes = _deal(corpus, random)
        total = int(fold_sizes.sum())
        passes = int(np.clip(_LEAST_STEPS // max(total, 1), _PASSES, _MOST_PASSES))
        if not total:
            raise InputError(
                "this feature set learns from answers, but no training question has its answer among its "
                "candidates; for questions without answers, reuse an earlier extraction with --like"
            )
        sample = next(
            filter(None, ([inputs.candidate_cues for inputs, _, _ in _read(pile)] for pile in piles))
        )
        trainers = {
            left_out: Trainer(
                passes * (total - (fold_sizes[left_out] if left_out >= 0 else 0)),
                np.concatenate(sample),
                corpus.seed,
            )
            for left_out in range(-1, FOLDS)
        }

        def train(drills: list[Drill], left_out: int) -> None:
            for inputs, right, fold in drills:
                if fold != left_out:
                    trainers[left_out].learn(inputs, right)

        schedule = [piles[number] for _ in range(passes) for number in random.permutation(len(piles))]
        with ThreadPoolExecutor(corpus.jobs) as threads, threadpool_limits(1):
            for pile in track(schedule, "Training the mention model", len(schedule)):
                drills = list(_read(pile))
                shuffled = [drills[number] for number in random.permutation(len(drills))]
                list(threads.map(partial(train, shuffled), trainers))
        for pile in piles:
            pile.unlink()
        return [cls._packed(trainer.result()) for trainer in trainers.values()]

    @classmethod
    def _packed(cls, weights: Weights) -> Self:
        step = np.abs(weights.slots).max() / np.float32(127)
        slots = np.round(weights.slots / step).astype(np.int8)
        return cls(slots, np.array([step]), weights.gates.astype(np.float16), weights.dense, weights.standard)

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.slots * self.step, self.gates.astype(np.float32), self.dense, self.standard)


def _deal(corpus: Corpus, random: np.random.Generator) -> tuple[list[Path], Ints]:
    """Deal the questions at random into files that each fit in memory: neighbours are too alike to learn from."""
    count = min(corpus.questions // _PILE_QUESTIONS + 1, _MOST_PILES)
    piles = [corpus.scratch / f"pile-{number}" for number in range(count)]
    fold_sizes = np.zeros(FOLDS, np.int64)
    with ExitStack() as stack:
        files = [stack.enter_context(pile.open("wb")) for pile in piles]
        for packed in corpus.map(_pack, "Matching questions"):
            for (fold, drill), pile in zip(packed, random.integers(count, size=len(packed)), strict=True):
                files[pile].write(drill)
                fold_sizes[fold] += 1
    return piles, fold_sizes


def _pack(lessons: list[Lesson]) -> list[tuple[int, bytes]]:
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
