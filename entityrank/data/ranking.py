"""What every scorer returns, and the rule for a right answer."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

from entityrank.data.example import HAN, Candidate, Example

_CANDIDATES_SHOWN = 10
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# CMRC 2018 ignores these too. SQuAD does not ignore the last few, so they go only from Chinese.
_NO_CHINESE_PUNCTUATION = str.maketrans("", "", "，。：？！；《》、「」（）－～『』“”’…·")
_CHINESE = re.compile(f"[{HAN}\u3001-\u300f\uff01-\uff5e]")
_ARTICLES = re.compile(r"\b(a|an|the)\b")
# An opening article, quotes, and the commas and full stops that are not a number's decimal mark.
_IDLE = re.compile(r"""^(?:an?|the)\s+(?=\S)|["'`‘’“”;!?]|[.,](?!\d)|(?<=\d),(?=\d{3}\b)""")


class Phrase(Candidate):
    """A stretch of the passage. Unlike entities, phrases nest and overlap, and have no aliases."""

    __slots__ = ()

    def __reduce__(self) -> tuple[object, ...]:
        """A question has hundreds, and a frozen dataclass's own way is slow."""
        return Phrase, (self.name, self.aliases, self.mentions, self.kind)


@dataclass(frozen=True, slots=True)
class Ranking:
    """A question's candidates, best first, with a score and a probability for each.

    Parameters
    ----------
    id : str
        The question's.
    candidates : tuple of Candidate
    scores, probabilities : tuple of float
        One for each candidate.
    """

    id: str
    candidates: tuple[Candidate, ...]
    scores: tuple[float, ...]
    probabilities: tuple[float, ...]

    @property
    def answer(self) -> str | None:
        """The best candidate's name, or None if the question has no candidates."""
        return self.candidates[0].name if self.candidates else None

    def rank_of(self, answers: Sequence[str], by_wording: bool = False) -> int | None:
        """Find the first right candidate.

        Parameters
        ----------
        answers : sequence of str
        by_wording : bool
            Compare normalised answers, as SQuAD does, in place of names and aliases.

        Returns
        -------
        int or None
            Its place, counted from 1, or None if no candidate is right.
        """
        right = mark_right(self.candidates, answers, by_wording)
        return right.index(True) + 1 if any(right) else None

    def distinct(self) -> "Ranking":
        """This ranking without the phrases that overlap a better one that is kept. The rest are unchanged."""
        if not are_phrases(self.candidates):
            return self
        owners = overlap_owners([candidate.mentions or () for candidate in self.candidates])
        kept = sorted(set(owners))
        return Ranking(
            self.id,
            tuple(self.candidates[place] for place in kept),
            tuple(self.scores[place] for place in kept),
            tuple(self.probabilities[place] for place in kept),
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
        return {"id": self.id, "answer": self.answer, "ranking": ranking}

    def _repr_html_(self) -> str:
        entries = self.entries()
        rows = "".join(
            f"<tr><td>{escape(candidate.name)}</td><td>{score:.2f}</td>"
            f'<td>{probability:.1%} <meter value="{probability:.3f}"></meter></td></tr>'
            for candidate, score, probability in entries[:_CANDIDATES_SHOWN]
        )
        if rest := entries[_CANDIDATES_SHOWN:]:
            rows += f'<tr><td colspan="3">{len(rest):,} more</td></tr>'
        return f"<table><tr><th>Candidate</th><th>Score</th><th>Probability</th></tr>{rows}</table>"


def are_phrases(candidates: Sequence[Candidate]) -> bool:
    return bool(candidates) and isinstance(candidates[0], Phrase)


def is_open(example: Example) -> bool:
    """Whether any words of the passage may be the answer, as in SQuAD: there is no blank and no list."""
    return example.candidates is None and not example.has_blank


@lru_cache(maxsize=65536)
def normalize_answer(answer: str) -> str:
    """An answer as SQuAD, MRQA and ReCoRD compare it: without case, ASCII punctuation or English articles.

    >>> normalize_answer("The U.S.  Navy")
    'us navy'
    >>> normalize_answer("《红楼梦》。")
    '红楼梦'
    """
    if _CHINESE.search(answer):
        answer = answer.translate(_NO_CHINESE_PUNCTUATION)
    return " ".join(_ARTICLES.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split())


def answer_key(answer: str) -> str:
    """Equal for two spellings of one answer. Unlike `normalize_answer`, it keeps signs, decimals and symbols.

    >>> [answer_key(each) for each in ("The U.S. Navy", "$2.5", "-1,200%", "C++", "Vitamin A")]
    ['us navy', '$2.5', '-1200%', 'c++', 'vitamin a']
    """
    return " ".join(_IDLE.sub("", answer.lower()).split()) or answer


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


def mark_right(
    candidates: Sequence[Candidate], answers: Sequence[str], by_wording: bool = False
) -> list[bool]:
    """Which candidates are an answer: by name, or failing that by any alias in any letter case.

    Names go first because `King` and `king` can both be candidates, with only one of them right.
    With `by_wording`, and always for phrases, normalised answers are compared. Without it, a phrase that is
    spelt as an answer goes first likewise, so that training tells `-5%` from `5%`.
    """
    if by_wording or are_phrases(candidates):
        normalized = set(map(normalize_answer, answers))
        right = [normalize_answer(candidate.name) in normalized for candidate in candidates]
        keys = set(map(answer_key, answers))
        spelt = [
            is_right and answer_key(c.name) in keys for c, is_right in zip(candidates, right, strict=True)
        ]
        return spelt if any(spelt) and not by_wording else right
    by_name = [candidate.name in answers for candidate in candidates]
    if any(by_name) or not answers:
        return by_name
    wanted = {_fold(answer) for answer in answers}
    return [any(_fold(name) in wanted for name in (c.name, *c.aliases)) for c in candidates]


def _fold(name: str) -> str:
    return " ".join(name.casefold().split())
