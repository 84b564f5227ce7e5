"""Documents, cut into passages about as long as a paragraph of an encyclopedia."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from entityrank.data.formats.pdf import PAGE_BREAK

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


def cut_passages(file: str, record: str, text: str) -> Iterator[Passage]:
    start, page = 0, int(PAGE_BREAK in text)
    while start < len(text):
        end = _end_of_passage(text, start)
        yield Passage(text[start:end], file, record, start, page)
        page += text.count(PAGE_BREAK, start, end)
        start = end


def _end_of_passage(text: str, start: int) -> int:
    if len(text) - start <= _LONGEST:
        return len(text)
    for cut in _CUTS:
        if ends := [found.end() for found in cut.finditer(text, start + _USUAL // 3, start + _LONGEST)]:
            return min(ends, key=lambda end: abs(end - start - _USUAL))
    return start + _LONGEST
