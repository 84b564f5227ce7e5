"""The first stage: a learnt model chooses the candidates worth the trees' time, and the sentences worth a parse."""

from dataclasses import dataclass

import numpy as np

from entityrank.candidates.case import Case
from entityrank.corpus.component import Component
from entityrank.errors import InputError
from entityrank.first_stage.mention_templates import mention_model, network_pass
from entityrank.first_stage.phrase_templates import phrase_model
from entityrank.templates.declaring import declaration_of
from entityrank.text.arrays import Bools, Floats, Ints, Mentions
from entityrank.text.kernels import kernel

_FIRST_STAGES = {stage.__name__: stage for stage in (mention_model, phrase_model)}


@dataclass(frozen=True)
class Shortlist:
    """Keep up to `candidates` candidates, each at least `least_odds` times as likely as the favourite.

    `by` names the template that judges. With the mention model, the best sentence of each of the first
    `sentences` of them may be parsed, unless the favourite's probability reaches `sure`.
    """

    candidates: int = 8
    least_odds: float = 0.01
    sentences: int = 3
    sure: float = 0.9
    by: str = mention_model.__name__

    @property
    def needs(self) -> tuple[type[Component], ...]:
        return declaration_of(_FIRST_STAGES[self.by]).needs

    def __post_init__(self) -> None:
        if self.by not in _FIRST_STAGES:
            raise InputError(f"a shortlist is made by {' or '.join(_FIRST_STAGES)}, not {self.by!r}")
        if not (
            self.candidates >= 2 and self.sentences >= 0 and 0 < self.least_odds < 1 and 0 <= self.sure <= 1
        ):
            raise InputError(
                "a shortlist needs candidates >= 2, sentences >= 0, and least_odds and sure from 0 to 1"
            )

    def apply(self, case: Case) -> tuple[Ints, Floats]:
        """The candidates, those kept first and in their own order; and the others' shortfalls in log-odds."""
        if not case.size:
            return np.zeros(0, np.int64), np.zeros(0, np.float32)
        logs = _FIRST_STAGES[self.by](case)[:, 0].copy()
        order, kept = _choose(logs, int(self.candidates), float(self.least_odds))
        if self.by == mention_model.__name__:
            doubted = order[
                : min(int(self.sentences), kept) if np.exp(float(logs[order[0]])) < self.sure else 0
            ]
            _mark_best_sentences(doubted, network_pass(case).scores, case.mentions, case.parsable)
        shortfalls = logs[order[kept - 1]] - logs[order[kept:]]
        order[:kept].sort()
        return order, shortfalls


@kernel
def _choose(logs: Floats, most: int, least_odds: float) -> tuple[Ints, int]:
    # The runner-up always stays, so that there is something to learn from and to explain.
    kept = min(max(int(np.sum(logs >= logs.max() + np.log(least_odds))), 2), most, len(logs))
    return np.argsort(-logs, kind="mergesort"), kept


@kernel
def _mark_best_sentences(candidates: Ints, scores: Floats, mentions: Mentions, parsable: Bools) -> None:
    parsable[:] = False
    for candidate in candidates:
        own = np.flatnonzero(mentions.candidate == candidate)
        if len(own):
            parsable[mentions[own[np.argmax(scores[own])]].sentence] = True
