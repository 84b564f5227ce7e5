"""The blocks of plain text. Each is a span of the text as it stands, so that offsets count its characters."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from statistics import median

from entityrank.documents.blocks import LEAST_HEADING, Block, Content, PackedBlocks, under_headings
from entityrank.documents.wrapping import (
    ITEM,
    LABEL,
    PAGE_NUMBER,
    SENTENCE_END,
    first_word,
    is_unfinished,
    runs_on,
    stops_mid_sentence,
)

_LINE = re.compile(
    r"^[^\S\n]*(?:>[> ]*)?(?!<PAGE>)([^\s>](?:.*\S)?)", re.MULTILINE
)  # without a reply's quote marks
_RULE = re.compile(r"([-=~_*^#])\1{2,}")
_PAGE_NUMBER = re.compile(PAGE_NUMBER)
_COLUMNS = re.compile(r"[^\s.:;)](?:\t| {4})\s*\S|^\|")
_STAMP = re.compile(r"\S{0,40}?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?[-/.]\w{1,3}[-/.]\d{4})|.{0,40}?\d\d:\d\d:\d\d")
_HASHES = re.compile(r"#{1,6}(?= )")
_USUAL_WIDTHS = range(50, 121)
_NARROWEST, _FULL = 16, 0.85  # a line is full if the next word would take it past this share of the width
_MOST_HEADING_WORDS = 10
_MOST_LINES, _OPENING_PARAGRAPHS = 1000, 200  # held at once, so that a long log takes little memory

Line = re.Match[str]


def plain_content(text: str) -> Content:
    """
    >>> [(block.kind, block.line) for block in plain_content("TASKS\\n\\n- Ada calls the\\n  bank\\n- Bo pays").blocks]
    [('heading', 1), ('item', 3), ('item', 5)]
    """
    return Content(text, PackedBlocks(under_headings(plain_blocks(text))))


def plain_blocks(text: str) -> Iterator[Block]:
    number, counted = 1, 0
    for run, following in pairwise(chain(_runs(text), [None])):
        assert run
        start, end = run[0].start(1), run[-1].end()
        number, counted = number + text.count("\n", counted, start), start
        if not _RULE.fullmatch(words := text[start:end]):
            level = _heading_level(run[0], following[0]) if following and len(run) == 1 else 0
            kind = "heading" if level else "item" if ITEM.match(words) else "paragraph"
            yield Block(words, kind, level=level, line=number, start=start, end=end)


def _heading_level(line: Line, following: Line) -> int:
    words, is_apart = line[1].split(), not _are_adjacent(line, following)
    if hashes := _HASHES.match(line[1]):
        return len(hashes[0])
    if len(words) > _MOST_HEADING_WORDS or LABEL.match(line[1][:-1]) or _COLUMNS.search(line[1]):
        return 0
    if not is_apart and _RULE.fullmatch(following[1]):
        return 1 if following[1][0] == "=" else 2
    stands_alone = is_apart and not line.string[max(line.start() - 2, 0) : line.start()].strip()
    is_title = all(word[0].isupper() for word in words if len(word) > 4 and word[0].isalpha())
    is_title &= line[1][0].isalnum() and line[1] != line[1].lower()
    is_title &= line[1][-1].isalpha() or (line[1].isupper() and line[1][-1] != ",")
    return LEAST_HEADING - line[1].isupper() if stands_alone and is_title else 0


def _runs(text: str) -> Iterator[list[Line]]:
    """Lines, together with those that continue them."""
    measured = ((lines, _wrapped_width(lines)) for lines in _paragraphs(text))
    opening = list(islice(measured, _OPENING_PARAGRAPHS))
    usual = median([width for _, width in opening if width] or [0])
    run, held = list[Line](), list[list[Line]]()
    for lines, width in chain(opening, measured):
        if run and len(lines) == 1 and _PAGE_NUMBER.fullmatch(lines[0][1]):
            held.append(lines)
            continue
        if 0 < len(run) < _MOST_LINES and _spans_a_gap(run[-1], lines[0]):
            run.append(lines[0])
        else:
            yield from filter(None, [run, *held])
            run = lines[:1]
        held = []
        for line, following in pairwise(lines):
            if not _continues(line, following, width or usual):
                yield run
                run = []
            run.append(following)
    yield from filter(None, [run, *held])


def _paragraphs(text: str) -> Iterator[list[Line]]:
    lines: list[Line] = []
    for line in _LINE.finditer(text):
        if lines and (len(lines) == _MOST_LINES or not _are_adjacent(lines[-1], line)):
            yield lines
            lines = []
        lines.append(line)
    yield from filter(None, [lines])


def _wrapped_width(lines: list[Line]) -> int:
    """The width of a paragraph that has a full line which stops in mid-sentence, or else 0."""
    width = max(len(line[0]) for line in lines)
    is_wrapped = any(
        stops_mid_sentence(line[1], following[1])
        and first_word(line[1]) != line[1]
        and _is_full(line, following, width)
        for line, following in pairwise(lines)
    )
    return width if is_wrapped and width >= _NARROWEST else 0


def _continues(line: Line, following: Line, width: float) -> bool:
    if any(_RULE.fullmatch(each[1]) or _HASHES.match(each[1]) for each in (line, following)):
        return False
    if _STAMP.match(following[1]) and _STAMP.match(line[1]):  # two entries of a log
        return False
    is_full = _is_full(line, following, width) if width else len(line[0]) in _USUAL_WIDTHS
    has_gaps = "\t" in line[1] or "    " in line[1] or line[1][0] == "|"  # quicker than the pattern
    if has_gaps and _COLUMNS.search(line[1]) and not following[1][0].islower():
        return False
    return runs_on(line[1], following[1], is_full)


def _spans_a_gap(line: Line, following: Line) -> bool:
    """Whether a sentence goes on after blank lines, as in double-spaced text or at a page's end."""
    goes_on = following[1][0].islower() and not SENTENCE_END.search(line[1][-4:]) and not line[1].islower()
    return (
        len(line[0]) in _USUAL_WIDTHS and (goes_on or is_unfinished(line[1])) and not ITEM.match(following[1])
    )


def _is_full(line: Line, following: Line, width: float) -> bool:
    return len(line[0]) + 1 + len(first_word(following[1])) > _FULL * width


def _are_adjacent(line: Line, following: Line) -> bool:
    return line.string.count("\n", line.end(), following.start()) == 1
