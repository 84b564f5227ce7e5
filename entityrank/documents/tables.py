"""From a grid to cells that know their row's label and their column's headers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from entityrank.documents.blocks import Block
from entityrank.documents.wrapping import BULLET, ITEM
from entityrank.errors import InputError

_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹])"
_AMOUNT = re.compile(
    rf"[-−–+(<>~ ]*{_CURRENCY}?[-−( ]*\.?\d[\d,.' ]*(?:%|[kKmMx]|bn)?[ )%*]*(?:\(.{{1,15}}\))?"
)
_YEAR = re.compile(r"(?:19|20)\d\d\W*(?:\(\w\))?")
_OPENER, _CLOSER = re.compile(rf"\(?{_CURRENCY}\(?|\("), re.compile(r"\)?\s?%\)?|\)")
_FILLER = re.compile(r"[-=_.\s]{3,}|\s*")
_MOST_HEADER_ROWS, _LONGEST_HEADER = 6, 120
_MOST_TITLES = 3
_NOWHERE = Block("")
MOST_CELLS = 2_000_000


@dataclass(eq=False, slots=True)
class Cell:
    """`is_header` is what the markup says. Line breaks part paragraphs. `at` holds the place."""

    text: str
    is_header: bool = False
    is_bold: bool = False
    at: Block = _NOWHERE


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
    return len(text) < 50 and bool(_AMOUNT.fullmatch(text)) and not _YEAR.fullmatch(text)


def table_blocks(grid: Iterable[Row]) -> Iterator[Block]:
    """A grid may hold several tables, one below the other, with their titles and section rows."""
    rows = [each for row in grid for each in _unstacked(_tidied(row))]
    first = min((min(row) for row in rows if len(_cells(row)) > 1), default=0)
    headers, titles, caption = list[Row](), list[str](), list[str]()
    previous = "gap"  # or title, header or data
    for number, row in enumerate(rows):
        cells = _cells(row)
        if not cells:
            previous = "gap" if previous == "data" else previous
        elif _is_header(rows, number, first, headers, previous):
            if previous != "header":
                headers, caption, titles = [], titles if previous == "title" else caption, []
            headers.append(row)
            previous = "header"
            if not cells[-1].is_header and not _heads_amounts(rows, number, first):
                yield from _row_blocks(row, [], (*caption,))  # a guess, so its words stay answers
        elif len(cells) == 1 and (min(row) <= first or not headers):
            yield cells[0].at._replace(text=cells[0].text, headings=(*caption,))
            is_title = len(cells[0].text) <= _LONGEST_HEADER
            titles = [*(titles if previous == "title" else []), *[_flat(cells[0])] * is_title][-_MOST_TITLES:]
            previous = "title"
        else:
            yield from _row_blocks(row, headers, (*caption, *titles))
            previous = "data"
            if cells[0].text.lower().startswith("total"):
                titles = []
    if previous == "header":  # nothing stood below them
        for row in headers:
            yield from _row_blocks(row, [], (*caption,))


def _row_blocks(row: Row, headers: Sequence[Row], headings: tuple[str, ...]) -> Iterator[Block]:
    columns: dict[Cell, list[int]] = {}
    for column, cell in row.items():
        columns.setdefault(cell, []).append(column)
    cells = list(columns)
    if len(cells) == 2 and not headers and ITEM.fullmatch(cells[0].text):
        marker = "" if re.fullmatch(BULLET, cells[0].text) else f"{cells[0].text} "
        yield cells[1].at._replace(text=marker + cells[1].text, kind="item")
        return
    label = _flat(cells[0]).rstrip(":")
    for position, cell in enumerate(cells):
        above = (next(filter(None, map(header.get, columns[cell])), None) for header in headers)
        name = " ".join(dict.fromkeys(_flat(each).rstrip(":") for each in above if each and each is not cell))
        yield cell.at._replace(
            text=_flat(cell),
            kind="cell",
            headings=headings,
            row=label if position else "",
            column=name[: 2 * _LONGEST_HEADER],
            position=position,
        )


def _is_header(rows: Sequence[Row], number: int, first: int, headers: Sequence[Row], previous: str) -> bool:
    row, cells = rows[number], _cells(rows[number])
    if (len(cells) == 1 and min(row) <= first) or (
        previous == "header" and len(headers) == _MOST_HEADER_ROWS
    ):
        return False
    if all(cell.is_header for cell in cells) and not (previous == "data" and _amounts(row, first)):
        return True
    if _amounts(row, first) or cells[0].text.endswith(":") or (cells[0].is_header and first in row):
        return False
    if any(len(cell.text) > _LONGEST_HEADER for cell in cells):
        return False
    years = sum(bool(_YEAR.search(cell.text)) for cell in cells)
    if previous == "header":  # a further row of headers divides the first, or one of the two has no label
        above = headers[-1]
        is_divided = first not in row or first not in above or len(_cells(above)) < len(above)
        return is_divided and _heads_amounts(rows, number, first)
    if previous == "data":
        return (first not in row or years == len(cells) - 1 > 1) and _heads_amounts(rows, number, first)
    below = [_cells(each) for each in rows[number + 1 : number + 4] if len(_cells(each)) > 1]
    if _heads_amounts(rows, number, first) and (len(cells) > 2 or first not in row):
        return True
    if not below or (headers and previous == "title"):
        return False
    stands_out = all(cell.is_bold for cell in cells) and not all(cell.is_bold for cell in below[0])
    heads_a_list = len(below) > 1 and all(is_amount(each[-1].text) for each in below)
    is_first_of_wide = (
        not headers
        and len(cells) >= max(3, len(below[0]))
        and not re.search(r"\d|:", "".join(c.text for c in cells))
    )
    return stands_out or heads_a_list or is_first_of_wide


def _heads_amounts(rows: Sequence[Row], number: int, first: int) -> bool:
    below = (_amounts(row, first) for row in rows[number + 1 : number + 2 * _MOST_HEADER_ROWS])
    columns = next(filter(None, below), set())
    return any(column + shift in columns for column in rows[number] if column > first for shift in (0, 1))


def _amounts(row: Row, first: int) -> set[int]:
    return {column for column, cell in row.items() if column > first and is_amount(cell.text)}


def _tidied(row: Row) -> Row:
    """Without empty cells and rules, and with the `$` and `)` that financial statements set apart put back."""
    row = {column: row[column] for column in sorted(row) if not _FILLER.fullmatch(row[column].text)}
    cells, joined = _cells(row), dict[Cell, Cell]()
    for before, cell in zip(cells, islice(cells, 1, None), strict=False):
        opens = _OPENER.fullmatch(before.text) and (is_amount(cell.text) or cell.text in "—–-")
        if opens or (_CLOSER.fullmatch(cell.text) and re.search(r"[\d—)]$", before.text)):
            whole = joined.get(before) or replace(cell if opens else before, text=before.text)
            whole.text += cell.text
            joined[before] = joined[cell] = whole
    return {column: joined.get(cell, cell) for column, cell in row.items()}


def _unstacked(row: Row) -> list[Row]:
    """A row whose cells each hold a whole column, a line for each value, as those rows."""
    lines = {cell: cell.text.split("\n") for cell in _cells(row)}
    labels, *values = list(lines.values()) or [[]]
    if (
        not values
        or len(labels) < 2
        or not all(0 <= len(each) - len(labels) <= 1 and is_amount(each[-1]) for each in values)
    ):
        return [row]
    parts = {cell: [replace(cell, text=line) for line in reversed(each)] for cell, each in lines.items()}
    return [
        {column: parts[cell][depth] for column, cell in row.items() if depth < len(parts[cell])}
        for depth in reversed(range(len(labels)))
    ]


def _cells(row: Row) -> list[Cell]:
    return list(dict.fromkeys(row.values()))


def _flat(cell: Cell) -> str:
    text = " ".join(cell.text.split())
    return (text.rstrip(". ") or text) if text.endswith(("....", ". . .")) else text
