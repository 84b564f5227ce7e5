"""Excel workbooks, with each value as its cell shows it."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from entityrank.documents.blocks import Block
from entityrank.documents.grid import Cell, Grid
from entityrank.documents.tables import table_blocks

_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|([#0?][#0?,.]*|\.[#0?]+)|(.)')


def xlsx_blocks(content: bytes) -> Iterator[Block]:
    """Hidden sheets, rows and columns are left out. A formula gives the value that was saved with it."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # of features that it would lose on saving
        workbook = load_workbook(io.BytesIO(content), data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield from (
                block._replace(headings=(sheet.title, *block.headings))
                for block in table_blocks(_grid(sheet))
            )


def sheet_rows(content: bytes) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """Each sheet's name, and its numbered rows with each value as its cell shows it."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        rows = (
            ["" if cell.value is None else shown(cell.value, cell.number_format) for cell in row]
            for row in sheet.iter_rows()
        )
        yield sheet.title, enumerate(rows, 1)


def _grid(sheet: Any) -> Grid:
    hidden = {
        n for each in sheet.column_dimensions.values() if each.hidden for n in range(each.min, each.max + 1)
    }
    spans = {(span.min_row, span.min_col): span.size for span in sheet.merged_cells.ranges}
    grid = Grid()
    # Not iter_rows(), which would make every empty cell up to a stray one far away.
    for (number, column), source in sheet._cells.items():
        is_seen = source.value is not None and column not in hidden and not source.font.strike
        if is_seen and not sheet.row_dimensions[number].hidden:
            at = Block("", sheet=sheet.title, cell=source.coordinate)
            cell = Cell(shown(source.value, source.number_format).strip(), is_bold=source.font.bold, at=at)
            span = spans.get((number, column), {"rows": 1, "columns": 1})
            grid.put(cell, number, column, span["rows"], span["columns"])
    return grid


def shown(value: object, number_format: str) -> str:
    """Dates are written in full, whatever their format, so that day and month cannot be mistaken.

    >>> shown(0.28, "0.0%"), shown(-697, "#,##0;(#,##0)"), shown(9500, '"$"#,##0.00')
    ('28.0%', '(697)', '$9,500.00')
    """
    if isinstance(value, datetime.datetime):
        day = f"{value.day} " if "d" in number_format.lower() or value.day > 1 else ""
        return f"{day}{value:%B %Y}" + (f" {value:%H:%M}" if "h" in number_format.lower() else "")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    sections = number_format.split(";")
    section = sections[1] if value < 0 and len(sections) > 1 else sections[0]
    parts = _FORMAT_PART.findall(section)
    patterns = [pattern for *_, pattern, _ in parts if pattern]
    if len(patterns) != 1:  # General, a fraction, an exponent or a telephone number
        return f"{value:.15g}"
    whole, _, decimals = patterns[0].rstrip(",").partition(".")
    number = Decimal(f"{abs(value):.15g}") * 100 ** sum(part[-1] == "%" for part in parts)
    number /= 1000 ** (len(patterns[0]) - len(patterns[0].rstrip(",")))
    number = number.scaleb(len(decimals)).to_integral_value(ROUND_HALF_UP).scaleb(-len(decimals))
    digits = f"{number:{',' * (',' in whole)}.{len(decimals)}f}"
    digits = digits if decimals else digits.zfill(whole.count("0"))
    text = "".join(digits if part[3] else "".join(part) for part in parts).strip()
    return f"-{text}" if value < 0 and len(sections) == 1 else text
