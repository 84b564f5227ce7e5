"""Stages: what scores a case's candidates, and may prune them, before the templates and the learner see them."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from entityrank.candidates.case import Case
from entityrank.errors import InputError
from entityrank.features.statistics.component import Component
from entityrank.text.arrays import Floats, Ints


class Selection(NamedTuple):
    """A case between stages. `order` has the candidates that are kept, in their own order, and then the rest.

    `margins` says how far each of the rest fell, in log-odds, behind the weakest one kept.
    """

    case: Case
    order: Ints
    margins: Floats

    @classmethod
    def of(cls, case: Case) -> "Selection":
        return cls(case, np.arange(case.size), np.zeros(0, np.float32))

    @property
    def kept(self) -> Ints:
        return self.order[: len(self.order) - len(self.margins)]


@dataclass(frozen=True)
class Stage:
    """A subclass's fields are its settings, which a feature set's file gives and a model's file stores.

    Its scores lie on the case, where templates read them with `Case.scores_of`.
    """

    name: ClassVar[str]
    needs: ClassVar[tuple[type[Component], ...]] = ()

    def run(self, selections: list[Selection]) -> list[Selection]:
        """From what the stage before left of a batch, what this one leaves. It may give other cases."""
        raise NotImplementedError


@dataclass(frozen=True)
class Shortlist(Stage):
    """Keep up to `candidates` candidates, each at least `least_odds` times as likely as the favourite.

    A subclass that chooses what to parse allows the best sentence of each of the first `sentences` of them, unless
    the favourite's probability reaches `sure`.
    """

    candidates: int = 8
    least_odds: float = 0.01
    sentences: int = 3
    sure: float = 0.9

    def __post_init__(self) -> None:
        if not (
            self.candidates >= 2 and self.sentences >= 0 and 0 < self.least_odds < 1 and 0 <= self.sure <= 1
        ):
            raise InputError(
                "a shortlist needs candidates >= 2, sentences >= 0, and least_odds and sure from 0 to 1"
            )

    def log_probabilities(self, case: Case) -> Floats:
        raise NotImplementedError

    def allow_parses(self, case: Case, contenders: Ints) -> None:
        """Narrow `case.parsable` to what could tell these candidates apart."""

    def run(self, selections: list[Selection]) -> list[Selection]:
        return [self._select(each) if each.case.size else each for each in selections]

    def _select(self, earlier: Selection) -> Selection:
        case, contenders = earlier.case, earlier.kept
        logs = self.log_probabilities(case)[contenders]
        order, kept = _choose(logs, int(self.candidates), float(self.least_odds))
        order, logs = contenders[order], logs[order]
        is_sure = np.exp(float(logs[0])) >= self.sure
        self.allow_parses(case, order[: 0 if is_sure else min(int(self.sentences), kept)])
        order[:kept].sort()
        margins = logs[kept - 1] - logs[kept:]
        if len(earlier.margins):
            order = np.concatenate([order, earlier.order[len(order) :]])
            margins = np.concatenate([margins, earlier.margins + logs[kept - 1] - logs[-1]])
        return Selection(case, order, margins)


def _choose(logs: Floats, most: int, least_odds: float) -> tuple[Ints, int]:
    # The runner-up always stays, so that there is something to learn from and to explain.
    kept = min(
        max(int(np.count_nonzero(logs >= np.float64(logs.max()) + math.log(least_odds))), 2), most, len(logs)
    )
    return np.argsort(-logs, kind="stable"), kept
