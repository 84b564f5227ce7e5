"""The blocks of a document, and the text that they are written out as."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

PAGE_BREAK = "\f"
NOTICE = "notice"  # the kind of a block that is no text, but tells the user what was left out
LEAST_HEADING = 7  # the level of a heading that only looks like one, below HTML's six
IN_TABLE = LEAST_HEADING + 1  # the level of a row that is a paragraph, such as a note
_LONGEST_CAPTION = 200


class Block(NamedTuple):
    """A paragraph, heading, item, cell, field, code or navigation, as `kind` says.

    A cell has its `row`'s label, its `column`'s headers and its `position` among the row's filled cells.
    A field, such as a mail's subject, has its label as `row`. The place is that of the first character;
    line and page breaks in `text` count on from it. `start` and `end` are its span in the text that holds it.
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

    def part(self, start: int, end: int) -> "Block":
        """The block cut to a span of the text that holds it, with the place where that span starts."""
        start, end = max(start, self.start), min(end, self.end)
        before = self.text[: start - self.start]
        return self._replace(
            text=self.text[start - self.start : end - self.start],
            page=self.page and self.page + before.count(PAGE_BREAK),
            line=self.line and self.line + before.count("\n"),
            start=start,
            end=end,
        )


class Content(NamedTuple):
    """A document's text, and its blocks with their spans in it."""

    text: str
    blocks: list[Block]


def written_out(blocks: Iterable[Block]) -> Content:
    """Each block as a paragraph, and each row of a table as one. Navigation comes last.

    >>> cells = [Block("Ada", "cell", column="Name"), Block("36", "cell", row="Ada", column="Age", position=1)]
    >>> written_out([Block("Staff", "heading"), *cells]).text
    'Staff\\n\\nName: Ada; Age: 36'
    """
    pieces, placed, end = [], list[Block](), 0
    for block in sorted(under_headings(blocks), key=lambda block: block.kind == "navigation"):
        label = block.row if block.kind == "field" else block.column
        if not block.position:
            lead = "\n\n" if placed else ""
        elif block.position == 1 and not label and not placed[-1].column:
            lead = " " if placed[-1].text.endswith(":") else ": "
        else:
            lead = "; "
        lead += f"{label}: " if label else ""
        start, end = end + len(lead), end + len(lead) + len(block.text)
        pieces += [lead, block.text]
        placed.append(block._replace(start=start, end=end))
    return Content("".join(pieces), placed)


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
        headings = (*(text for _, text in above), *(caption if block.kind == "cell" else ()), *block.headings)
        yield block._replace(headings=tuple(dict.fromkeys(headings))) if headings else block
        if block.kind == "heading":
            above, caption = [*above, (block.level, " ".join(block.text.split())[:_LONGEST_CAPTION])], []
        elif block.kind != "cell" and block.level != IN_TABLE:
            is_caption = block.kind == "paragraph" and len(block.text) <= _LONGEST_CAPTION
            caption = [" ".join(block.text.split())] * is_caption
        before = block
