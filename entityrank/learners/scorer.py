"""What trees, baselines and any other scorer have in common."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entityrank.data.example import Candidate, Example
from entityrank.data.ranking import Ranking, is_open
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.pipeline.workers import Workers, in_chunks
from entityrank.progress import bar
from entityrank.text.arrays import Ints
from entityrank.text.kernels import kernel

Scores = NDArray[np.float64]

CHUNK_QUESTIONS = 200


class Scorer:
    """Turns questions into rankings. A subclass gives `rank_batch`."""

    n_jobs: int | None = None

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        raise NotImplementedError

    def warm_up(self) -> None:
        """Load whatever the first question would, so that it is not counted as work."""
        self.rank_batch([Example("@entity0 met @entity1 .", "@placeholder met @entity1", tokenized=True)])

    def rank(self, X: Any) -> list[Ranking]:
        """A ranking for each question. `X` holds `Example`s, dicts or a data frame's rows."""
        return list(stream_rankings(self, as_examples(X), jobs=self.n_jobs))

    def predict(self, X: Any) -> np.ndarray:
        """The best candidate's name for each question, or None where there is no candidate."""
        return np.array([ranking.answer for ranking in self.rank(X)], object)

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy. A question whose answer is not a candidate counts as wrong."""
        examples = as_examples(X, y)
        return accuracy_of(self.rank(examples), examples)


def accuracy_of(rankings: Sequence[Ranking], examples: Sequence[Example]) -> float:
    if not examples:
        raise InputError("there are no questions to score")
    ranks = [
        ranking.rank_of(answers_of(example), is_open(example))
        for ranking, example in zip(rankings, examples, strict=True)
    ]
    return ranks.count(1) / len(ranks)


def answers_of(example: Example) -> tuple[str, ...]:
    if not example.answers:
        raise InputError(
            f"question {example.id} has no answer, so it cannot be scored; use `predict` instead"
        )
    return example.answers


def stream_rankings(
    scorer: Scorer, examples: Iterable[Example], *, jobs: int | None = 1, scheduler: str | None = None
) -> Iterator[Ranking]:
    """Rankings in the questions' order, with only a few chunks in memory at a time."""
    with Workers(scorer, jobs, scheduler) as workers:
        yield from rank_with(workers, examples)


def rank_with(workers: Workers[Scorer], examples: Iterable[Example]) -> Iterator[Ranking]:
    with bar("Ranking") as advance:
        for rankings in workers.map(_rank_chunk, in_chunks(examples, CHUNK_QUESTIONS)):
            yield from rankings
            advance(len(rankings))


def _rank_chunk(scorer: Scorer, examples: list[Example]) -> list[Ranking]:
    return scorer.rank_batch(examples)


def ranking_of(id: str, candidates: Sequence[Candidate], scores: Scores, temperature: float = 1.0) -> Ranking:
    """Sort by score. Equal scores keep the order of `candidates`."""
    order, scores, chances = _sorted_softmax(scores, temperature)
    best_first = tuple(map(candidates.__getitem__, order.tolist()))
    return Ranking(id, best_first, tuple(scores.tolist()), tuple(chances.tolist()))


@kernel
def _sorted_softmax(scores: Scores, temperature: float) -> tuple[Ints, Scores, Scores]:
    order = np.argsort(-scores, kind="mergesort")
    scores = scores[order]
    odds = np.exp((scores - scores[:1].sum()) / temperature)
    return order, scores, odds / odds.sum()
