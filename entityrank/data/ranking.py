"""What every scorer returns, and which of its candidates are right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import compress, count
from typing import Any

from entityrank.data.answers import answer_key, is_right, normalize_answer, wants_list
from entityrank.data.example import Candidate, Example

_CANDIDATES_SHOWN = 10


class Phrase(Candidate):
    """A stretch of the passage. Unlike entities, phrases nest and overlap, and have no aliases."""

    __slots__ = ()

    def __reduce__(self) -> tuple[object, ...]:
        """A question has hundreds, and a frozen dataclass's own way is slow."""
        return Phrase, (self.name, self.aliases, self.mentions, self.kind, self.data)


@dataclass(frozen=True, slots=True)
class Ranking:
    """A question's candidates, best first, with a score and a probability for each.

    Parameters
    ----------
    id : str
        The question's.
    candidates : tuple of Candidate
    scores, probabilities : tuple of float
        One for each candidate. The probabilities suppose that one of them is right.
    no_answer_probability : float, optional
        The chance that none is, if the model learnt from unanswerable questions.
    abstains : bool
        Whether the model answers "none of these".
    """

    id: str
    candidates: tuple[Candidate, ...]
    scores: tuple[float, ...]
    probabilities: tuple[float, ...]
    no_answer_probability: float | None = None
    abstains: bool = False

    @property
    def answer(self) -> str | None:
        """The best candidate's name, or None if the question has no candidates or the model abstains."""
        return self.candidates[0].name if self.candidates and not self.abstains else None

    def rank_of(self, answers: Sequence[str]) -> int | None:
        """Find the first right candidate.

        Parameters
        ----------
        answers : sequence of str

        Returns
        -------
        int or None
            Its place, counted from 1, or None if no candidate is right.
        """
        if are_phrases(self.candidates):
            return _first(is_right(each.name, answers) for each in self.candidates)
        return _first(mark_right(self.candidates, answers))

    def distinct(self) -> "Ranking":
        """This ranking without the phrases that overlap a better one that is kept. The rest are unchanged."""
        if not are_phrases(self.candidates):
            return self
        owners = overlap_owners([candidate.mentions or () for candidate in self.candidates])
        kept = sorted(set(owners))
        return replace(
            self,
            candidates=tuple(self.candidates[place] for place in kept),
            scores=tuple(self.scores[place] for place in kept),
            probabilities=tuple(self.probabilities[place] for place in kept),
        )

    def entries(self) -> list[tuple[Candidate, float, float]]:
        """What a person is shown: each distinct candidate, with its score and probability."""
        shown = self.distinct()
        return list(zip(shown.candidates, shown.scores, shown.probabilities, strict=True))

    def to_record(self) -> dict[str, Any]:
        ranking = [
            {"candidate": candidate.name, "score": score, "probability": probability}
            | ({"aliases": list(candidate.aliases)} if candidate.aliases else {})
            for candidate, score, probability in self.entries()
        ]
        none = (
            {}
            if self.no_answer_probability is None
            else {"no_answer_probability": self.no_answer_probability}
        )
        return {"id": self.id, "answer": self.answer, **none, "ranking": ranking}

    def _repr_html_(self) -> str:
        entries = self.entries()
        rows = "".join(
            f"<tr><td>{escape(candidate.name)}</td><td>{score:.2f}</td>"
            f'<td>{probability:.1%} <meter value="{probability:.3f}"></meter></td></tr>'
            for candidate, score, probability in entries[:_CANDIDATES_SHOWN]
        )
        if rest := entries[_CANDIDATES_SHOWN:]:
            rows += f'<tr><td colspan="3">{len(rest):,} more</td></tr>'
        if self.abstains:
            rows = f'<tr><td colspan="3">None of these ({self.no_answer_probability:.1%})</td></tr>{rows}'
        return f"<table><tr><th>Candidate</th><th>Score</th><th>Probability</th></tr>{rows}</table>"


def are_phrases(candidates: Sequence[Candidate]) -> bool:
    return bool(candidates) and isinstance(candidates[0], Phrase)


def is_open(example: Example) -> bool:
    """Whether any words of the passage may be the answer, as in SQuAD: there is no blank and no list."""
    return example.candidates is None and not example.has_blank


def overlap_owners(spans: Sequence[Sequence[tuple[Any, Any]]]) -> list[int]:
    """For the spans of each answer, best first: the first kept answer that they overlap, or else their own.

    >>> overlap_owners([[(0, 5)], [(3, 8)], [(6, 9)]])
    [0, 0, 2]
    """
    owners: list[int] = []
    taken: list[tuple[int, Any, Any]] = []
    for place, own in enumerate(spans):
        overlapped = (at for at, first, last in taken for start, end in own if start < last and first < end)
        owners.append(next(overlapped, place))
        if owners[-1] == place:
            taken += [(place, *span) for span in own]
    return owners


def judged(example: Example, candidates: Sequence[Candidate]) -> Iterable[bool]:
    """Whether each candidate would be a right answer. One of a list to choose from must be the answer itself."""
    if is_open(example) or (example.candidates is None and are_phrases(candidates)):
        is_list = wants_list(example.extra)
        return (is_right(each.name, example.answers, is_list) for each in candidates)
    return mark_right(candidates, example.answers)


def right_rank(example: Example, ranking: Ranking) -> int | None:
    """The place of the first right candidate, counted from 1."""
    return _first(judged(example, ranking.candidates))


def _first(right: Iterable[bool]) -> int | None:
    return next(compress(count(1), right), None)


def mark_right(candidates: Sequence[Candidate], answers: Sequence[str]) -> list[bool]:
    """Which candidates are an answer itself, with no word to spare. These are the labels to learn from.

    Names go before aliases and other letter cases, because `King` and `king` can both be candidates, with only one
    of them right. Likewise a phrase that is spelt as an answer goes before those that differ in punctuation.
    """
    if are_phrases(candidates):
        normalized, keys = set(map(normalize_answer, answers)), set(map(answer_key, answers))
        alike = [normalize_answer(each.name) in normalized for each in candidates]
        spelt = [
            is_alike and answer_key(c.name) in keys for c, is_alike in zip(candidates, alike, strict=True)
        ]
        if any(spelt):
            return spelt
        return [is_alike and is_right(c.name, answers) for c, is_alike in zip(candidates, alike, strict=True)]
    by_name = [candidate.name in answers for candidate in candidates]
    if any(by_name) or not answers:
        return by_name
    wanted = {_fold(answer) for answer in answers}
    return [any(_fold(name) in wanted for name in (c.name, *c.aliases)) for c in candidates]


def _fold(name: str) -> str:
    return " ".join(name.casefold().split())
