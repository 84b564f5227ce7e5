"""What an audit learns of each question."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from entityrank._runtime.progress import track
from entityrank.analysis.clues import UNANSWERABLE, Clues, Support, kind_of, supports_by_words
from entityrank.analysis.duplicates import Leak, Repetition, find_leaks, find_repetitions
from entityrank.analysis.evaluation import Outcome, quiet_evaluation
from entityrank.candidates.annotation import Passage, Question, annotate
from entityrank.data.example import Example
from entityrank.data.ranking import Ranking, is_open, judged, mark_right
from entityrank.ranking.baselines import Baseline
from entityrank.ranking.scorer import Scorer, stream_rankings

_COPIED_TOKENS = 5
_SAMPLED = 200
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
    scored = [_marks(name, scorer, examples, jobs) for name, scorer in scorers.items()]
    each_question = zip(_annotated(examples), find_repetitions(examples), leaks, *scored, strict=True)
    for annotated, repetition, leak, *marks in track(each_question, "Auditing", len(examples)):
        by_name = dict(zip(scorers, marks, strict=True))
        example, passage, question, has_options = annotated
        yield _finding(example, passage, question, has_options, repetition, leak, by_name)


def kinds_of(examples: Sequence[Example]) -> list[str]:
    """Each question's kind alone."""
    return [_supports_and_kind(*annotated)[1] for annotated in _annotated(examples)]


def _annotated(examples: Sequence[Example]) -> Iterator[tuple[Example, Passage, Question, bool]]:
    """With whether the candidates are options. In an exam they are, even where the passage quotes them all."""
    sample = examples[:: len(examples) // _SAMPLED + 1]
    pairs = zip(sample, annotate(sample), strict=True)
    is_exam = 2 * sum(_has_options(example, passage) for example, (passage, _) in pairs) > len(sample)
    for example, (passage, question) in zip(examples, annotate(examples), strict=True):
        yield (
            example,
            passage,
            question,
            bool(is_exam and example.candidates) or _has_options(example, passage),
        )


class _Mark(NamedTuple):
    right: bool
    doubt: str


def _marks(name: str, scorer: Scorer, examples: Sequence[Example], jobs: int) -> list[_Mark]:
    if any(example.unanswerable for example in examples):  # only an evaluation lets a model abstain
        return [_Mark(each.rank == 1, "") for each in quiet_evaluation(scorer, examples, jobs).outcomes]
    calibrated = not isinstance(scorer, Baseline)

    def mark(example: Example, ranking: Ranking) -> _Mark:
        rank, chances = Outcome.of(example, ranking).rank, ranking.probabilities
        if (
            calibrated
            and ranking.answer
            and rank
            and rank > 1
            and chances[0] >= _SURE
            and chances[rank - 1] <= _RULED_OUT
        ):
            return _Mark(False, f"{name} gives {ranking.answer} {chances[0]:.0%}")
        return _Mark(rank == 1, "")

    return [mark(*pair) for pair in zip(examples, stream_rankings(scorer, examples, jobs=jobs), strict=True)]


def _finding(
    example: Example,
    passage: Passage,
    question: Question,
    has_options: bool,
    repetition: Repetition,
    leak: Leak,
    scored: Mapping[str, _Mark],
) -> Finding:
    right = np.array(list(judged(example, passage.candidates)), np.bool_)
    answers = np.flatnonzero(right).tolist()
    counts = np.bincount(passage.mentions["candidate"], minlength=len(right))
    clues = Clues(passage, question)
    supports, kind = _supports_and_kind(example, passage, question, has_options)
    failed = (
        not answers and not example.unanswerable,
        bool(answers) and not supports and not has_options,
        not set(answers).isdisjoint(question.tokens["candidate"].tolist()),
        *repetition,
        *leak,
    )
    doubts = [
        "a copy has another answer" if repetition.conflict else "",
        "" if any(each.is_exact for each in supports) else _copied_around_another(clues, passage, right),
        *(mark.doubt for mark in scored.values()),
    ]
    listed = np.array(mark_right(example.candidates or (), example.answers))
    orders = {"listed": listed}
    if has_options:
        lengths = [-len(option.name) for option in example.candidates or ()]
        orders["length"] = listed[np.argsort(lengths, kind="stable")]
    else:
        orders["position"] = right[counts > 0]
        orders["frequency"] = right[np.argsort(-counts, kind="stable")][: np.count_nonzero(counts)]
    return Finding(
        id=example.id,
        kind=kind,
        chance=len(answers) / max(len(right), 1),
        places={name: (int(each.argmax()) + 1, len(each)) for name, each in orders.items() if each.any()},
        checks=tuple(name for name, fails in zip(CHECKS | TRAINING_CHECKS, failed, strict=True) if fails),
        doubt="; ".join(filter(None, doubts)),
        right={name: mark.right for name, mark in scored.items()},
    )


def _supports_and_kind(
    example: Example, passage: Passage, question: Question, has_options: bool
) -> tuple[list[Support], str]:
    answers, clues = list(compress(count(), judged(example, passage.candidates))), Clues(passage, question)
    supports = [support for answer in answers for support in clues.supports(answer)]
    if has_options or (is_open(example) and not supports):
        supports += [
            each for answer in example.answers for each in supports_by_words(passage, question, answer)
        ]
    is_missing = not (answers if has_options else supports)
    return supports, UNANSWERABLE if example.unanswerable else kind_of(supports, is_missing)


def _has_options(example: Example, passage: Passage) -> bool:
    """Whether the candidates are free wordings, as in multiple choice, and not names from the passage."""
    mentioned = set(passage.mentions["candidate"].tolist())
    unquoted = [each.name for number, each in enumerate(passage.candidates) if number not in mentioned]
    if example.has_blank:
        return 2 * len(unquoted) >= len(passage.candidates) and any(" " in name for name in unquoted)
    return bool(example.candidates and unquoted)


def _copied_around_another(clues: Clues, passage: Passage, right: np.ndarray) -> str:
    runs = [(clues.run(start, end), c) for c, start, end, _ in passage.mentions.tolist() if not right[c]]
    run, candidate = max(runs, key=lambda pair: pair[0], default=(0, 0))
    if run < _COPIED_TOKENS:
        return ""
    return f"{run} tokens around the blank stand around {passage.candidates[candidate].name}"
