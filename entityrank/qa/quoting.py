"""From a merged candidate to an answer that quotes its evidence and says where that is."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from entityrank.data.example import Span
from entityrank.qa.answers import Answer, Piece
from entityrank.qa.clues import Clues, Evidence
from entityrank.qa.layout import Layout
from entityrank.qa.merging import Merged
from entityrank.qa.reading import Reading

_LEAST_PART = 0.05  # of an answer's probability, for a file to count as its source
_SPACE = re.compile(r"\s+")


def quoted(merged: Merged, layouts: Sequence[Layout], readings: Sequence[Reading]) -> Answer:
    at, candidate, score, _ = merged.votes[0]
    layout, clues = layouts[at], readings[at].clues
    evidence = clues.evidence(candidate.mentions or ())
    passage, place = layout.passage, layout.place(evidence.mention[0])
    sources = (vote for vote in merged.votes if vote.probability >= _LEAST_PART * merged.probability)
    return Answer(
        candidate=merged.name,
        score=score,
        probability=merged.probability,
        evidence=" ".join(layout.text[slice(*evidence.sentence)].split()),
        file=passage.file,
        record=passage.record or None,
        page=place.page or None,
        start=passage.start + layout.original(evidence.mention[0]),
        end=passage.start + layout.original(evidence.mention[1], is_end=True),
        files=tuple(dict.fromkeys([passage.file, *(layouts[vote.reading].passage.file for vote in sources)])),
        _context=tuple(_pieces(layout.text, evidence, clues)),
        line=place.line or None,
        slide=place.slide or None,
        sheet=place.sheet or None,
        cell=place.cell or None,
        headings=place.headings,
    )


def _pieces(text: str, evidence: Evidence, clues: Clues) -> Iterator[Piece]:
    matches = {span for span in clues.matches(evidence.context) if not _overlap(span, evidence.mention)}
    edges = {
        *evidence.context,
        *evidence.sentence,
        *evidence.mention,
        *(edge for span in matches for edge in span),
    }
    for span in pairwise(sorted(edges)):
        role = "answer" if _overlap(span, evidence.mention) else "matched" if span in matches else ""
        words = _SPACE.sub(lambda space: "\n" if space[0].count("\n") > 1 else " ", text[slice(*span)])
        yield Piece(words, role, _overlap(span, evidence.sentence))


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
