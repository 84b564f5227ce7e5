"""Rows of text and numbers as CSV or a workbook, in which no cell can be taken for a formula."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from entityrank._runtime.files import replacing_file
from entityrank._runtime.limits import check_count
from entityrank.data.spreadsheet_text import inert
from entityrank.errors import InputError

GUESS_COLOUR = "FFFFE699"
_MOST_ROWS, _MOST_COLUMNS, _WIDEST = 1_048_575, 16_384, 50


def output_format(path: str | Path) -> str:
    if (suffix := Path(path).suffix.lower()) not in (".csv", ".xlsx", ".jsonl"):
        raise InputError(f"{path} must end in .csv, .xlsx or .jsonl, which chooses its format")
    return suffix


def csv_text(rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> str:
    """The columns are those of `header`, then any other keys. Numbers stay numbers, and None is empty.

    >>> print(csv_text([{"answer": "=1+1", "change": -0.5}]))
    "answer","change"
    "'=1+1",-0.5
    <BLANKLINE>
    """
    return _csv_lines(guarded(cells) for cells in _with_header(rows, header))


def guarded(cells: Iterable[Any]) -> list[Any]:
    return [inert(cell) if isinstance(cell, str) else cell for cell in cells]


def write_csv(path: str | Path, rows: Sequence[Mapping[str, Any]]) -> None:
    write_csv_lines(path, map(guarded, _with_header(rows)))


def write_csv_lines(path: str | Path, lines: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    """Write cells that are `guarded`, whole or not at all, with the byte order mark by which Excel knows UTF-8."""
    with replacing_file(path) as partial:
        partial.write_bytes(_csv_lines(lines, delimiter).encode("utf-8-sig", "replace"))


def new_workbook() -> Any:
    from openpyxl import Workbook

    workbook = Workbook()
    workbook.remove(workbook.active)
    return workbook


def add_sheet(
    workbook: Any, title: str, rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()
) -> Any:
    return add_lines(workbook, title, _with_header(rows, header))


def add_lines(workbook: Any, title: str, lines: Sequence[Sequence[Any]], header: int = 0) -> Any:
    """A new sheet, whose line number `header` is set off and stays in view."""
    from openpyxl.styles import Alignment, Font

    check_count(len(lines), _MOST_ROWS, "the sheet", "rows", "write CSV or JSON Lines")
    check_count(len(lines[header]), _MOST_COLUMNS, "the sheet", "columns", "write CSV or JSON Lines")
    sheet = workbook.create_sheet(title)
    for row, cells in enumerate(lines, 1):
        for column, value in enumerate(cells, 1):
            if value is not None:
                put(cell := sheet.cell(row, column), value)
                if isinstance(value, float) and lines[header][column - 1 : column] == ["probability"]:
                    cell.number_format = "0.0%"
    for column in range(len(lines[header])):
        head = sheet.cell(header + 1, column + 1)
        head.font, head.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="top")
        longest = max(len(str(cell)) for cells in lines[header:] for cell in cells[column : column + 1])
        sheet.column_dimensions[head.column_letter].width = min(longest + 2, _WIDEST)
    sheet.freeze_panes = f"B{header + 2}"
    return sheet


def put(cell: Any, value: Any) -> None:
    """A string becomes a cell of type text, which stays so when it is edited."""
    if isinstance(value, str):
        cell.value, cell.data_type = storable(value), "s"
        if inert(value) != value:
            cell.quotePrefix = True
    else:
        cell.value = value


def storable(text: str) -> str:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    return str(ILLEGAL_CHARACTERS_RE.sub(" ", text).encode(errors="replace").decode())


def save_workbook(workbook: Any, path: str | Path) -> None:
    """Whole or not at all."""
    with replacing_file(path) as partial:
        workbook.save(content := BytesIO())  # on a full disk, openpyxl would leave its file open
        partial.write_bytes(content.getvalue())


def _with_header(rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> list[list[Any]]:
    columns = list(dict.fromkeys([*header, *(key for row in rows for key in row)]))
    return [columns, *(list(map(row.get, columns)) for row in rows)]


def _csv_lines(lines: Iterable[Sequence[Any]], delimiter: str = ",") -> str:
    # Quoted text stays one cell even where a spreadsheet splits at semicolons.
    csv.writer(
        text := StringIO(), delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    ).writerows(lines)
    return text.getvalue()
