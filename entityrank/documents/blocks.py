"""The blocks of a document, and the text that they are written out as."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

PAGE_BREAK = "\f"
LEAST_HEADING = 7  # the level of a heading that only looks like one, below HTML's six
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
    above: dict[int, str] = {}
    caption: tuple[str, ...] = ()
    slide = 0
    for block in blocks:
        if block.slide != slide:
            above, caption, slide = {}, (), block.slide
        if block.kind == "heading":
            above = {level: text for level, text in above.items() if level < block.level}
        headings = (*above.values(), *(caption if block.kind == "cell" else ()), *block.headings)
        yield block._replace(headings=tuple(dict.fromkeys(headings))) if headings else block
        if block.kind == "heading":
            above[block.level], caption = " ".join(block.text.split()), ()
        elif block.kind != "cell" and not block.position:
            is_caption = block.kind == "paragraph" and len(block.text) <= _LONGEST_CAPTION
            caption = (
                (" ".join(block.text.split()),) if is_caption and not block.headings else caption * is_caption
            )
