"""The cells of a table in their rows and columns, tidied of what only lays them out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

from entityrank.documents.blocks import Block
from entityrank.errors import InputError

_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹])"
_AMOUNT = re.compile(
    rf"[-−–+(<>~* ]*{_CURRENCY}?[-−( ]*\.?\d[\d,.' ]*(?:%|[kKmMx]|bn)?[ )%*]*(?:\(.{{1,15}}\))?"
)
YEAR = re.compile(r"(?:19|20)\d\d\W*(?:\(\w\))?")
_OPENER, _CLOSER = re.compile(rf"\(?{_CURRENCY}\(?|\("), re.compile(r"\)?\s?%\)?|\)")
_SIGNS = "$€£¥₹()%"
_FILLER = re.compile(r"[-=_.\s]{3,}|[.\s]*")
_NOWHERE = Block("")
MOST_CELLS = 10_000_000


@dataclass(eq=False, slots=True)
class Cell:
    """`is_header` is what the markup says. `at` holds the place, but for the `address` in a sheet, such as B7."""

    text: str
    is_header: bool = False
    is_bold: bool = False
    at: Block = _NOWHERE
    address: str = ""

    @staticmethod
    def stacked(cells: Sequence["Cell"]) -> "Cell":
        """One cell, with a line for each."""
        boxes = tuple(box for cell in cells for box in cell.at.boxes)
        return replace(
            cells[0], text="\n".join(cell.text for cell in cells), at=cells[0].at._replace(boxes=boxes)
        )


Row = dict[int, Cell]  # by column; a cell that spans stands in each of its rows and columns


class Grid:
    def __init__(self) -> None:
        self.rows, self._size = defaultdict[int, Row](dict), 0

    def put(self, cell: Cell, top: int, left: int, height: int = 1, width: int = 1) -> None:
        self._size += height * width
        if self._size > MOST_CELLS:
            raise InputError(f"a table is over the limit of {MOST_CELLS:,} cells; split it up")
        for number in range(top, top + height):
            self.rows[number].update(dict.fromkeys(range(left, left + width), cell))

    def __iter__(self) -> Iterator[Row]:
        """The rows in order, with an empty one for each gap."""
        for number in sorted(self.rows):
            yield from [self.rows[number]] if number - 1 in self.rows else [{}, self.rows[number]]


def is_amount(text: str) -> bool:
    return len(text) < 50 and bool(_AMOUNT.fullmatch(text)) and not YEAR.fullmatch(text)


def tidied(row: Row) -> Row:
    """Without empty cells and rules, and with the `$` and `)` that financial statements set apart put back."""
    row = {column: row[column] for column in sorted(row) if not _FILLER.fullmatch(row[column].text)}
    cells, joined = cells_of(row), dict[Cell, Cell]()
    if not any(cell.text[-1] in _SIGNS and len(cell.text) < 7 for cell in cells):  # for speed
        return row
    for before, cell in pairwise(cells):
        opens = _OPENER.fullmatch(before.text) and (is_amount(cell.text) or cell.text in "—–-")
        if opens or (_CLOSER.fullmatch(cell.text) and re.search(r"[\d—)]$", before.text)):
            whole = joined.get(before) or replace(cell if opens else before, text=before.text)
            whole.text += cell.text
            joined[before] = joined[cell] = whole
    return {column: joined.get(cell, cell) for column, cell in row.items()}


def unstacked(row: Row) -> list[Row]:
    """A row whose cells each hold a whole column, a line for each value, as those rows."""
    if not row or "\n" not in row[min(row)].text:
        return [row]
    lines = {cell: cell.text.split("\n") for cell in cells_of(row)}
    labels, *values = lines.values()
    if not values or not all(0 <= len(each) - len(labels) <= 1 and is_amount(each[-1]) for each in values):
        return [row]
    parts = {cell: [replace(cell, text=line) for line in reversed(each)] for cell, each in lines.items()}
    return [
        {column: parts[cell][depth] for column, cell in row.items() if depth < len(parts[cell])}
        for depth in reversed(range(len(labels)))
    ]


def cells_of(row: Row) -> list[Cell]:
    return list(dict.fromkeys(row.values()))


def cell_block(cell: Cell, **fields: Any) -> Block:
    """The cell's text on one line, at the cell's place."""
    text, breaks = one_line_and_breaks(cell)
    return cell.at._replace(text=text, breaks=breaks, cell=cell.address or cell.at.cell, **fields)


def one_line_and_breaks(cell: Cell) -> tuple[str, tuple[int, ...]]:
    text = on_one_line(cell)
    if "\n" not in cell.text:
        return text, ()
    lines = filter(None, (" ".join(line.split()) for line in cell.text.split("\n")))
    return text, tuple(end for end in accumulate(len(line) + 1 for line in lines) if end < len(text))


def on_one_line(cell: Cell) -> str:
    text = " ".join(cell.text.split())
    return (text.rstrip(". ") or text) if text.endswith(("....", ". . .")) else text
