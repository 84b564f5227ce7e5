"""What every scorer returns, and the rule for a right answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from entityrank.data.example import Candidate

_CANDIDATES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Ranking:
    """A question's candidates, best first, with a score and a probability for each."""

    id: str
    candidates: tuple[Candidate, ...]
    scores: tuple[float, ...]
    probabilities: tuple[float, ...]

    @property
    def answer(self) -> str | None:
        """The best candidate's name, or None if the question has no candidates."""
        return self.candidates[0].name if self.candidates else None

    def rank_of(self, answers: Sequence[str]) -> int | None:
        """The place of the first right candidate, counted from 1, or None if no candidate is right."""
        right = mark_right(self.candidates, answers)
        return right.index(True) + 1 if any(right) else None

    def to_record(self) -> dict[str, Any]:
        entries = zip(self.candidates, self.scores, self.probabilities, strict=True)
        ranking = [
            {"candidate": candidate.name, "score": score, "probability": probability}
            for candidate, score, probability in entries
        ]
        return {"id": self.id, "answer": self.answer, "ranking": ranking}

    def _repr_html_(self) -> str:
        entries = list(zip(self.candidates, self.scores, self.probabilities, strict=True))
        rows = "".join(
            f"<tr><td>{escape(candidate.name)}</td><td>{score:.2f}</td>"
            f'<td>{probability:.1%} <meter value="{probability:.3f}"></meter></td></tr>'
            for candidate, score, probability in entries[:_CANDIDATES_SHOWN]
        )
        if rest := entries[_CANDIDATES_SHOWN:]:
            rows += f'<tr><td colspan="3">{len(rest):,} more</td></tr>'
        return f"<table><tr><th>Candidate</th><th>Score</th><th>Probability</th></tr>{rows}</table>"


def mark_right(candidates: Sequence[Candidate], answers: Sequence[str]) -> list[bool]:
    """Which candidates are an answer: by name, or failing that by any alias in any letter case.

    Names go first because `King` and `king` can both be candidates, with only one of them right.
    """
    by_name = [candidate.name in answers for candidate in candidates]
    if any(by_name) or not answers:
        return by_name
    wanted = {_fold(answer) for answer in answers}
    return [any(_fold(name) in wanted for name in (c.name, *c.aliases)) for c in candidates]


def _fold(name: str) -> str:
    return " ".join(name.casefold().split())
