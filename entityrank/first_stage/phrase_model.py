"""The phrase model as a component: trained once on everything, and once without each fold."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from entityrank.candidates.case import Case, per_question
from entityrank.corpus.component import Component, Corpus
from entityrank.corpus.vectors import WordVectors
from entityrank.first_stage.phrase_network import BATCH, Inputs, Trainer, Weights
from entityrank.first_stage.shards import Shards
from entityrank.first_stage.training import train_folds
from entityrank.templates.wh.features import FAMILIES
from entityrank.templates.wh.spans import mentioned_sentences
from entityrank.templates.wh.symbols import class_slots, cross_slots
from entityrank.text.arrays import Floats, Ints

_PASSES = 6
_LEAST_STEPS = 60  # a handful of questions is read more often


@dataclass(frozen=True, eq=False)
class PhraseModel(Component):
    """`standard` holds each feature's mean, and 1 over its spread."""

    name = "phrases"
    cross_fitted = True
    parses = mentioned_sentences
    needs = (WordVectors,)

    features: Floats
    classes: Floats
    output: Floats
    crosses: Floats
    standard: Floats

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        shards = Shards(corpus, _stored_inputs, np.random.default_rng(corpus.seed))
        sample = np.concatenate([inputs.features for inputs, _ in shards.sample()], dtype=np.float32)
        standard = np.array([sample.mean(axis=0), 1 / sample.std(axis=0).clip(0.05)])
        passes = max(_PASSES, min(_LEAST_STEPS * BATCH // shards.questions(), _LEAST_STEPS))
        trainer_for = partial(Trainer, standard=standard, seed=corpus.seed)
        weights = [
            each.weights
            for each in train_folds(corpus, shards, passes, trainer_for, "Training the phrase model")
        ]
        return [cls(w.features, w.classes, w.output, w.crosses.astype(np.float16), standard) for w in weights]

    def scores(self, case: Case) -> Floats:
        """A score for each mention."""
        return self._weights.scores(_inputs(case).standardised(self.standard))

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self.features, self.classes, self.output, self.crosses.astype(np.float32))


@per_question
def feature_table(case: Case) -> tuple[dict[str, int], Floats]:
    """Each feature's column, by its family and name; and a row of the features for each mention."""
    features = {
        f"{family.__name__}.{name}": feature for family in FAMILIES for name, feature in family(case).items()
    }
    columns = np.empty((len(features), len(case.mentions)), np.float32)
    for column, feature in zip(columns, features.values(), strict=True):
        column[:] = feature
    return {name: number for number, name in enumerate(features)}, columns.T


def _inputs(case: Case) -> Inputs:
    _, features = feature_table(case)
    return Inputs(features, class_slots(case), cross_slots(case))


def _stored_inputs(case: Case) -> tuple[Inputs, Ints] | None:
    """The inputs, made small, and each mention's candidate."""
    if not len(case.mentions):
        return None
    features, classes, crosses = _inputs(case)
    small = Inputs(features.astype(np.float16), classes.astype(np.int16), crosses.astype(np.int32))
    return small, case.mentions["candidate"].copy()
