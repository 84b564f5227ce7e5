"""Documents, cut into passages about as long as a paragraph of an encyclopedia."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from entityrank.documents.blocks import Block, Content

_USUAL, _LONGEST = 1200, 2400  # in characters
# From the best place to cut to the worst. The first ones follow a whole sentence, so never a heading.
_SENTENCE_END = r"""[.?!]["'”’)]?"""
_CUTS = tuple(
    re.compile(cut)
    for cut in (
        rf"{_SENTENCE_END}[ \t]*\n\s*\n",
        r"\S[ \t]*\n\s*\n",
        rf"{_SENTENCE_END}[ \t]*\n(?=\s*[^\sa-z])",
        rf"[a-z]{{2}} ?{_SENTENCE_END}\s(?=\s*[^\sa-z])",
        r"[。！？][”」]?",
        r"\n",
        r"\s",
    )
)


class Passage(NamedTuple):
    """`start` counts characters of the document, whose passages join up to its whole text.

    `record` names the document within a file of many. `page` is where the passage starts, or 0 without pages.
    """

    text: str
    file: str
    record: str
    start: int
    page: int


class Excerpt(Passage):
    """A passage that also has its `blocks`, with their spans in the document. It unpacks as a `Passage` does."""

    blocks: Sequence[Block] = ()

    @classmethod
    def of(cls, passage: Sequence[Any], blocks: Sequence[Block]) -> "Excerpt":
        excerpt = cls(*passage)
        excerpt.blocks = blocks
        return excerpt


def cut_passages(file: str, record: str, content: Content) -> Iterator[Excerpt]:
    text, blocks = content
    starts, ends = [block.start for block in blocks], [block.end for block in blocks]
    for start, stop in pairwise([0, *_section_starts(content), len(text)]):
        while start < stop:
            end = _end_of_passage(text, start, stop)
            held = blocks[bisect_right(ends, start) : bisect_left(starts, end)]
            held = [
                each if start <= each.start and each.end <= end else each.part(start, end) for each in held
            ]
            yield Excerpt.of((text[start:end], file, record, start, held[0].page if held else 0), held)
            start = end


def _section_starts(content: Content) -> Iterator[int]:
    """Where navigation or a sheet begins, and each heading or slide that follows enough text for a passage."""
    start = 0
    for before, block in pairwise(content.blocks):
        is_apart = block.sheet != before.sheet or (block.kind == "navigation") != (
            before.kind == "navigation"
        )
        is_new = block.slide != before.slide or (block.kind == "heading" and before.kind != "heading")
        if is_apart or (is_new and before.end - start >= _USUAL // 2):
            yield (start := before.end)


def _end_of_passage(text: str, start: int, stop: int) -> int:
    if stop - start <= _LONGEST:
        return stop
    for cut in _CUTS:
        if ends := [found.end() for found in cut.finditer(text, start + _USUAL // 3, start + _LONGEST)]:
            return min(ends, key=lambda end: abs(end - start - _USUAL))
    return start + _LONGEST
