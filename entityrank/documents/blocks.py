"""The blocks of a document, and the text that they are written out as."""

import io
import pickle
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

PAGE_BREAK = "\f"
NOTICE = "notice"  # the kind of a block that is no text, but tells the user what was left out
LEAST_HEADING = 7  # the level of a heading that only looks like one, below HTML's six
IN_TABLE = LEAST_HEADING + 1  # the level of a row that is a paragraph, such as a note
_LONGEST_CAPTION = 200
_LINE_START = re.compile(r"[\n\f]\s*(?=\S)")
_PACK_SIZE = 4096


class Box(NamedTuple):
    """Where a line stands in a PDF, in points from the top left of its page."""

    page: int
    left: int
    top: int
    right: int
    bottom: int


class Block(NamedTuple):
    """A paragraph, heading, item, cell, field, code or navigation, as `kind` says.

    A cell has its `row`'s label, its `column`'s headers, its `position` among the row's filled cells, and its
    `row_number` and `column_number` in its table, from 1. A field, such as a mail's subject, has its label as `row`.
    The place is that of the first character; line and page breaks in `text` count on from it.
    `start` and `end` are its span in the text that holds it.
    """

    text: str
    kind: str = "paragraph"
    headings: tuple[str, ...] = ()
    row: str = ""
    column: str = ""
    position: int = 0
    level: int = 0  # of a heading; the outermost has the least
    page: int = 0
    slide: int = 0
    line: int = 0
    sheet: str = ""
    cell: str = ""
    start: int = 0
    end: int = 0
    row_number: int = 0
    column_number: int = 0
    breaks: tuple[int, ...] = ()  # where in `text` each later line starts, if the lines were run together
    boxes: tuple[Box, ...] = ()  # in a PDF, one for each line

    @property
    def label(self) -> str:
        """What is written before a cell or a field, with a colon."""
        return self.row if self.kind == "field" else self.column

    @property
    def line_starts(self) -> tuple[int, ...]:
        """The offsets in `text` of the lines that a reader of the document sees."""
        if self.breaks or self.boxes:
            return 0, *self.breaks
        return 0, *(found.end() for found in _LINE_START.finditer(self.text))

    def parts(self, cuts: Iterable[int]) -> Iterator["Block"]:
        """The block's part between each two rising offsets of the text that holds it, each with its own place."""
        page, line, counted = self.page, self.line, 0
        for first, stop in pairwise(min(max(cut - self.start, 0), len(self.text)) for cut in cuts):
            page += page and self.text.count(PAGE_BREAK, counted, first)
            line += line and self.text.count("\n", counted, first)
            counted, above, below = first, bisect_right(self.breaks, first), bisect_left(self.breaks, stop)
            yield self._replace(
                text=self.text[first:stop],
                page=page,
                line=line,
                start=self.start + first,
                end=self.start + stop,
                breaks=tuple(each - first for each in self.breaks[above:below]),
                boxes=self.boxes[above : max(above, below) + 1],
            )


_START = Block._fields.index("start")  # `_replace` is slow for the cells of a large sheet


class PackedBlocks(Sequence[Block]):
    """A text's blocks, compressed: as objects, the cells of a large sheet take twenty times the room of its text."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._packs, self._last = list[bytes](), list[Block]()
        for block in blocks:
            self._last.append(block)
            if len(self._last) == _PACK_SIZE:
                self._packs.append(zlib.compress(pickle.dumps(list(zip(*self._last, strict=True))), 1))
                self._last = []

    def __len__(self) -> int:
        return _PACK_SIZE * len(self._packs) + len(self._last)

    def __iter__(self) -> Iterator[Block]:
        for number in range(len(self._packs) + 1):
            yield from self._unpacked(number)

    def __getitem__(self, number: Any) -> Any:
        if isinstance(number, slice):
            return list(self)[number]
        pack, place = divmod(range(len(self))[number], _PACK_SIZE)
        return self._unpacked(pack)[place]

    def _unpacked(self, number: int) -> list[Block]:
        if number == len(self._packs):
            return self._last
        return list(map(Block._make, zip(*pickle.loads(zlib.decompress(self._packs[number])), strict=True)))


class Content(NamedTuple):
    """A document's text, and its blocks with their spans in it. Go through those in order, and do not list them."""

    text: str
    blocks: Sequence[Block]


def written_out(blocks: Iterable[Block]) -> Content:
    """Each block as a paragraph, and each row of a table as one. Navigation comes last.

    >>> cells = [Block("Ada", "cell", column="Name"), Block("36", "cell", row="Ada", column="Age", position=1)]
    >>> written_out([Block("Staff", "heading"), *cells]).text
    'Staff\\n\\nName: Ada; Age: 36'
    """
    text = io.StringIO()

    def placed() -> Iterator[Block]:
        before, end = None, 0
        for block in _navigation_last(under_headings(blocks)):
            label = block.label
            if before is None or not block.position:
                lead = "\n\n" if before else ""
            elif block.position == 1 and not label and not before.column:
                lead = " " if before.text.endswith(":") else ": "
            else:
                lead = "; "
            end += text.write(f"{lead}{label}: {block.text}" if label else lead + block.text)
            yield (before := Block._make((*block[:_START], end - len(block.text), end, *block[_START + 2 :])))

    packed = PackedBlocks(placed())
    return Content(text.getvalue(), packed)


def _navigation_last(blocks: Iterable[Block]) -> Iterator[Block]:
    navigation = []
    for block in blocks:
        if block.kind == "navigation":
            navigation.append(block)
        else:
            yield block
    yield from navigation


def under_headings(blocks: Iterable[Block]) -> Iterator[Block]:
    """Put the headings above each block before its own. A line that leads into a table counts as one."""
    above, caption, before = list[tuple[int, str]](), list[str](), Block("")
    for block in blocks:
        if block.slide != before.slide:
            above, caption = [], []
        # Lines that only look like headings, one straight after another, are one title.
        is_subtitle = before.kind == "heading" and min(before.level, block.level) >= LEAST_HEADING - 1
        if block.kind == "heading" and not (is_subtitle and len(above) < LEAST_HEADING):
            above = [each for each in above if each[0] < block.level]
        is_in_table = block.kind == "cell" or block.row_number > 0
        if above or (caption and is_in_table) or len(block.headings) > 1:
            headings = (*(text for _, text in above), *(caption if is_in_table else ()), *block.headings)
            yield block._replace(headings=tuple(dict.fromkeys(headings)))
        else:
            yield block
        if block.kind == "heading":
            above, caption = [*above, (block.level, " ".join(block.text.split())[:_LONGEST_CAPTION])], []
        elif not is_in_table and block.level != IN_TABLE:
            is_caption = block.kind == "paragraph" and len(block.text) <= _LONGEST_CAPTION
            caption = [" ".join(block.text.split())] * is_caption
        before = block
