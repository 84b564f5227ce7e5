"""From a merged candidate to an answer that quotes its evidence and says where that is."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from entityrank.data.example import Span
from entityrank.qa.answers import Answer, Piece
from entityrank.qa.merge import Merged
from entityrank.qa.retrieve import Joined
from entityrank.ranking.evidence import Evidence, Overlap
from entityrank.ranking.reading import Reading

_LEAST_PART = 0.05  # of an answer's probability, for a file to count as its source
_SPACE = re.compile(r"\s+")


def quoted(merged: Merged, texts: Sequence[Joined], readings: Sequence[Reading]) -> Answer:
    at, candidate, score, _ = merged.votes[0]
    text, overlap = texts[at].text, readings[at].overlap
    evidence = overlap.evidence(candidate.mentions or ())
    layout, shift = texts[at].source(evidence.mention[0])
    start, end = (offset - shift for offset in evidence.mention)
    first, last = evidence.context
    evidence = evidence._replace(context=(max(first, shift), min(last, shift + len(layout.text))))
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
        _context=tuple(_pieces(text, evidence, overlap)),
        line=place.line or None,
        slide=place.slide or None,
        sheet=place.sheet or None,
        cell=place.cell or None,
        headings=place.headings,
        _source=(overlap.example, candidate.name),
    )


def _pieces(text: str, evidence: Evidence, overlap: Overlap) -> Iterator[Piece]:
    matches = {span for span in overlap.matches(evidence.context) if not _meet(span, evidence.mention)}
    edges = {
        *evidence.context,
        *evidence.sentence,
        *evidence.mention,
        *(edge for span in matches for edge in span),
    }
    for span in pairwise(sorted(edges)):
        role = "answer" if _meet(span, evidence.mention) else "matched" if span in matches else ""
        words = _SPACE.sub(lambda space: "\n" if space[0].count("\n") > 1 else " ", text[slice(*span)])
        yield Piece(words, role, _meet(span, evidence.sentence))


def _meet(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
