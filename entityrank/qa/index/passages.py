"""Documents, cut into passages about as long as a paragraph of an encyclopedia."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from entityrank.documents.blocks import Block, Content

_USUAL, _LONGEST = 1200, 2400  # in characters
_SENTENCE_END, _BLANK_LINE = r"""[.?!]["'”’)]?""", r"\n\s*\n"
# From the best place to cut to the worst, each after a sign of it that is quicker to look for.
# The first ones follow a whole sentence, so never a heading.
_CUTS = tuple(
    (re.compile(sign), re.compile(cut))
    for sign, cut in (
        (_BLANK_LINE, rf"{_SENTENCE_END}[ \t]*{_BLANK_LINE}"),
        (_BLANK_LINE, rf"\S[ \t]*{_BLANK_LINE}"),
        ("", rf"{_SENTENCE_END}[ \t]*\n(?=\s*[^\sa-z])"),
        (rf"{_SENTENCE_END}\s", rf"[a-z]{{2}} ?{_SENTENCE_END}\s(?=\s*[^\sa-z])"),
        ("", r"[。！？][”」]?"),
        ("", r"\n"),
        ("", r"\s"),
    )
)


class DocumentPassage(NamedTuple):
    """`start` counts characters of the document, whose passages join up to its whole text.

    `record` names the document within a file of many. `page` is where the passage starts, or 0 without pages.
    `blocks` have their spans in the document. An index of version 1 has none.
    """

    text: str
    file: str = ""
    record: str = ""
    start: int = 0
    page: int = 0
    blocks: Sequence[Block] = ()


def passages_of(file: str, record: str, content: Content) -> Iterator[DocumentPassage]:
    text, cuts = content.text, [0]
    for stop in (*_section_starts(content.blocks), len(text)):
        while cuts[-1] < stop:
            cuts.append(_end_of_passage(text, cuts[-1], stop))
    blocks = _cut_blocks(content.blocks, cuts)
    block = next(blocks, None)
    for start, end in pairwise(cuts):
        held = []
        while block and block.start < end:
            held.append(block)
            block = next(blocks, None)
        yield DocumentPassage(text[start:end], file, record, start, held[0].page if held else 0, held)


def _cut_blocks(blocks: Iterable[Block], cuts: Sequence[int]) -> Iterator[Block]:
    for block in blocks:
        after = bisect_right(cuts, block.start)
        if after < len(cuts) and cuts[after] < block.end:
            yield from block.parts([block.start, *cuts[after : bisect_left(cuts, block.end)], block.end])
        else:
            yield block


def _section_starts(blocks: Iterable[Block]) -> Iterator[int]:
    """Where navigation or a sheet begins, and each heading or slide that follows enough text for a passage."""
    start = 0
    for before, block in pairwise(blocks):
        is_apart = block.sheet != before.sheet or (block.kind == "navigation") != (
            before.kind == "navigation"
        )
        is_new = block.slide != before.slide or (block.kind == "heading" and before.kind != "heading")
        if is_apart or (is_new and before.end - start >= _USUAL // 2):
            yield (start := before.end)


def _end_of_passage(text: str, start: int, stop: int) -> int:
    if stop - start <= _LONGEST:
        return stop
    window = start + _USUAL // 3, start + _LONGEST
    for sign, cut in _CUTS:
        if sign.search(text, *window) and (ends := [found.end() for found in cut.finditer(text, *window)]):
            return min(ends, key=lambda end: abs(end - start - _USUAL))
    return start + _LONGEST
