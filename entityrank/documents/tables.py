"""From a grid to cells that know their row's label and their column's headers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from statistics import median_low

from entityrank.documents.blocks import IN_TABLE, Block
from entityrank.documents.grid import (
    YEAR,
    Cell,
    Row,
    cell_block,
    cells_of,
    is_amount,
    on_one_line,
    one_line_and_breaks,
    tidied,
    unstacked,
)
from entityrank.documents.labels import MOST_FORM_LINES, Spot, field_block, form_of, is_label
from entityrank.documents.wrapping import BULLET, ITEM

_CAPTION = re.compile(r"\([A-Z][^\d]{5,}\)")
COLUMN_NAME = re.compile(
    r"\b(id|name|title|role|date|year|type|status|description|item|value|term|definition|country|city)s?\b",
    re.IGNORECASE,
)
_MOST_HEADER_ROWS, _LONGEST_HEADER = 8, 120
_MOST_TITLES = 3
_ROWS_HELD, _ROWS_BEHIND = 1000, 9


def table_blocks(grid: Iterable[Row], headings: tuple[str, ...] = ()) -> Iterator[Block]:
    """A grid may hold several tables and forms, one below the other, with their titles and section rows."""
    table = _Table(grid)
    headers, titles, caption = _Headers([]), list[str](), list[str]()
    previous, are_used, count = "gap", False, 0  # the row before was a gap, title, header or data
    for number in table.numbers():
        cells = cells_of(row := table.rows[number])
        if not cells:
            previous = "gap" if previous == "data" else previous
        elif previous in ("gap", "title") and (form := table.take_form(number, bool(headers.rows))):
            yield from (
                each._replace(headings=(*headings, *caption, *titles, *each.headings)) for each in form
            )
            previous, titles = "gap", []
        elif table.is_header(number, [] if are_used else headers.rows, previous, is_first=not headers.rows):
            if are_used or not headers.rows:
                headers, caption, titles = _Headers([]), titles if previous == "title" else caption, []
            headers, previous, are_used, count = _Headers([*headers.rows, row]), "header", False, 0
            is_named = all(COLUMN_NAME.search(cell.text) for cell in cells)
            if not (is_named or cells[-1].is_header or cells[-1].is_bold or table.amounts_below(number)):
                yield from _row_blocks(
                    row, _Headers([]), (*headings, *caption), 1
                )  # only a guess, so its cells stay answers
                count = 1
        elif len(cells) == 1 and (table.has_label(row) or not headers.rows):
            yield cell_block(cells[0], headings=(*headings, *caption), level=IN_TABLE)._replace(
                text=cells[0].text, breaks=()
            )
            is_title = len(cells[0].text) <= _LONGEST_HEADER
            titles = [*(titles if previous == "title" else []), *[on_one_line(cells[0])] * is_title][
                -_MOST_TITLES:
            ]
            previous = "title"
        else:
            if not are_used:
                headers = _Headers([table.spread(each, headers.rows[-1]) for each in headers.rows])
            previous, are_used, count = "data", True, count + 1
            if headers.is_total(row, cells):
                yield field_block(
                    cells[0].text, cells[1], row_number=count, column_number=max(row) + 1
                )._replace(headings=headings)
            else:
                own = table.captions.pop(cells[0], None)
                yield from _row_blocks(
                    row, _Headers([own]) if own else headers, (*headings, *caption, *titles), count
                )
            if cells[0].text.lower().startswith("total"):
                titles = []
    for count, row in enumerate([] if are_used else headers.rows, 1):
        yield from _row_blocks(row, _Headers([]), (*headings, *caption), count)


class _Table:
    """Tells headers from data. Without markup, a header is a row of words or years above one of amounts.

    `rows` is a window that moves down the grid, so that a long sheet is never held whole.
    """

    def __init__(self, grid: Iterable[Row]) -> None:
        self.rows: list[Row] = []
        self.captions: dict[
            Cell, Row
        ] = {}  # by a row's first cell: a form puts them in brackets, below the row
        self._unread = (each for whole in grid for each in unstacked(tidied(whole)))
        self._known_amounts: dict[int, Row] = {}
        self._read_on()
        wide = [(min(row), cells) for row in self.rows if len(cells := cells_of(row)) > 1]
        labelled = [
            start for start, cells in wide if is_amount(cells[-1].text) and not is_amount(cells[0].text)
        ]
        starts = (
            labelled or [start for start, _ in wide] or [min(map(min, filter(None, self.rows)), default=0)]
        )
        self._label_column = median_low(starts)

    def numbers(self) -> Iterator[int]:
        """Each row's place in `rows`, as the window then stands."""
        number = 0
        while number < len(self.rows):
            yield number
            number += 1
            if number + MOST_FORM_LINES >= _ROWS_HELD:
                del self.rows[: number - _ROWS_BEHIND]
                number = _ROWS_BEHIND
                self._read_on()

    def _read_on(self) -> None:
        self._known_amounts.clear()
        while len(self.rows) < _ROWS_HELD and (row := next(self._unread, None)) is not None:
            cells, above = cells_of(row), cells_of(self.rows[-1]) if self.rows else []
            if len(cells) == len(above) > 1 and all(_CAPTION.fullmatch(cell.text) for cell in cells):
                self.captions[above[0]] = row
            elif len(cells) == len(above) == 1 and len(above[0].text) > 60 and cells[0].text[0].islower():
                above[0].text += f" {cells[0].text}"  # a note, wrapped by hand
            elif cells or above:
                self.rows.append(row)

    def take_form(self, number: int, is_under_headers: bool) -> list[Block] | None:
        """The rows from here to the next gap, which then become gaps, if they are labels and their values."""
        rows = list(takewhile(bool, self.rows[number : number + MOST_FORM_LINES + 1]))
        cells = cells_of(rows[0])
        is_section = is_under_headers and self.has_label(rows[0]) and not cells[0].text.endswith(":")
        if len(cells) == 1 or is_section or any(row[min(row)] in self.captions for row in rows):
            return None
        lines, seen = list[list[Spot]](), set[Cell]()
        for depth, row in enumerate(rows):
            first, last = {cell: n for n, cell in reversed(row.items())}, {cell: n for n, cell in row.items()}
            lines.append(
                [Spot(cell, first[cell], last[cell] + 1, depth, 1) for cell in last if cell not in seen]
            )
            seen.update(last)
        if not (form := form_of(lines)):
            return None
        if form.is_one_row():
            for cell in cells:
                cell.is_header = True
            return None
        self.rows[number : number + len(form.lines)] = [{} for _ in form.lines]
        self._known_amounts.clear()
        return list(form.blocks())

    def has_label(self, row: Row) -> bool:
        return min(row) <= self._label_column

    def is_header(self, number: int, above: Sequence[Row], previous: str, is_first: bool) -> bool:
        """`above` are the rows of headers that no data has followed yet."""
        row, cells = self.rows[number], cells_of(self.rows[number])
        if (len(cells) == 1 and self.has_label(row)) or len(above) == _MOST_HEADER_ROWS:
            return False
        if all(cell.is_header for cell in cells) and not (previous == "data" and self._amounts(number)):
            return True
        if self._amounts(number) or cells[0] in self.captions or any(map(_is_no_header, cells)):
            return False
        if self.has_label(row) and (cells[0].is_header or is_amount(cells[0].text)):
            return False
        amounts, has_label = self.amounts_below(number), self.has_label(row)
        if above:
            is_alike = has_label and row.keys() == above[-1].keys() and len(cells_of(above[-1])) == len(row)
            if is_alike and not any(map(self._amounts, range(len(self.rows))[number + 1 : number + 3])):
                return False  # the first of several rows of words
            return amounts > 1 or (amounts == 1 and not (has_label and self.has_label(above[-1])))
        if amounts and (not has_label or (amounts > 1 and all(YEAR.search(each.text) for each in cells[1:]))):
            return True
        follows_notes = is_first and len(cells) > max(
            map(len, map(cells_of, self.rows[max(number - _ROWS_BEHIND, 0) : number])), default=0
        )
        if (previous == "data" and not follows_notes) or cells[0].text.endswith(":"):
            return False
        if amounts and (len(cells) > 2 or 1 < amounts <= len(self._values(row))):
            return True
        below = [each for each in map(cells_of, self.rows[number + 1 : number + 4]) if len(each) > 1]
        if not below or (previous == "title" and not is_first):
            return False
        stands_out = all(cell.is_bold for cell in cells) and not all(cell.is_bold for cell in below[0])
        heads_a_list = len(below) > 1 and any(all(is_amount(each[n].text) for each in below) for n in (0, -1))
        are_words = is_first and not re.search(r"\d|:", "".join(cell.text for cell in cells))
        are_names = len(cells) >= max(3, len(below[0])) or all(
            COLUMN_NAME.search(cell.text) for cell in cells
        )
        return stands_out or heads_a_list or (are_words and are_names)

    def amounts_below(self, number: int) -> int:
        """How many the next row with any has, if they are under this one's cells."""
        below = filter(
            None, map(self._amounts, range(len(self.rows))[number + 1 : number + 2 * _MOST_HEADER_ROWS])
        )
        amounts = next(below, {})
        is_under = any(column in amounts or column + 1 in amounts for column in self.rows[number])
        return len(cells_of(amounts)) * is_under

    def spread(self, header: Row, lowest: Row) -> Row:
        """A header of which each cell is meant for an equal share of the columns, though it does not span them."""
        heads, leaves = cells_of(self._values(header)), cells_of(self._values(lowest))
        if not heads or len(leaves) % len(heads) or not (len(heads) > 1 or YEAR.search(heads[0].text)):
            return header
        owners = {leaf: heads[n * len(heads) // len(leaves)] for n, leaf in enumerate(leaves)}
        spread = {column: owners[leaf] for column, leaf in self._values(lowest).items()}
        return (
            spread | header
            if all(spread.get(column, cell) is cell for column, cell in header.items())
            else header
        )

    def _values(self, row: Row) -> Row:
        label = row[min(row)] if row and self.has_label(row) else None
        return {column: cell for column, cell in row.items() if cell is not label}

    def _amounts(self, number: int) -> Row:
        if number not in self._known_amounts:
            values = self._values(self.rows[number])
            self._known_amounts[number] = {
                column: cell for column, cell in values.items() if is_amount(cell.text)
            }
        return self._known_amounts[number]


class _Headers:
    """The rows that head a table."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self._cells = {cell for row in rows for cell in row.values()}
        self._names = lru_cache(64)(lambda columns: _column_names({n: Cell("") for n in columns}, rows))

    def is_total(self, row: Row, cells: Sequence[Cell]) -> bool:
        """Whether the row is a label and a sum at the right, as below an invoice's items, which no header names."""
        if len(cells) != 2 or not self.rows or min(row) <= min(self.rows[-1]):
            return False
        return is_label(cells[0]) and is_amount(cells[1].text) and not YEAR.search(self.names(row, cells)[1])

    def names(self, row: Row, cells: Sequence[Cell]) -> list[str]:
        """The headers of each of a row's cells. Where no cell spans, they depend only on which columns are filled."""
        is_plain = len(cells) == len(row) and self._cells.isdisjoint(cells)
        return self._names(tuple(row)) if is_plain else _column_names(row, self.rows)


def _is_no_header(cell: Cell) -> bool:
    return len(cell.text) > _LONGEST_HEADER or bool(re.search(r"\d{5}|@|^[—☐☒]$", cell.text))


def _row_blocks(row: Row, headers: _Headers, headings: tuple[str, ...], number: int) -> Iterator[Block]:
    cells, columns = cells_of(row), {cell: column + 1 for column, cell in reversed(row.items())}
    if not headers.rows and len(cells) == 2 and ITEM.fullmatch(cells[0].text):
        marker = "" if re.fullmatch(BULLET, cells[0].text) else f"{cells[0].text} "
        yield cell_block(cells[1], kind="item")._replace(text=marker + cells[1].text, breaks=())
    elif (
        not headers.rows
        and len(cells) > 2
        and [cell.text[-1] == ":" for cell in cells] == [True, False] * (len(cells) // 2)
    ):
        for key, value in zip(cells[::2], cells[1::2], strict=True):  # a form, with several fields to a row
            field = field_block(key.text, value, row_number=number, column_number=columns[value])
            yield field._replace(headings=headings)
    else:
        label = on_one_line(cells[0]).rstrip(":")[: 2 * _LONGEST_HEADER]
        for position, (cell, name) in enumerate(zip(cells, headers.names(row, cells), strict=True)):
            at, (text, breaks) = cell.at, one_line_and_breaks(cell)
            own_row, name, address = (
                label if position else "",
                name[: 2 * _LONGEST_HEADER],
                cell.address or at.cell,
            )
            place = at.level, at.page, at.slide, at.line, at.sheet, address, 0, 0, number, columns[cell]
            # Every field in its order: `_replace` is slow for the cells of a large sheet.
            yield Block._make((text, "cell", headings, own_row, name, position, *place, breaks, at.boxes))


def _column_names(row: Row, headers: Sequence[Row]) -> list[str]:
    def names(row: Row) -> list[str]:
        above: dict[Cell, dict[int, Cell]] = {cell: {} for cell in row.values()}
        for depth, header in enumerate(headers):
            for column in sorted(row.keys() & header.keys()):
                if header[column] is not row[column]:
                    above[row[column]].setdefault(depth, header[column])
        return [
            " ".join(dict.fromkeys(on_one_line(each).rstrip(":") for each in heads.values()))
            for heads in above.values()
        ]

    found = names(row)
    if (
        headers
        and min(headers[-1]) > min(row)
        and not all(found[1:])
        and len(cells_of(headers[-1])) == len(found) - 1
    ):  # the row is out of line
        return [
            "",
            *(
                " ".join([name, on_one_line(cell)]).strip()
                for name, cell in zip(names(headers[-1]), cells_of(headers[-1]), strict=True)
            ),
        ]
    return found
