"""A PDF's tables that go on past the end of a page."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from entityrank.documents.grid import Cell, Row, cells_of, is_amount
from entityrank.documents.pdf.layout import CAPTION, PageTable, Part, Span, TextColumn, run_cell
from entityrank.documents.pdf.runs import Run

_CONTINUED = re.compile(r"\bcont(?:inued|['’]?d)?\b", re.IGNORECASE)
_MOST_LINES_BETWEEN = 3  # of titles or notes, between two parts of a table


def with_tables_joined(parts: Iterable[Part]) -> list[Part]:
    """A table goes on after the end of a page, or a title within it, if its columns do. It keeps its headers."""
    joined, at = list[Part](), None
    for part in parts:
        if isinstance(part, PageTable):
            earlier = joined[at] if at is not None else None
            if isinstance(earlier, PageTable) and _extend(earlier, part, between := joined[(at or 0) + 1 :]):
                joined[len(joined) - len(between) :] = [each for each in between if not _titles(each, part)]
                continue
            at = len(joined)
        joined.append(part)
    return joined


def _extend(earlier: PageTable, table: PageTable, between: Sequence[Part]) -> bool:
    """Add the table's rows to the earlier one's, if they belong there, and say whether they did."""
    texts = [each for each in between if isinstance(each, TextColumn)]
    before = [line for each in texts if each.page == table.page for line in each.lines]
    notes = [line for each in texts if each.page < table.page for line in each.lines]
    is_near = (
        len(texts) == len(between) and table.page - earlier.page < 2 and len(before) <= _MOST_LINES_BETWEEN
    )
    is_near &= table.page > earlier.page or len(table.spans) > 2
    are_notes = len(notes) <= _MOST_LINES_BETWEEN or all(line.size < 0.95 * _size(earlier) for line in notes)
    columns = _matched_columns(earlier.spans, table.spans) if is_near and are_notes else None
    if not columns or any(_opens_a_table(line, table) for line in before):
        return False
    rows = [{columns[column]: cell for column, cell in row.items()} for row in table.rows]
    repeated = sum(takewhile(bool, map(_say_the_same, earlier.rows, rows)))
    if len(rows) == repeated or not _is_data(rows[repeated], earlier.rows[max(repeated, 1) :]):
        return False
    titles = [
        {0: run_cell(line, table.page)} for each in texts for line in each.lines if _titles(each, table)
    ]
    earlier.rows += [*titles, *rows[repeated:]]
    earlier.page = table.page
    for column, span in zip(columns, table.spans, strict=True):
        earlier.spans[column] = span
    return True


def _titles(part: Part, table: PageTable) -> bool:
    """Whether text just before the rest of a table names the rows that follow."""
    return (
        isinstance(part, TextColumn)
        and part.page == table.page
        and not any(_CONTINUED.search(line.text) for line in part.lines)
    )


def _opens_a_table(line: Run, table: PageTable) -> bool:
    """A caption, a heading or a sentence does."""
    stands_out = line.size > 1.15 * _size(table) or line.text.count(" ") > 8 or CAPTION.match(line.text)
    return bool(stands_out) and not _CONTINUED.search(line.text)


def _size(table: PageTable) -> float:
    boxes = [cell.at.boxes[0] for row in table.rows[-3:] for cell in row.values()]
    return sum(box.bottom - box.top for box in boxes) / len(boxes)


def _matched_columns(earlier: Sequence[Span], spans: Sequence[Span]) -> list[int] | None:
    """The earlier column of each. A facing page may shift them all alike, and a page may leave some empty."""
    for shift in (0, spans[0][0] - earlier[0][0]):
        overlaps = [
            [min(right, end + shift) - max(left, start + shift) for start, end in earlier]
            for left, right in spans
        ]
        columns = [each.index(max(each)) for each in overlaps]
        if min(map(max, overlaps)) > -2 and len(set(columns)) == len(spans) > len(earlier) / 2:
            return columns
    return None


def _say_the_same(one: Row, other: Row) -> bool:
    return [cell.text.split() for cell in cells_of(one)] == [cell.text.split() for cell in cells_of(other)]


def _is_data(row: Row, data: Sequence[Row]) -> bool:
    """Whether the row is like the data, in its type and its figures, and so is not the header of another table."""

    def kind(cell: Cell) -> tuple[bool, bool, bool]:
        return cell.is_bold, is_amount(cell.text), bool(re.search(r"\d", cell.text))

    kinds = {(column, kind(cell)) for each in data[-100:] for column, cell in each.items()}
    unlike = sum((column, kind(cell)) not in kinds for column, cell in row.items())
    return (
        len(row) == 1 or not data or 3 * unlike < len(row) or row[min(row)].text.lower().startswith("total")
    )
