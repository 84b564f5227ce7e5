"""One ranking of quoted answers, from the readings of several passages.

At most one passage is taken to be the source. Its chance is its share of the retrieval scores times its odds of
holding the answer, against odds of 1 that none does. An answer adds up its chances over the passages.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from entityrank.data.answers import answer_key
from entityrank.data.example import Candidate, Span
from entityrank.data.ranking import Phrase, overlap_owners
from entityrank.qa.answers import ITEM_SEPARATOR, Answer
from entityrank.qa.layout import Joined
from entityrank.qa.lists import list_items
from entityrank.ranking.evidence import Overlap
from entityrank.ranking.reading import CONTENDERS, Reading, is_nearly
from entityrank.report.highlights import highlights

SHARPNESS = 5.0  # a passage's share goes with this power of its BM25 score
_LONGEST_WHOLE_CELL = 200  # in characters; a longer one is prose
_LEAST_PART = 0.05  # of an answer's probability, for a file to count as its source
_RIVALS, _AS_CLOSE = 8, 0.9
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
    items: tuple[Span, ...] = ()  # of a list, in the text of the first vote


def log_shares(scores: Sequence[float], sharpness: float = SHARPNESS) -> np.ndarray:
    powers = sharpness * np.log(scores)
    return powers - np.logaddexp.reduce(powers)


def merge(readings: Sequence[Reading], chances: Sequence[float], texts: Sequence[object]) -> list[Merged]:
    """The answers, best first. Each reading has its chance of being the source, and the text that it read."""
    votes = [
        Vote(number, _with_its_cell(candidate, overlap), score, chance * probability)
        for number, ((ranking, overlap, *_), chance) in enumerate(zip(readings, chances, strict=True))
        for candidate, score, probability in zip(
            ranking.candidates[:CONTENDERS], ranking.scores, ranking.probabilities, strict=False
        )
        if not _NAMES_NOTHING.fullmatch(candidate.name)
    ]
    merged = [
        Merged(name, min(sum(vote.probability for vote in alike), 1.0), alike)
        for name, alike in _grouped(sorted(votes, key=lambda vote: -vote.probability))
    ]
    merged.sort(key=lambda each: -each.probability)
    return _distinct(merged, [texts.index(text) for text in texts])


def with_whole_list(merged: list[Merged], readings: Sequence[Reading], stated: float) -> list[Merged]:
    """If the winner is an item of the list that was asked for, the list takes its place and those of the others."""
    at, winner, *_ = merged[0].votes[0]
    reading = readings[at]
    items = list_items(reading, winner, reading.overlap.evidence(winner.mentions or ()).mention)

    def is_item(each: Merged) -> bool:
        spans = (span for vote in each.votes if vote.reading == at for span in vote.candidate.mentions or ())
        return any(start < last and first < end for start, end in spans for first, last in items)

    if not items:
        return merged
    text = reading.overlap.example.passage
    items = list({answer_key(text[slice(*span)]): span for span in items}.values())
    name = ITEM_SEPARATOR.join(text[slice(*span)] for span in items)
    probability = min(
        merged[0].probability + sum(each.probability for each in filter(is_item, merged[1:])), stated
    )
    return [Merged(name, probability, merged[0].votes, tuple(items)), *filterfalse(is_item, merged[1:])]


def is_contested(merged: Sequence[Merged], texts: Sequence[Joined], readings: Sequence[Reading]) -> bool:
    """Whether another document has another value of the winner's type, with about as much of the question near it."""

    def weighed(each: Merged) -> tuple[str, tuple[str, str], float]:
        at, candidate, *_ = each.votes[0]
        evidence = readings[at].overlap.evidence(candidate.mentions or ())
        passage = texts[at].source(evidence.mention[0])[0].passage
        return candidate.kind, (passage.file, passage.record), evidence.closeness

    (kind, document, closeness), *rivals = map(weighed, merged[:_RIVALS])
    return closeness > 0 and any(
        other_kind == kind and other != document and near >= _AS_CLOSE * closeness
        for other_kind, other, near in rivals
    )


def source_chances(readings: Sequence[Reading], shares: np.ndarray) -> list[float]:
    """Each reading's chance of being the source. They sum to 1 only for a scorer that cannot abstain."""
    if readings[0].log_odds is not None:
        return softmax([*(shares + [each.log_odds for each in readings]), 0])[:-1].tolist()
    weights = np.exp(shares) * [bool(each.ranking.candidates) for each in readings]
    return (weights / (weights.sum() or 1)).tolist()


def quoted(merged: Merged, texts: Sequence[Joined], readings: Sequence[Reading]) -> Answer:
    """The answer, with its evidence and where that is."""
    at, candidate, score, _ = merged.votes[0]
    text, overlap = texts[at].text, readings[at].overlap
    evidence = overlap.evidence(candidate.mentions or ())
    layout, shift = texts[at].source(evidence.mention[0])
    if near := [span for span in merged.items if texts[at].source(span[0])[0] is layout]:
        evidence = overlap.evidence(((min(near)[0], max(near)[1]),))
    start, end = (offset - shift for offset in evidence.mention)
    first, last = evidence.context
    context = max(first, shift), min(last, shift + len(layout.text))
    marked = highlights(
        text, context, [near or [evidence.mention]], overlap.matches(context), evidence.sentence
    )
    passage, place = layout.passage, layout.place(start)
    sources = (
        texts[vote.reading].source(offset)[0].passage.file
        for vote in merged.votes
        if vote.probability >= _LEAST_PART * merged.probability
        for offset, _ in readings[vote.reading].overlap.closest(vote.candidate.mentions or ())
    )
    return Answer(
        candidate=merged.name,
        score=score,
        probability=merged.probability,
        evidence=" ".join(text[slice(*evidence.sentence)].split()),
        file=passage.file,
        record=passage.record or None,
        page=place.page or None,
        start=passage.start + layout.original(start),
        end=passage.start + layout.original(end, is_end=True),
        files=tuple(dict.fromkeys([passage.file, *sources])),
        _context=tuple(each._replace(text=each.text.replace("\n\n", "\n")) for each in marked),
        line=place.line or None,
        slide=place.slide or None,
        sheet=place.sheet or None,
        cell=place.cell or None,
        headings=place.headings,
        items=tuple(text[slice(*span)] for span in merged.items),
    )


def _with_its_cell(candidate: Candidate, overlap: Overlap) -> Candidate:
    """The models learnt from rows as text, so they take what a semicolon bounds for a whole cell. Give the cell."""
    text, blocks, mentions = overlap.example.passage, overlap.example.blocks, candidate.mentions or ()
    for start, end in mentions:
        if not (text.startswith(";", end) or text.endswith("; ", 0, start)):
            continue
        for cell in blocks[bisect_right(blocks, start, key=lambda block: block.end) :][:1]:
            before, after = text[cell.start : start], text[end : cell.end]
            is_bounded = cell.start <= start and before[-2:] in ("", "; ") and after[:1] in ("", ";")
            is_short_cell = cell.kind in ("cell", "field") and len(cell.text) <= _LONGEST_WHOLE_CELL
            if (
                (before or after)
                and is_bounded
                and is_short_cell
                and overlap.evidence(mentions).mention == (start, end)
            ):
                return Phrase(cell.text, mentions=((cell.start, cell.end),))
    return candidate


def _grouped(votes: Sequence[Vote]) -> list[tuple[str, list[Vote]]]:
    """By spelling. A short name also joins the one full name that has it as an alias in another passage."""
    owners: dict[str, set[str]] = {}
    for _, candidate, *_ in votes:
        for alias in map(answer_key, candidate.aliases):
            if len(alias) < len(answer_key(candidate.name)):
                owners.setdefault(alias, set()).add(answer_key(candidate.name))
    # An entity's name goes before a phrase's, which has its article.
    by_rank = sorted(votes, key=lambda vote: isinstance(vote.candidate, Phrase))
    names = {answer_key(vote.candidate.name): vote.candidate.name for vote in reversed(by_rank)}
    groups: dict[str, list[Vote]] = {}
    for vote in votes:
        key = answer_key(vote.candidate.name)
        groups.setdefault(min(owners[key]) if len(owners.get(key, ())) == 1 else key, []).append(vote)
    return [(names[key], alike) for key, alike in groups.items()]


def _distinct(merged: Sequence[Merged], texts: Sequence[int]) -> list[Merged]:
    """Without the phrases that overlap a better one. One that is only a little longer or shorter adds to it."""
    spans = [
        [
            ((texts[vote.reading], start), (texts[vote.reading], end))
            for vote in each.votes
            if isinstance(vote.candidate, Phrase)
            for start, end in vote.candidate.mentions or ()
        ]
        for each in merged
    ]
    kept: dict[int, Merged] = {}
    for each, owner in zip(merged, overlap_owners(spans), strict=True):
        better = kept.setdefault(owner, each)
        if each is not better and is_nearly(each.name, better.name):
            kept[owner] = better._replace(probability=min(better.probability + each.probability, 1.0))
    return sorted(kept.values(), key=lambda each: -each.probability)
