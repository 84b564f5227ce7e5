"""What trees, baselines and any other scorer have in common."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entityrank._runtime.progress import bar
from entityrank._runtime.workers import Workers, in_chunks
from entityrank.data.example import Candidate, Example
from entityrank.data.ranking import Ranking, right_rank
from entityrank.data.records import as_examples
from entityrank.errors import InputError

Scores = NDArray[np.float64]

CHUNK_QUESTIONS = 200


class Scorer:
    """Turns questions into rankings. A subclass gives `rank_batch`."""

    n_jobs: int | None = None
    _characters_asked = 0  # of the texts that `ask` has given it

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        """`rank`, for a list of `Example`s, in this process."""
        raise NotImplementedError

    def warm_up(self, example: Example) -> None:
        """Load whatever such a question needs, so that it is not counted as work."""
        self.rank_batch([example])

    def rank(self, X: Any) -> list[Ranking]:
        """Rank each question's candidates.

        Parameters
        ----------
        X : Examples, dicts or a data frame
            The questions.

        Returns
        -------
        list of Ranking
        """
        return list(stream_rankings(self, as_examples(X), jobs=self.n_jobs))

    def predict(self, X: Any) -> np.ndarray:
        """Answer each question.

        Parameters
        ----------
        X : Examples, dicts or a data frame

        Returns
        -------
        ndarray of shape (questions,)
            The best candidate's name, or None where there is no candidate or the model abstains.
        """
        return np.array([ranking.answer for ranking in self.rank(X)], object)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each candidate's probability.

        Parameters
        ----------
        X : Examples, dicts or a data frame

        Returns
        -------
        ndarray of shape (questions, most candidates)
            In the order of a question's `candidates`, or best first if it lists none. Short rows end in 0.
        """
        return self._by_candidate(X, "probabilities", 0.0)

    def decision_function(self, X: Any) -> np.ndarray:
        """Give each candidate's score.

        Parameters
        ----------
        X : Examples, dicts or a data frame

        Returns
        -------
        ndarray of shape (questions, most candidates)
            In the order of `predict_proba`. Short rows end in minus infinity.
        """
        return self._by_candidate(X, "scores", -np.inf)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Measure accuracy. A question whose answer is not a candidate counts as wrong.

        Parameters
        ----------
        X : Examples, dicts or a data frame
        y : list, optional
            An answer, or a list of them, for each question, if `X` does not carry them. None says that no
            candidate is right.
        sample_weight : array of shape (questions,), optional

        Returns
        -------
        float
        """
        examples, rankings = self._ranked(X, y)
        if not examples:
            raise InputError("there are no questions to score")
        right = list(map(is_answered_rightly, examples, rankings))
        return float(np.average(right, weights=as_weights(sample_weight, len(right))))

    def _ranked(self, X: Any, y: Any = None) -> tuple[list[Example], list[Ranking]]:
        examples = as_examples(X, y)
        return examples, self.rank(examples)

    def _by_candidate(self, X: Any, field: str, padding: float) -> np.ndarray:
        rows = []
        for example, ranking in zip(*self._ranked(X), strict=True):
            values = dict(zip(ranking.candidates, getattr(ranking, field), strict=True))
            # A candidate that is listed twice has its value at its first place only.
            rows.append([values.pop(each, padding) for each in example.candidates or ranking.candidates])
        width = max(map(len, rows), default=0)
        matrix = np.array([row + [padding] * (width - len(row)) for row in rows]).reshape(len(rows), width)
        return _padded(matrix, padding)


class PaddedRows(np.ndarray):
    """An array that joins others of any width, as `cross_val_predict` needs for folds whose longest lists differ."""

    padding = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return _padded, (np.asarray(self), self.padding)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if function is np.concatenate and not (inputs[1:] or options.get("axis")):
            parts = list(map(np.asarray, inputs[0]))
            if all(part.ndim == 2 for part in parts):
                width = max(part.shape[1] for part in parts)
                parts = [
                    np.pad(p, ((0, 0), (0, width - p.shape[1])), constant_values=self.padding) for p in parts
                ]
            return np.concatenate(parts, **options)
        return super().__array_function__(function, types, inputs, options)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _padded(matrix: np.ndarray, padding: float) -> PaddedRows:
    rows = matrix.view(PaddedRows)
    rows.padding = padding
    return rows


def as_weights(sample_weight: Any, questions: int) -> Scores | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (questions,):
        raise InputError(
            f"sample_weight has the shape {weights.shape}; give one number for each of the {questions} questions"
        )
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("sample_weight must hold finite numbers, 0 or more, of which some are above 0")
    return weights


def answers_of(example: Example) -> tuple[str, ...]:
    """An unanswerable question has none, so that no candidate is right."""
    if not example.answers and not example.unanswerable:
        raise InputError(
            f"question {example.id} has no answer, so it cannot be scored; name the answers' field with "
            "--columns answers=NAME (in Python, pass y), mark the question `unanswerable`, or use `predict` instead"
        )
    return example.answers


def is_answered_rightly(example: Example, ranking: Ranking) -> bool:
    """An unanswerable question is, if no answer is given."""
    return (
        not ranking.abstains and right_rank(example, ranking) == 1
        if answers_of(example)
        else not ranking.answer
    )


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
    order = np.argsort(-scores, kind="stable")
    scores = scores[order]
    odds = np.exp((scores - scores[:1]) / temperature)
    best_first = tuple(map(candidates.__getitem__, order.tolist()))
    return Ranking(id, best_first, tuple(scores.tolist()), tuple((odds / odds.sum()).tolist()))
