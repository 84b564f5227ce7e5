"""The phrase model as a statistic: trained once on everything, and once without each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from entityrank.candidates.case import Case, per_question
from entityrank.corpus.component import Component, Corpus
from entityrank.corpus.vectors import WordVectors
from entityrank.data.splits import FOLDS
from entityrank.first_stage.phrase_network import Inputs, Trainer, Weights
from entityrank.first_stage.shards import Drill, Piles
from entityrank.progress import track
from entityrank.templates.wh.features import FAMILIES
from entityrank.templates.wh.symbols import class_slots, cross_slots
from entityrank.text.arrays import Floats, Ints

_PASSES = 6
_BATCH = 16  # questions to each step
_LEAST_STEPS = 60  # a handful of questions is read more often


class _Mentions(NamedTuple):
    """A training question's inputs, stored small, and each mention's candidate."""

    inputs: Inputs
    candidates: Ints


@dataclass(frozen=True, eq=False)
class PhraseModel(Component):
    """`standard` holds each cue's mean, and 1 over its spread."""

    name = "phrases"
    needs = (WordVectors,)

    cues: Floats
    classes: Floats
    output: Floats
    crosses: Floats
    standard: Floats

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        piles = Piles(corpus, _stored_inputs, np.random.default_rng(corpus.seed))
        sample = np.concatenate([each.inputs.cues for each in piles.sample() if each], dtype=np.float32)
        standard = np.array([sample.mean(axis=0), 1 / sample.std(axis=0).clip(0.05)])
        passes = max(_PASSES, min(_LEAST_STEPS * _BATCH // piles.questions(), _LEAST_STEPS))
        schedule = piles.schedule(passes)
        trainers = {
            left_out: Trainer(sample.shape[1], passes * piles.questions(left_out), corpus.seed)
            for left_out in range(-1, FOLDS)
        }
        with threadpool_limits(1):
            for pile in track(schedule, "Training the phrase model", len(schedule)):
                drills = [drill for drill in piles.shuffled(pile) if drill[0]]
                for left_out, trainer in trainers.items():
                    own = [drill for drill in drills if drill[2] != left_out]
                    for start in range(0, len(own), _BATCH):
                        _learn(trainer, own[start : start + _BATCH], standard)
        piles.remove()
        weights = (trainer.weights for trainer in trainers.values())
        return [cls(w.cues, w.classes, w.output, w.crosses.astype(np.float16), standard) for w in weights]

    def scores(self, case: Case) -> Floats:
        """A score for each mention."""
        return self._weights.scores(_standardised(_inputs(case), self.standard))

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self.cues, self.classes, self.output, self.crosses.astype(np.float32))


@per_question
def cue_table(case: Case) -> tuple[dict[str, int], Floats]:
    """Each cue's column, by its family and name; and a row of the cues for each mention."""
    cues = {f"{family.__name__}.{name}": cue for family in FAMILIES for name, cue in family(case).items()}
    columns = np.empty((len(cues), len(case.mentions)), np.float32)
    for column, cue in zip(columns, cues.values(), strict=True):
        column[:] = cue
    return {name: number for number, name in enumerate(cues)}, columns.T


def _inputs(case: Case) -> Inputs:
    return Inputs(cue_table(case)[1], class_slots(case), cross_slots(case))


def _stored_inputs(case: Case) -> _Mentions | None:
    if not len(case.mentions):
        return None
    cues, classes, crosses = _inputs(case)
    small = Inputs(cues.astype(np.float16), classes.astype(np.int16), crosses.astype(np.int32))
    return _Mentions(small, case.mentions["candidate"].copy())


def _standardised(inputs: Inputs, standard: Floats) -> Inputs:
    return inputs._replace(cues=(inputs.cues - standard[0]) * standard[1])


def _learn(trainer: Trainer, drills: Sequence[Drill], standard: Floats) -> None:
    marked = [(each.inputs, right[each.candidates]) for each, right, _ in drills]
    if marked := [(inputs, right) for inputs, right in marked if right.any()]:
        inputs, rights = zip(*marked, strict=True)
        joined = Inputs(*map(np.concatenate, zip(*inputs, strict=True)))
        trainer.learn(_standardised(joined, standard), np.concatenate(rights), list(map(len, rights)))
