"""The first stage: the mention model chooses the candidates worth the trees' time, and the sentences worth a parse."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from entityrank.errors import InputError
from entityrank.templates.case import Case
from entityrank.templates.learnt.mention_model import MentionModel
from entityrank.templates.scoring import mention_model, network_pass
from entityrank.text.arrays import Bools, Floats, Ints, Mentions, kernel


@dataclass(frozen=True)
class Shortlist:
    """Keep up to `candidates` candidates, each at least `least_odds` times as likely as the favourite.

    The best sentence of each of the first `sentences` of them may be parsed, unless the favourite's
    probability reaches `sure`.
    """

    candidates: int = 8
    least_odds: float = 0.01
    sentences: int = 3
    sure: float = 0.9

    needs: ClassVar = (MentionModel,)

    def __post_init__(self) -> None:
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
        settings = int(self.candidates), float(self.least_odds), int(self.sentences), float(self.sure)
        return _choose(
            mention_model(case), network_pass(case).scores, case.mentions, case.parsable, *settings
        )


@kernel
def _choose(
    columns: Floats,
    scores: Floats,
    mentions: Mentions,
    parsable: Bools,
    most: int,
    least_odds: float,
    sentences: int,
    sure: float,
) -> tuple[Ints, Floats]:
    logs = columns[:, 0]
    order = np.argsort(-logs, kind="mergesort")
    # The runner-up always stays, so that there is something to learn from and to explain.
    kept = min(max(int(np.sum(logs >= logs.max() + np.log(least_odds))), 2), most, len(logs))
    parsable[:] = False
    for candidate in order[: min(sentences, kept) if np.exp(logs.max()) < sure else 0]:
        own = np.flatnonzero(mentions.candidate == candidate)
        if len(own):
            parsable[mentions[own[np.argmax(scores[own])]].sentence] = True
    shortfalls = logs[order[kept - 1]] - logs[order[kept:]]
    order[:kept].sort()
    return order, shortfalls
