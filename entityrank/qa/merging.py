"""One ranking from the readings of several passages.

At most one passage is taken to be the source. Its chance is its share of the retrieval scores times its odds of
holding the answer, against odds of 1 that none does. An answer adds up its chances over the passages.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from entityrank.data.example import Candidate
from entityrank.data.ranking import Phrase, normalize_answer
from entityrank.qa.reading import Reading

SHARPNESS = 5.0  # a passage's share goes with this power of its BM25 score
_CANDIDATES_READ = 30  # from each passage
_NAMES_NOTHING = re.compile(r"(?i:(any|some)(one|body|thing|where)|he|she|they|we|you|this|that)|[Ii]t")


class Vote(NamedTuple):
    """One passage's part of an answer's probability."""

    reading: int
    candidate: Candidate
    score: float
    probability: float


class Merged(NamedTuple):
    name: str
    probability: float
    votes: list[Vote]  # the largest first


def log_shares(scores: Sequence[float], sharpness: float = SHARPNESS) -> np.ndarray:
    powers = sharpness * np.log(scores)
    return powers - np.logaddexp.reduce(powers)


def merge(readings: Sequence[Reading], shares: np.ndarray) -> tuple[list[Merged], float | None]:
    """The answers, best first, and the chance that no passage holds one, if the scorer can tell."""
    *chances, none = _passage_chances(readings, shares)
    votes = [
        Vote(number, candidate, score, chance * probability)
        for number, ((ranking, *_), chance) in enumerate(zip(readings, chances, strict=True))
        for candidate, score, probability in zip(
            ranking.candidates[:_CANDIDATES_READ], ranking.scores, ranking.probabilities, strict=False
        )
        if not _NAMES_NOTHING.fullmatch(candidate.name)
    ]
    merged = [
        Merged(name, min(sum(vote.probability for vote in alike), 1.0), alike)
        for name, alike in _grouped(sorted(votes, key=lambda vote: -vote.probability))
    ]
    merged.sort(key=lambda each: -each.probability)
    return list(_distinct(merged)), None if readings[0].log_odds is None else none


def _passage_chances(readings: Sequence[Reading], shares: np.ndarray) -> list[float]:
    if readings[0].log_odds is not None:
        return softmax([*(shares + [each.log_odds for each in readings]), 0]).tolist()
    weights = np.exp(shares) * [bool(each.ranking.candidates) for each in readings]
    return [*(weights / (weights.sum() or 1)).tolist(), 0.0]


def _grouped(votes: Sequence[Vote]) -> list[tuple[str, list[Vote]]]:
    """By wording. A short name also joins the one full name that has it as an alias in another passage."""
    owners: dict[str, set[str]] = {}
    for _, candidate, *_ in votes:
        for alias in map(_key, candidate.aliases):
            if len(alias) < len(_key(candidate.name)):
                owners.setdefault(alias, set()).add(_key(candidate.name))
    names: dict[str, str] = {}
    groups: dict[str, list[Vote]] = {}
    for vote in votes:
        key = _key(vote.candidate.name)
        names.setdefault(key, vote.candidate.name)
        groups.setdefault(min(owners[key]) if len(owners.get(key, ())) == 1 else key, []).append(vote)
    return [(names[key], alike) for key, alike in groups.items()]


def _key(name: str) -> str:
    """SQuAD's wording drops all punctuation, which would make 1.5 and 15, or $5 and 5%, one answer."""
    return (
        " ".join(word for word in name.lower().split() if normalize_answer(word))
        if any(map(str.isdigit, name))
        else normalize_answer(name) or name
    )


def _distinct(merged: Sequence[Merged]) -> Iterator[Merged]:
    """Without the phrases that overlap a better one."""
    taken: list[tuple[int, int, int]] = []
    for each in merged:
        reading, candidate, *_ = each.votes[0]
        spans = candidate.mentions or () if isinstance(candidate, Phrase) else ()
        if not any(
            at == reading and start < last and first < end
            for start, end in spans
            for at, first, last in taken
        ):
            taken += [(vote.reading, *span) for vote in each.votes for span in vote.candidate.mentions or ()]
            yield each
