"""The phrase model as a component: trained once on everything, and once without each fold."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Self

import numpy as np
from scipy.special import softmax

from entityrank.candidates.case import Case, per_question
from entityrank.corpus.component import Component, Corpus, TrainingExample
from entityrank.corpus.vectors import WordVectors
from entityrank.first_stage.phrase_network import BATCH, CROSS_BITS, Inputs, Sample, Trainer, Weights
from entityrank.first_stage.shards import Shards
from entityrank.first_stage.training import train_folds
from entityrank.templates.wh import context, features
from entityrank.templates.wh.features import NamedFeatures
from entityrank.templates.wh.spans import mentioned_sentences
from entityrank.templates.wh.symbols import CLASS_SLOTS, FIRST_RELEASE_CROSSES, class_slots, cross_slots
from entityrank.text.arrays import Bools, Floats, Ints

_FAMILIES = (*features.FAMILIES, *context.FAMILIES)
_PASSES, _PILOT_PASSES = 6, 2
_LEAST_STEPS = 30  # a handful of questions is read more often
_TUNING_PACE = 0.1
# A wrong mention is kept for training with the first chance, plus its probability times the second.
_ANY_MENTION, _LIKELY_MENTION = 0.04, 200


@dataclass(frozen=True, eq=False)
class PhraseModel(Component):
    """`standard` holds each feature's mean, and 1 over its spread.

    Features, classes and crosses are only ever added at the end. A model of the first release, which has no
    `middle` layer, reads those that there were then.
    """

    name = "phrases"
    cross_fitted = True
    parses = mentioned_sentences
    needs = (WordVectors,)

    features: Floats
    classes: Floats
    output: Floats
    crosses: Floats
    standard: Floats
    middle: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        """A pilot, trained on the first questions, says which of the many wrong mentions are worth keeping."""
        samples = next(filter(None, corpus.map(_whole_samples, "Training a pilot")), [])
        if not samples:
            raise Shards.nothing_to_learn()
        table = np.concatenate([sample.inputs.features[::5] for sample, _ in samples], dtype=np.float32)
        standard = np.array([table.mean(axis=0), 1 / table.std(axis=0).clip(0.05)])
        start, random = Weights.drawn(table.shape[1], corpus.seed), np.random.default_rng(corpus.seed)
        pilot = Trainer(_PILOT_PASSES * len(samples), start, standard, corpus.seed)
        for _ in range(_PILOT_PASSES):
            pilot.learn([samples[number] for number in random.permutation(len(samples))])
        del samples
        return cls._of(pilot.weights, standard)._trained(corpus, start, 1.0)

    def tuned(self, corpus: Corpus) -> list[Self]:
        return self._trained(corpus, self._weights, _TUNING_PACE)

    def scores(self, case: Case) -> Floats:
        """A score for each mention."""
        return self._weights.scores(self._inputs(case).standardised(self.standard))

    @classmethod
    def _of(cls, weights: Weights, standard: Floats) -> Self:
        return cls(
            **weights._replace(crosses=weights.crosses.astype(np.float16))._asdict(), standard=standard
        )

    def _trained(self, corpus: Corpus, start: Weights, pace: float) -> list[Self]:
        shards = Shards(corpus, self._sample, np.random.default_rng(corpus.seed))
        passes = max(_PASSES, min(_LEAST_STEPS * BATCH // shards.questions(), _LEAST_STEPS))
        trainer_for = partial(Trainer, start=start, standard=self.standard, seed=corpus.seed, pace=pace)
        trainers = train_folds(corpus, shards, passes, trainer_for, "Training the phrase model")
        return [self._of(each.weights, self.standard) for each in trainers]

    def _sample(self, case: Case, right: Bools) -> Sample | None:
        owners = case.mentions["candidate"]
        return self._thinned(_whole(self._inputs(case), owners), right) if right[owners].any() else None

    def _thinned(self, whole: Sample, right: Bools) -> Sample:
        inputs, owners, _ = whole
        likely = softmax(self._weights.scores(inputs.standardised(self.standard)))
        chances = np.where(right[owners], 1, (_ANY_MENTION + _LIKELY_MENTION * likely).clip(max=1))
        kept = np.random.default_rng(inputs.crosses[0]).random(len(owners)) < chances
        return Sample(
            Inputs(*(each[kept] for each in inputs)), owners[kept], -np.log(chances[kept], dtype=np.float32)
        )

    def _inputs(self, case: Case) -> Inputs:
        if self.middle.size:
            return _inputs(case)
        table, classes, crosses = _inputs(case, len(features.FAMILIES), len(self.crosses).bit_length() - 1)
        return Inputs(
            table, classes[:, : len(self.classes) // CLASS_SLOTS], crosses[:, :FIRST_RELEASE_CROSSES]
        )

    @cached_property
    def _weights(self) -> Weights:
        middle = self.middle.reshape(self.features.shape[1], -1)
        return Weights(self.features, self.classes, middle, self.output, self.crosses.astype(np.float32))


@cache
def table_of(family: Callable[[Case], NamedFeatures]) -> Callable[[Case], tuple[list[str], Floats]]:
    """The function that gives a family's names, and a row of values for each name."""

    @per_question
    def table(case: Case) -> tuple[list[str], Floats]:
        named = family(case)
        rows = np.empty((len(named), len(case.mentions)), np.float32)
        for row, values in zip(rows, named.values(), strict=True):
            row[:] = values
        return list(named), rows

    return table


def _inputs(case: Case, families: int = len(_FAMILIES), bits: int = CROSS_BITS) -> Inputs:
    rows = np.concatenate(
        [table_of(family)(case)[1] * (family.__name__ not in case._hidden) for family in _FAMILIES[:families]]
    )
    return Inputs(rows.T, class_slots(case), cross_slots(case, bits))


def _whole(inputs: Inputs, owners: Ints) -> Sample:
    types = np.float16, np.int16, np.int32
    small = (np.ascontiguousarray(each, kind) for each, kind in zip(inputs, types, strict=True))
    return Sample(Inputs(*small), owners.copy(), np.zeros(len(owners), np.float32))


def _whole_samples(examples: list[TrainingExample]) -> list[tuple[Sample, Bools]]:
    samples = []
    while examples:
        case, right, *_ = examples.pop()  # popping frees each case's working arrays
        if right[owners := case.mentions["candidate"]].any():
            samples.append((_whole(_inputs(case), owners), right))
    return samples
