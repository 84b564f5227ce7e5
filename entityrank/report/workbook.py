"""Rows of text and numbers as CSV or a workbook, in which no cell can be taken for a formula."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from entityrank._runtime.files import replacing_file
from entityrank._runtime.limits import check_count

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_NEGATIVE_AMOUNT = re.compile(r"-[$£€]?[0-9][0-9,.]*%?")  # which no spreadsheet runs
_MOST_ROWS, _MOST_COLUMNS, _WIDEST = 1_048_575, 16_384, 50


def csv_text(rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> str:
    """The columns are those of `header`, then any other keys. Numbers stay numbers, and None is empty.

    >>> print(csv_text([{"answer": "=1+1", "change": -0.5}]))
    "answer","change"
    "'=1+1",-0.5
    <BLANKLINE>
    """
    columns = _columns(rows, header)
    text = StringIO()
    # Quoted text stays one cell even where a spreadsheet splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(_inert, cells) for cells in [columns, *(map(row.get, columns) for row in rows)])
    return text.getvalue()


def write_csv(path: str | Path, rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> None:
    """Write `csv_text` whole or not at all, with the byte order mark by which Excel knows UTF-8."""
    with replacing_file(path) as partial:
        partial.write_bytes(csv_text(rows, header).encode("utf-8-sig", "replace"))


def write_workbook(path: str | Path, sheets: Mapping[str, Sequence[Mapping[str, Any]]]) -> None:
    """Write each list of rows as a sheet, whole or not at all. Every string is a cell of type text."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font

    workbook = Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet, columns = workbook.create_sheet(title), _columns(rows)
        check_count(len(rows), _MOST_ROWS, "the sheet", "rows", "write CSV or JSON Lines")
        check_count(len(columns), _MOST_COLUMNS, "the sheet", "columns", "write CSV or JSON Lines")
        for at, name in enumerate(columns, 1):
            values = [name, *(row.get(name) for row in rows)]
            for number, value in enumerate(values, 1):
                if isinstance(value, str):
                    cell = sheet.cell(
                        number, at, ILLEGAL_CHARACTERS_RE.sub(" ", value).encode(errors="replace").decode()
                    )
                    cell.data_type, cell.number_format = "s", "@"
                elif value is not None:
                    sheet.cell(number, at, value).number_format = (
                        "0.0%" if name == "probability" else "General"
                    )
            head, longest = sheet.cell(1, at), max(len(each) for each in values if isinstance(each, str))
            head.font, head.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="top")
            sheet.column_dimensions[head.column_letter].width = min(longest + 2, _WIDEST)
        sheet.freeze_panes = "B2"
    with replacing_file(path) as partial:
        workbook.save(partial)


def _columns(rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> list[str]:
    return list(dict.fromkeys([*header, *(key for row in rows for key in row)]))


def _inert(cell: Any) -> Any:
    looks_active = isinstance(cell, str) and (cell.startswith(_FORMULA_STARTS) or cell[:1].isspace())
    return f"'{cell}" if looks_active and not _NEGATIVE_AMOUNT.fullmatch(cell) else cell
