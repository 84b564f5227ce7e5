"""The mention model as a component, trained on everything and without each fold, and as a stage."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Self

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case
from entityrank.features.cloze.mention_scores import candidate_scores
from entityrank.features.stage import Shortlist
from entityrank.features.statistics.component import Corpus
from entityrank.features.statistics.ngrams import NgramCounts
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.first_stage.mention.inputs import MentionInputs, inputs_of
from entityrank.first_stage.mention.network import MentionWeights, Pass, forward
from entityrank.first_stage.mention.training import MentionTrainer
from entityrank.first_stage.training import AblateInputs, Network, Shards, train_folds
from entityrank.text.arrays import Bools, Floats, Ints, Mentions

_PASSES = 2
_LEAST_STEPS = 4000  # a handful of questions is read more often, up to
_MOST_PASSES = 10


@dataclass(frozen=True, eq=False)
class MentionModel(Network):
    """The slot rows are stored as bytes, in multiples of `step`. Only a model that has a `from_gap` learnt with it."""

    name = "mentions"
    needs = (WordVectors, NgramCounts)

    slots: Ints
    step: Floats
    gates: Floats
    dense: Floats
    standard: Floats
    from_gap: Bools = field(default_factory=lambda: np.zeros(0, np.bool_))

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        return cls._train(corpus, _PASSES, None, np.ones(1, np.bool_))

    def tuned(self, corpus: Corpus) -> list[Self]:
        """As `fit`, but each copy starts from this model and makes one pass."""
        return self._train(corpus, 1, self.weights, self.from_gap)

    def score(self, case: Case) -> Pass:
        return forward(self.weights, inputs_of(case, self.ablation, bool(self.from_gap.size)))

    @classmethod
    def _train(
        cls, corpus: Corpus, least_passes: int, start: MentionWeights | None, from_gap: Bools
    ) -> list[Self]:
        ablation = AblateInputs(corpus.ablated)
        shards = Shards(
            corpus, partial(_inputs, ablation, bool(from_gap.size)), np.random.default_rng(corpus.seed)
        )
        passes = int(np.clip(_LEAST_STEPS // shards.questions(), least_passes, _MOST_PASSES))
        sample = np.concatenate([inputs.candidate_features for inputs in shards.sample()])
        trainer_for = partial(MentionTrainer, features=sample, seed=corpus.seed, start=start)
        trainers = train_folds(corpus, shards, passes, trainer_for, "Training the mention model")
        return [cls._packed(trainer.result(), ablation, from_gap) for trainer in trainers]

    @classmethod
    def _packed(cls, weights: MentionWeights, ablation: AblateInputs, from_gap: Bools) -> Self:
        step = np.abs(weights.slots).max() / np.float32(127)
        slots = np.round(weights.slots / step).astype(np.int8)
        return cls(
            slots,
            np.array([step]),
            weights.gates.astype(np.float16),
            weights.dense,
            weights.standard,
            from_gap,
            ablation=ablation,
        )

    @cached_property
    def weights(self) -> MentionWeights:
        return MentionWeights(
            self.slots * self.step, self.gates.astype(np.float32), self.dense, self.standard
        )


def _inputs(ablation: AblateInputs, from_gap: bool, case: Case, right: Bools, fold: int) -> MentionInputs:
    return inputs_of(case, ablation, from_gap)


class MentionStage(Shortlist):
    name = "mention_model"
    needs = (MentionModel,)

    def log_probabilities(self, case: Case) -> Floats:
        return candidate_scores(case)["log_probability"]

    def allow_parses(self, case: Case, contenders: Ints) -> None:
        case.parsable[:] = False
        _mark_best_sentences(
            contenders, case.scores_of(MentionModel.name).scores, case.mentions, case.parsable
        )


@kernel
def _mark_best_sentences(candidates: Ints, scores: Floats, mentions: Mentions, parsable: Bools) -> None:
    for candidate in candidates:
        best = -1
        for number, mention in enumerate(mentions):
            if mention.candidate == candidate and (best < 0 or scores[number] > scores[best]):
                best = number
        if best >= 0:
            parsable[mentions[best].sentence] = True
