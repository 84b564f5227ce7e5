"""Score any scorer on questions with answers."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from entityrank.analysis.intervals import mean_interval
from entityrank.data.example import Example
from entityrank.data.hashing import text_hash
from entityrank.data.ranking import Ranking, is_open, normalize_answer
from entityrank.data.records import stream_examples
from entityrank.errors import InputError
from entityrank.learners.scorer import CHUNK_QUESTIONS, Scorer, answers_of
from entityrank.pipeline.workers import Workers, in_chunks
from entityrank.progress import bar

_CALIBRATION_BINS = 10


class Outcome(NamedTuple):
    """How one question went. `rank` is the right answer's place, or None if it was not a candidate."""

    id: str
    passage: str  # a hash
    rank: int | None
    f1: float
    confidence: float

    @classmethod
    def of(cls, example: Example, ranking: Ranking) -> "Outcome":
        answers = answers_of(example)
        by_wording = is_open(example)
        rank = ranking.rank_of(answers, by_wording)
        overlap = max(word_f1(ranking.answer or "", answer) for answer in answers)
        f1 = 1.0 if rank == 1 and not by_wording else overlap  # an alias may share no word with the name
        return cls(example.id, text_hash(example.passage), rank, f1, next(iter(ranking.probabilities), 0.0))


@dataclass(frozen=True)
class Evaluation:
    """Scores are fractions of 1. `seconds` is the time spent reading and ranking, without start-up."""

    questions: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    mrr: float
    f1: float
    calibration_error: float
    seconds: float
    outcomes: Sequence[Outcome] = field(repr=False)

    def to_record(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "outcomes"}


def evaluate(scorer: Scorer, examples: Any, *, jobs: int = 1) -> Evaluation:
    """Every question counts: one whose answer is not a candidate is wrong."""
    outcomes: list[Outcome] = []
    with Workers(scorer, jobs) as workers, bar("Evaluating") as advance:
        list(workers.map(_warm_up, range(workers.jobs)))
        start = time.perf_counter()
        for chunk in workers.map(_judge, in_chunks(stream_examples(examples), CHUNK_QUESTIONS)):
            outcomes += chunk
            advance(len(chunk))
        seconds = time.perf_counter() - start
    return _summed_up(outcomes, seconds)


def _summed_up(outcomes: Sequence[Outcome], seconds: float) -> Evaluation:
    if not outcomes:
        raise InputError("there are no questions to score")
    _, passages, ranks, f1, confidences = zip(*outcomes, strict=True)
    right = np.array([rank == 1 for rank in ranks])
    return Evaluation(
        questions=len(outcomes),
        accuracy=float(right.mean()),
        accuracy_interval=mean_interval(right, passages),
        mrr=float(np.mean([1 / rank if rank else 0 for rank in ranks])),
        f1=float(np.mean(f1)),
        calibration_error=calibration_error(np.array(confidences), right),
        seconds=seconds,
        outcomes=outcomes,
    )


def word_f1(predicted: str, gold: str) -> float:
    """The overlap of two answers' words, without case, punctuation or articles."""
    found, wanted = Counter(normalize_answer(predicted).split()), Counter(normalize_answer(gold).split())
    shared = (found & wanted).total()
    return 2 * shared / (found.total() + wanted.total()) if shared else 0.0


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidences * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))


def _warm_up(scorer: Scorer, _: int) -> None:
    scorer.warm_up()


def _judge(scorer: Scorer, examples: list[Example]) -> list[Outcome]:
    return list(map(Outcome.of, examples, scorer.rank_batch(examples)))
