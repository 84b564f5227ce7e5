"""What the readers of Word, OpenDocument and RTF share. Each writes HTML, whose reader makes the blocks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import accumulate, groupby
from typing import NamedTuple

from entityrank.documents.numerals import numeral
from entityrank.documents.raised import LOWERED, RAISED

PAGE_COUNT = "\ufffc"  # stands for a page's number, in a header or footer
_PAGE_PHRASE = re.compile(rf"(?i:\b(?:page|p\.) ?)?{PAGE_COUNT}(?: ?(?:of|/) ?(?:{PAGE_COUNT}|\d+))?")
_TAG = re.compile(r"<[^<>]*>")
_RISE_TAGS = {RAISED: "sup", LOWERED: "sub"}
_MOST_LEVELS = 10
_NARROWEST_COLUMN = 150
_LONGEST_TABBED = 60
_NUMBERED = re.compile(r"\s*(?:\W|\(?\w{1,4}[.)]|[\d.]+\.\d+)\s*\t")
# These fonts draw a sign in place of the letter that is stored.
_SIGN_FONTS = {
    "wingdings": str.maketrans("þýx¨opqrüû§Øl¡¤", "☑☒☒☐☐☐☐☐✓✗▪•●○◉"),
    "wingdings 2": str.maketrans("RSTQ£*PO", "☑☒☒☒☐☐✓✗"),
    "symbol": str.maketrans("abgdelmpqstDSW£³´¸¹»·¥®Ö-", "αβγδελμπθστΔΣΩ≤≥×÷≠≈•∞→√−"),
}
_PRIVATE_CODES = {0xF000 + code: code for code in range(0x20, 0x100)}


class Look(NamedTuple):
    """What its styles make of some text. Withdrawn text is hidden, struck out or deleted."""

    is_withdrawn: bool = False
    is_bold: bool = False
    rise: int = 0
    font: str = ""


class Paragraph(NamedTuple):
    html: str
    tag: str = "p"
    depth: int = 0  # in a list, from 1


@dataclass(slots=True)
class TableCell:
    html: str
    width: int = 1
    height: int = 1
    continues: bool = False  # the cell above
    is_header: bool = False


class ListCounter:
    """The numbers that the levels of one list have reached."""

    def __init__(self) -> None:
        self.numbers: dict[int, int] = {}

    def advance(self, level: int, start: int, restarted: Iterable[int] | None = None) -> None:
        """By default an item restarts every level below its own."""
        self.numbers[level] = self.numbers.get(level, start - 1) + 1
        for lower in range(level + 1, _MOST_LEVELS + 1) if restarted is None else restarted:
            self.numbers.pop(lower, None)

    def shown(self, level: int, start: int, like: str) -> str:
        return numeral(self.numbers.setdefault(level, start), like)


def as_drawn(text: str, font: str) -> str:
    signs = _SIGN_FONTS.get(font.lower())
    return text.translate(_PRIVATE_CODES).translate(signs) if signs else text


def run_html(text: str, look: Look) -> str:
    if look.is_withdrawn or not text:
        return ""
    html = escape(as_drawn(text, look.font), quote=False).replace("\n", "<br>")
    if tag := _RISE_TAGS.get(look.rise):
        html = f"<{tag}>{html}</{tag}>"
    return f"<b>{html}</b>" if look.is_bold else html


def body_html(paragraphs: Iterable[Paragraph]) -> str:
    pieces, depth = list[str](), 0
    for each in _tabbed_tables(paragraphs):
        if each.html:
            wanted = min(each.depth, _MOST_LEVELS)
            pieces += [
                "</ul>" * (depth - wanted),
                "<ul><li>" * (wanted - depth - 1),
                "<ul>" * (wanted > depth),
            ]
            pieces.append(f"<li>{each.html}" if wanted else f"<{each.tag}>{each.html}</{each.tag}>")
            depth = wanted
    return "".join(pieces) + "</ul>" * depth


def table_html(rows: Sequence[Sequence[TableCell]], widths: Sequence[float] = ()) -> Paragraph:
    """Word and RTF give a cell that spans rows once in each of them. `widths` are in twentieths of a point."""
    _close_slivers(rows, widths)
    above, kept = dict[int, TableCell](), list[list[TableCell]]()
    for row in rows:
        column, here = 0, dict[int, TableCell]()
        kept.append([])
        for cell in (each for each in row if each.width):
            here[column] = above[column] if cell.continues and column in above else cell
            if here[column] is cell:
                kept[-1].append(cell)
            else:
                here[column].height += 1
            column += cell.width
        above = here
    lines = (
        "".join(
            f"<{'th' if cell.is_header else 'td'} colspan={cell.width} rowspan={cell.height}>{cell.html}"
            for cell in row
        )
        for row in kept
    )
    return Paragraph("".join(f"<tr>{line}" for line in lines), "table")


def _close_slivers(rows: Sequence[Sequence[TableCell]], widths: Sequence[float]) -> None:
    """Where edges almost meet, there is a thin column, by which a cell would reach under the next header."""
    spans = [
        (cell, range(end - cell.width, end))
        for row in rows
        for cell, end in zip(row, accumulate(each.width for each in row), strict=True)
    ]
    slivers = {column for column, width in enumerate(widths) if 0 < width < _NARROWEST_COLUMN}
    ranks = list(accumulate((column not in slivers for column in range(len(widths))), initial=0))
    if all(span.stop < len(ranks) and cell.height == 1 for cell, span in spans):
        closed = [(cell, ranks[span.stop] - ranks[span.start]) for cell, span in spans]
        if all(width or not cell.html for cell, width in closed):
            for cell, width in closed:
                cell.width = width


def margin_html(margins: Iterable[Iterable[Paragraph]]) -> str:
    """Headers or footers, each line once, without the numbers of their pages."""
    lines = dict.fromkeys(each for margin in margins for each in margin)
    return body_html(part for line in lines for part in _margin_parts(line))


def _margin_parts(line: Paragraph) -> list[Paragraph]:
    """A line's left, middle and right have nothing to do with each other, nor does any head the document."""
    html = _PAGE_PHRASE.sub("", re.sub("</?b>", "", line.html))
    parts = [html] if line.tag == "table" else re.split(r"(?<![:\t])\t+", html)
    tag = "table" if line.tag == "table" else "div"
    return [
        Paragraph(part, tag) for part in parts if re.search(r"\w", _TAG.sub("", part)) or "<object" in part
    ]


def _tabbed_tables(paragraphs: Iterable[Paragraph]) -> Iterable[Paragraph]:
    """Lines that tabs part into the same columns are a table, in which a value keeps to its own label."""

    def columns(paragraph: Paragraph) -> list[str]:
        if paragraph.tag != "p" or paragraph.depth or "\t" not in paragraph.html or "<br>" in paragraph.html:
            return []
        parts = re.split(r"\t+", re.sub(r"<b>(\s*)</b>", r"\1", paragraph.html).strip())
        texts = [_TAG.sub("", part).strip() for part in parts]
        return parts if len(parts) > 1 and all(0 < len(text) <= _LONGEST_TABBED for text in texts) else []

    for count, run in groupby(paragraphs, lambda each: len(columns(each))):
        lines = list(run)
        is_table = len(lines) > 1 and not all(_NUMBERED.match(_TAG.sub("", each.html)) for each in lines)
        if count and (is_table or sum(":" in part for part in columns(lines[0])) > 1):
            yield table_html([[TableCell(part) for part in columns(line)] for line in lines])
        else:
            yield from lines
