"""What an audit learns of each question."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from entityrank.analysis.duplicates import Leak, Repetition, find_leaks, find_repetitions
from entityrank.analysis.evidence import Overlap, kind_of
from entityrank.candidates.annotating import Passage, Question, annotate
from entityrank.data.example import Example
from entityrank.data.ranking import Ranking, mark_right
from entityrank.learners.baselines import Baseline
from entityrank.learners.scorer import Scorer, stream_rankings
from entityrank.progress import track

_COPIED_TOKENS = 5
_SURE, _RULED_OUT = 0.9, 0.02

CHECKS = {
    "not_a_candidate": "The answer is not a candidate",
    "not_in_passage": "The answer is a candidate that the passage never mentions",
    "in_question": "The question names its answer",
    "duplicate": "The question repeats an earlier one on the same passage",
    "conflict": "A copy of the question has another answer",
    "similar_passage": "The passage largely repeats earlier, different ones",
}
TRAINING_CHECKS = {
    "question_in_training": "The training set has the question",
    "passage_in_training": "The training set has the passage",
    "similar_in_training": "The training set has the passage, or much of its text",
}


class Finding(NamedTuple):
    """`checks` names those that the question fails. `doubt` is why its label may be wrong, or is empty.

    `chance` is that of a random candidate being right. `places` has the answer's place, counted from 1, and
    the number of places, in each order of the candidates that holds it. `right` has an entry for each scorer.
    """

    id: str
    kind: str
    chance: float
    places: dict[str, tuple[int, int]]
    checks: tuple[str, ...]
    doubt: str
    right: dict[str, bool]

    @property
    def hard(self) -> bool:
        return not (any(self.right.values()) or self.doubt or "not_a_candidate" in self.checks)


def examine(
    examples: Sequence[Example], scorers: Mapping[str, Scorer], training: Iterable[Example] | None, jobs: int
) -> Iterator[Finding]:
    leaks = (
        [Leak(False, False, False)] * len(examples) if training is None else find_leaks(examples, training)
    )
    verdicts = [_verdicts(name, scorer, examples, jobs) for name, scorer in scorers.items()]
    each_question = zip(
        examples, annotate(examples), find_repetitions(examples), leaks, *verdicts, strict=True
    )
    for example, (passage, question), repetition, leak, *judged in track(
        each_question, "Auditing", len(examples)
    ):
        yield _finding(example, passage, question, repetition, leak, dict(zip(scorers, judged, strict=True)))


class _Verdict(NamedTuple):
    right: bool
    doubt: str


def _verdicts(name: str, scorer: Scorer, examples: Sequence[Example], jobs: int) -> list[_Verdict]:
    calibrated = not isinstance(scorer, Baseline)

    def verdict(example: Example, ranking: Ranking) -> _Verdict:
        rank, chances = ranking.rank_of(example.answers), ranking.probabilities
        if calibrated and rank and chances[0] >= _SURE and chances[rank - 1] <= _RULED_OUT:
            return _Verdict(False, f"{name} gives {ranking.answer} {chances[0]:.0%}")
        return _Verdict(rank == 1, "")

    return [
        verdict(*pair) for pair in zip(examples, stream_rankings(scorer, examples, jobs=jobs), strict=True)
    ]


def _finding(
    example: Example,
    passage: Passage,
    question: Question,
    repetition: Repetition,
    leak: Leak,
    verdicts: Mapping[str, _Verdict],
) -> Finding:
    right = np.array(mark_right(passage.candidates, example.answers), np.bool_)
    answers = np.flatnonzero(right).tolist()
    counts = np.bincount(passage.mentions["candidate"], minlength=len(right))
    overlap = Overlap(passage, question)
    supports = [support for answer in answers for support in overlap.supports(answer)]
    failed = (
        not answers,
        bool(answers) and not supports,
        not set(answers).isdisjoint(question.tokens["candidate"].tolist()),
        *repetition,
        *leak,
    )
    doubts = [
        "a copy has another answer" if repetition.conflict else "",
        "" if any(each.is_exact for each in supports) else _copied_around_another(overlap, passage, right),
        *(verdict.doubt for verdict in verdicts.values()),
    ]
    orders = {
        "position": right[counts > 0],
        "frequency": right[np.argsort(-counts, kind="stable")][: np.count_nonzero(counts)],
        "listed": np.array(mark_right(example.candidates or (), example.answers)),
    }
    return Finding(
        id=example.id,
        kind=kind_of(supports),
        chance=len(answers) / max(len(right), 1),
        places={name: (int(each.argmax()) + 1, len(each)) for name, each in orders.items() if each.any()},
        checks=tuple(name for name, fails in zip(CHECKS | TRAINING_CHECKS, failed, strict=True) if fails),
        doubt="; ".join(filter(None, doubts)),
        right={name: verdict.right for name, verdict in verdicts.items()},
    )


def _copied_around_another(overlap: Overlap, passage: Passage, right: np.ndarray) -> str:
    runs = [(overlap.run(start, end), c) for c, start, end, _ in passage.mentions.tolist() if not right[c]]
    run, candidate = max(runs, key=lambda pair: pair[0], default=(0, 0))
    if run < _COPIED_TOKENS:
        return ""
    return f"{run} tokens around the blank stand around {passage.candidates[candidate].name}"
