"""The phrase model as a component, trained on everything and without each fold, and as a stage."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import ClassVar, Self

import numpy as np
from scipy.special import softmax

from entityrank.candidates.case import Case, across_passes
from entityrank.features.stage import Shortlist
from entityrank.features.statistics.component import Component, Corpus, TrainingExample
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.wh import conflicts, context, features
from entityrank.features.wh.features import NamedFeatures, table_of
from entityrank.features.wh.spans import mentioned_sentences
from entityrank.features.wh.symbols import (
    CLASS_SLOTS,
    SHOWN_BY,
    VERSION_1_CROSSES,
    class_slots,
    classes_of,
    cross_slots,
    word_bags,
)
from entityrank.features.wh.templates import PhraseScores
from entityrank.first_stage.phrase.network import (
    BATCH,
    CROSS_BITS,
    Encoding,
    PhraseInputs,
    PhraseTrainer,
    PhraseWeights,
    Sample,
)
from entityrank.first_stage.training import AblateInputs, Encoded, Network, Shards, train_folds
from entityrank.text.arrays import Bools, Floats, Ints

_FAMILIES = (*features.FAMILIES, *context.FAMILIES, *conflicts.FAMILIES)
_PASSES, _PILOT_PASSES = 6, 2
_PILOT_QUESTIONS = 1800
_LEAST_STEPS = 30  # a handful of questions is read more often, and learnt faster
_TUNING_PACE, _HANDFUL_PACE = 0.1, 0.4
# A wrong mention is kept for training with the first chance, plus its probability times the second.
_ANY_MENTION, _LIKELY_MENTION = 0.04, 200


def _no_units() -> Floats:
    return np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False)
class PhraseModel(Network):
    """`standard` holds each feature's mean, and 1 over its spread.

    Features, classes and crosses are only ever added at the end. An earlier model reads those that there were
    then. One of format version 1 has no `middle` layer.
    """

    name = "phrases"
    keeps_cases = True
    parses: ClassVar[Callable[[Case], list[int]] | None] = mentioned_sentences
    needs: ClassVar[tuple[type[Component], ...]] = (WordVectors,)

    features: Floats
    classes: Floats
    output: Floats
    crosses: Floats
    standard: Floats
    middle: Floats = field(default_factory=_no_units)
    asking: Floats = field(default_factory=_no_units)
    expecting: Floats = field(default_factory=_no_units)

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        """A pilot, trained on the first questions, says which of the many wrong mentions are worth keeping.

        Each fold has its own, or its answers would shape what the other folds' questions teach.
        """
        ablation = AblateInputs(corpus.ablated)
        whole_samples = partial(_whole_samples, partial(cls.inputs_of, ablation=ablation))
        batches = corpus.map_batches(whole_samples, "Training a pilot", _PILOT_QUESTIONS)
        if not (samples := list(chain.from_iterable(batches))):
            raise Shards.nothing_to_learn()
        table = np.concatenate([each.inputs.features[::5] for each, _, _ in samples], dtype=np.float32)
        standard = np.array([table.mean(axis=0), 1 / table.std(axis=0).clip(0.05)])
        encoding, count = cls._encoding(standard, corpus), max(corpus.folds, 1)
        start = PhraseWeights.drawn(encoding, samples[0][0].inputs.classes.shape[1], corpus.seed)
        folds = [[each for each in samples if each[2] % count == fold] for fold in range(count)]
        pilots = [
            cls._of(each, standard, ablation) for each in corpus.run(partial(_pilot, start, encoding), folds)
        ]
        del samples, folds
        return cls._trained(corpus, pilots, start, 1.0)

    def tuned(self, corpus: Corpus) -> list[Self]:
        return self._trained(corpus, [self], self._weights, _TUNING_PACE)

    @staticmethod
    def inputs_of(case: Case, ablation: AblateInputs) -> PhraseInputs:
        """A subclass for another language gives its own."""
        return PhraseInputs(family_inputs(case, _FAMILIES, ablation), *_symbols(case, ablation))

    def score(self, case: Case) -> PhraseScores:
        if not len(case.mentions):
            return PhraseScores.of(np.zeros(0, np.float32), case)
        return PhraseScores.of(
            self._weights.scores(self._inputs(case), self._encoding(self.standard, case)), case
        )

    @classmethod
    def _of(cls, weights: PhraseWeights, standard: Floats, ablation: AblateInputs) -> Self:
        return cls(
            **weights._replace(crosses=weights.crosses.astype(np.float16))._asdict(),
            standard=standard,
            ablation=ablation,
        )

    @classmethod
    def _encoding(cls, standard: Floats, source: Case | Corpus) -> Encoding:
        has_vectors = WordVectors in cls.needs
        return Encoding(
            standard, source.component(WordVectors).unit if has_vectors else np.zeros((1, 1), np.float32)
        )

    @classmethod
    def _trained(cls, corpus: Corpus, pilots: list[Self], start: PhraseWeights, pace: float) -> list[Self]:
        shards = Shards(corpus, partial(cls._sample, pilots), np.random.default_rng(corpus.seed))
        passes = max(_PASSES, min(_LEAST_STEPS * BATCH // shards.questions(), _LEAST_STEPS))
        pace = max(pace, _HANDFUL_PACE) if passes > _PASSES else pace
        encoding = cls._encoding(pilots[0].standard, corpus)
        trainer_for = partial(PhraseTrainer, start=start, encoding=encoding, seed=corpus.seed, pace=pace)
        trainers = train_folds(corpus, shards, passes, trainer_for, "Training the phrase model")
        return [cls._of(each.weights, encoding.standard, pilots[0].ablation) for each in trainers]

    @classmethod
    def _sample(cls, pilots: list[Self], case: Case, right: Bools, fold: int) -> Sample | None:
        if not right[owners := case.mentions["candidate"]].any():
            return None
        pilot = pilots[fold % len(pilots)]
        inputs = pilot._inputs(case)
        likely = softmax(pilot._weights.scores(inputs, cls._encoding(pilot.standard, case)))
        chances = np.where(right[owners], 1, (_ANY_MENTION + _LIKELY_MENTION * likely).clip(max=1))
        kept = np.random.default_rng(int(inputs.crosses[0].sum())).random(len(owners)) < chances
        return Sample(_packed(inputs, kept), owners[kept], -np.log(chances[kept], dtype=np.float32))

    def _inputs(self, case: Case) -> PhraseInputs:
        if self.middle.size:
            inputs = self.inputs_of(case, self.ablation)
            return inputs._replace(features=inputs.features[:, : len(self.features)])
        classes = classes_of(case)
        return PhraseInputs(
            family_inputs(case, features.FAMILIES, self.ablation),
            class_slots(classes)[:, : len(self.classes) // CLASS_SLOTS],
            cross_slots(case, classes, len(self.crosses).bit_length() - 1)[:, :VERSION_1_CROSSES],
            *word_bags(case),
        )

    @cached_property
    def _weights(self) -> PhraseWeights:
        middle = self.middle.reshape(self.features.shape[1], -1)
        layers = self.features, self.classes, middle, self.output, self.asking, self.expecting
        return PhraseWeights(*layers, self.crosses.astype(np.float32))


class PhraseStage(Shortlist):
    name = "phrase_model"
    needs: ClassVar[tuple[type[Component], ...]] = (PhraseModel,)

    def log_probabilities(self, case: Case) -> Floats:
        return case.scores_of(self.needs[0].name).columns["log_probability"]


def family_inputs(
    case: Case, families: Iterable[Callable[[Case], NamedFeatures]], ablation: AblateInputs
) -> Floats:
    """A row for each mention. A family has the name of the template that shows it."""
    return np.concatenate([ablation(each.__name__, table_of(each)(case)[1]) for each in families]).T


@across_passes
def _symbols(case: Case, ablation: AblateInputs) -> tuple[Ints, ...]:
    classes = {name: ablation(SHOWN_BY[name], values) for name, values in classes_of(case).items()}
    symbols = class_slots(classes), cross_slots(case, classes, CROSS_BITS), *word_bags(case)
    return tuple(each.astype(np.int32, "C") for each in symbols)


def _packed(inputs: PhraseInputs, rows: Bools | slice) -> PhraseInputs:
    types = np.float16, np.int16, np.int32, np.int32, np.int32
    return PhraseInputs(
        *(np.ascontiguousarray(each[rows], kind) for each, kind in zip(inputs, types, strict=True))
    )


def _whole_samples(
    inputs_of: Callable[[Case], PhraseInputs], examples: list[TrainingExample]
) -> list[Encoded]:
    samples = []
    for case, right, _, fold in examples:
        if len(owners := case.mentions["candidate"].copy()):
            inputs = _packed(inputs_of(case), slice(None))
            samples.append((Sample(inputs, owners, np.zeros(len(owners), np.float32)), right, fold))
    return samples


def _pilot(start: PhraseWeights, encoding: Encoding, samples: list[Encoded]) -> PhraseWeights:
    answered = [(sample, right) for sample, right, _ in samples if right[sample.owners].any()]
    trainer, random = (
        PhraseTrainer(_PILOT_PASSES * len(answered), start, encoding, 0),
        np.random.default_rng(0),
    )
    for _ in range(_PILOT_PASSES):
        trainer.learn([answered[number] for number in random.permutation(len(answered))])
    return trainer.weights
