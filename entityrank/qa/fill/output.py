"""A filled table as a workbook or as CSV. All that is the user's stays as it was."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from datetime import date
from os.path import relpath
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from entityrank._runtime.guard import check_outputs
from entityrank._runtime.progress import log
from entityrank.data.example import NOT_STATED
from entityrank.data.fields import is_missing
from entityrank.errors import InputError
from entityrank.qa.fill.cells import NOT_READ, FilledCell
from entityrank.qa.fill.file_names import path_of
from entityrank.qa.fill.table import (
    BESIDE,
    CHECK_NEXT,
    EVIDENCE_COLUMNS,
    MARK,
    FieldTable,
    digest_of,
    is_evidence,
    read_table,
    text_of,
)
from entityrank.ranking.abstention import Status
from entityrank.report.workbook import (
    GUESS_COLOUR,
    add_lines,
    add_sheet,
    guarded,
    new_workbook,
    output_format,
    put,
    save_workbook,
    storable,
    write_csv_lines,
)

_SIGNATURE = "(entityrank)"  # ends each comment that a later run may replace
_MOST_LINKS = 60_000  # Excel opens no sheet with over 65,530
_NARROWEST, _WIDEST = 12, 45
# What openpyxl cannot write again, by the names of a workbook's parts or the elements in them.
_FRAGILE_PARTS = {
    "macros": r"vbaProject",
    "threaded comments": r"threadedComments/",
    "slicers": r"slicers/|timelines/",
    "form controls": r"ctrlProps/|activeX/",
    "embedded files": r"embeddings/",
    "queries": r"connections\.xml|queryTables/",
    "pictures in cells": r"richData/",
    "dynamic arrays": r"xl/metadata\.xml",
    "check boxes": r"featurePropertyBag",
}
_FRAGILE_ELEMENTS = {
    "shapes or text boxes": rb"<(\w+:)?(sp|cxnSp|grpSp)[ >]",
    "sparklines": rb"<\w+:sparklineGroup\b",
    "newer validations or conditional formats": rb"<x14:(dataValidation|conditionalFormatting)\b",
}


class FilledRow(NamedTuple):
    """`name` is in the table's `row`, and means `file`, which is empty if it is not among the documents."""

    row: int
    name: str
    file: str
    cells: dict[str, FilledCell]
    note: str
    check_next: int | None = None


def check_destination(
    output: str | Path, table: FieldTable, origin: object, inputs: Iterable[Any] = ()
) -> None:
    """Refuse to replace a file that holds work of the user's which the new one would lack."""
    suffix, path = output_format(output), Path(output).expanduser()
    is_table = (
        isinstance(origin, str | Path)
        and path.exists()
        and path.resolve() == Path(origin).expanduser().resolve()
    )
    earlier = None if is_table or not path.is_file() else _earlier(path)
    is_ours = (
        is_table
        or (earlier and earlier.records)
        or (suffix == ".jsonl" and path.is_file() and _is_ours(path))
    )
    check_outputs(
        [output], [each for each in (origin, *inputs) if isinstance(each, str | Path) and not is_ours]
    )
    if is_table and (lost := _lost_parts(table)):
        raise InputError(f"{output} has {lost}, which writing it again would lose; give -o another name")
    if is_table and (suffix == ".jsonl" or table.is_converted):
        raise InputError(
            f"{output} is also an input, and has another layout than the output; give -o another name"
        )
    if is_table and table.digest != digest_of(path):
        raise InputError(
            f"{output} has changed since it was read, so it is left as it is; run the command again"
        )
    kept = set(_users_cells(table)) if earlier else ()
    for name, heading, text in _users_cells(earlier, changed_only=True) if earlier else ():
        if (name, heading, text) not in kept:
            raise InputError(
                f"{output} has cells of yours that {table.place} lacks, such as {text or NOT_STATED!r} under "
                f"{heading!r} for {name}; run `entityrank fill` on that file, give -o another name, or delete it"
            )


def _earlier(path: Path) -> FieldTable | None:
    with suppress(InputError):  # it is no table
        return read_table(path) if path.suffix.lower() != ".jsonl" else None
    return None


def _is_ours(json_lines: Path) -> bool:
    with json_lines.open("rb") as file:
        return bool(re.match(rb'\{"file": ?".*"field": ?".*"status"', file.readline(10_000)))


def _users_cells(table: FieldTable, changed_only: bool = False) -> Iterator[tuple[str, str, str]]:
    """With `changed_only`, not those that came from the table which this one was made from."""
    fields = {heading for _, heading in table.records}
    for heading in table.columns:
        for row, text in table.given(heading).items():
            records = table.records.get((table.names[row], heading), ())
            value = text_of(table.lines[row][table.columns[heading]])
            is_old = any(each.status == Status.CHECKED and text_of(each.shown) == value for each in records)
            if not (changed_only and is_old and heading in fields):
                yield table.names[row], heading, value if heading not in fields and value else text


def _lost_parts(table: FieldTable) -> str:
    return " and ".join(_fragile_parts(table.content)) if table.sheet else ""


def _fragile_parts(content: bytes) -> Iterator[str]:
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        names = package.namelist()
        yield from (
            what for what, rule in _FRAGILE_PARTS.items() if any(re.search(rule, name) for name in names)
        )
        markup = [
            package.read(name) for name in names if re.search(r"(drawings|worksheets)/[^/]*\.xml$", name)
        ]
    yield from (
        what for what, rule in _FRAGILE_ELEMENTS.items() if any(re.search(rule, each) for each in markup)
    )


def wide_lines(table: FieldTable, rows: Sequence[FilledRow], typed: bool = False) -> list[list[Any]]:
    """The table with `BESIDE` after each field. Its text is guarded for CSV, unless its values are to be `typed`."""
    guard: Any = list if typed else guarded
    lines = [
        list(cells) if table.delimiter else guard(_plain_cells(table, row, typed))
        for row, cells in enumerate(table.lines)
    ]
    width = len(lines[0])
    order, beside = list[int](), dict(table.beside)
    fields = {heading for row in rows for heading in row.cells}
    added = list[str]()
    for column, heading in enumerate(table.headings):
        order.append(column)
        if heading in fields and heading not in beside:
            beside[heading] = {name: width + len(added) + n for n, name in enumerate(BESIDE)}
            order += beside[heading].values()
            added += [""] * len(BESIDE)
    own, headings = _own_columns(table, width + len(added))
    order += range(width + len(added), width + len(added) + len(headings))
    lines += [[None] * width for _ in range(len(lines), max((each.row + 1 for each in rows), default=0))]
    lines = [[*cells, *[None] * (len(added) + len(headings))] for cells in lines]
    lines[table.header][width + len(added) :] = headings
    for heading, columns in beside.items():
        for name, column in columns.items():
            (lines[table.header][column],) = guard([f"{heading} ({name})"])
    for row in rows:
        changes = _own_cells(table, row, own) | _beside_cells(row, beside)
        for heading, cell in row.cells.items():
            if typed or not _is_users(table, row, heading):
                answer = cell.values[0] if typed and len(cell.values) == 1 else cell.guess
                changes[table.headings.index(heading)] = (
                    answer if cell.status in (Status.SURE, Status.CHECKED) else None
                )
        for column, value in zip(changes, guard(changes.values()), strict=True):
            lines[row.row][column] = value
    return [[cells[column] for column in order] for cells in lines]


def save_as_csv(table: FieldTable, rows: Sequence[FilledRow], path: str | Path) -> None:
    write_csv_lines(path, wide_lines(table, rows), table.delimiter if table.delimiter in (";", ",") else ",")


def _plain_cells(table: FieldTable, row: int, typed: bool) -> list[Any]:
    cells = table.lines[row]
    return (
        cells
        if typed
        else [
            cell if isinstance(cell, str) else text_of(cell, table.number_format(row, n)) or None
            for n, cell in enumerate(cells)
        ]
    )


def _is_users(table: FieldTable, row: FilledRow, heading: str) -> bool:
    """Whether the cell has what the user put there. A guess that they confirmed is written again, without its mark."""
    return row.cells[heading].status == Status.CHECKED and not table.own_guess(row.row, heading)


def _own_columns(table: FieldTable, first_free: int) -> tuple[dict[str, int], list[str]]:
    """Where `fill`'s own columns are, and the headings of those that must be added."""
    note = "note" if table.column_of("note") is None else "note (fill)"
    own = {MARK: table.column_of(MARK), CHECK_NEXT: table.column_of(CHECK_NEXT), "note": table.note_column}
    new = [name for name, column in own.items() if column is None]
    return own | {name: first_free + n for n, name in enumerate(new)}, [
        note if name == "note" else name for name in new
    ]


def _own_cells(table: FieldTable, row: FilledRow, own: dict[str, int]) -> dict[int, Any]:
    before = dict(enumerate(map(text_of, table.lines[row.row]))) if row.row < len(table.lines) else {}
    changes: dict[int, Any] = {} if row.row in table.names else {table.file_column: row.name}
    if re.fullmatch(r"\d*", before.get(own[CHECK_NEXT], "")):
        changes[own[CHECK_NEXT]] = row.check_next
    if (before.get(own["note"]) or NOT_READ).startswith(NOT_READ):
        changes[own["note"]] = row.note or None
    return changes


def _beside_cells(row: FilledRow, beside: dict[str, dict[str, int]]) -> dict[int, Any]:
    return {
        column: getattr(row.cells[heading], name) if heading in row.cells else None
        for heading, columns in beside.items()
        for name, column in columns.items()
    }


def save_as_workbook(
    table: FieldTable, rows: Sequence[FilledRow], forms: dict[str, str], path: str | Path
) -> None:
    """`forms` has the number format of each typed field, for where the table's own cells show none."""
    sheet, is_new = _sheet_of(table), not table.sheet
    if lost := _lost_parts(table):
        log.warning("%s keeps its %s, but %s will lack them", table.place, lost, path)
    own, headings = _own_columns(table, len(table.headings))
    for column, heading in enumerate([*table.headings, *headings], 1):
        if heading and (cell := sheet.cell(table.header + 1, column)).value is None:
            put(cell, heading)
            cell._style = copy(sheet.cell(table.header + 1, table.file_column + 1)._style)
    formats = {heading: _usual_format(table, rows, heading) for heading in table.headings}
    links = _MOST_LINKS
    evidence = []
    for row in rows:
        changes = _own_cells(table, row, own) | _beside_cells(row, table.beside)
        for column, value in changes.items():
            if not is_missing(value) or not is_missing(sheet.cell(row.row + 1, column + 1).value):
                put(sheet.cell(row.row + 1, column + 1), value)
        link = _link(row.file, path)
        if links > 0:
            _set_link(sheet.cell(row.row + 1, table.file_column + 1), link, table)
        for heading, filled in row.cells.items():
            cell = sheet.cell(row.row + 1, table.headings.index(heading) + 1)
            shown = table.lines[row.row][cell.column - 1] if row.row in table.names else None
            if is_new or not _is_users(table, row, heading):
                shown = _write(
                    cell,
                    filled,
                    formats[heading],
                    forms.get(heading, ""),
                    shown if is_new and _is_users(table, row, heading) else ...,
                )
            _decorate(cell, filled, links > 0)
            if links > 0 and filled.status != Status.CHECKED:
                _set_link(cell, link if cell.value is not None else "", table)
            said = filled._asdict() | {"file": row.name, "field": heading, "answer": shown}
            evidence.append({name: said[name] for name in EVIDENCE_COLUMNS})
        links -= len(row.cells) + 1
    _extend_ranges(sheet, table, max((each.row for each in rows), default=table.header))
    if is_new:
        _fit_columns(sheet, table)
    _replace_evidence(sheet.parent, evidence)
    save_workbook(sheet.parent, path)


def _sheet_of(table: FieldTable) -> Any:
    """A fresh copy, so that a result can be saved twice."""
    from openpyxl import load_workbook

    if table.sheet:
        with warnings.catch_warnings(action="ignore"):
            sheet = load_workbook(io.BytesIO(table.content), rich_text=True)[table.sheet.title]
        for cells, values in zip(sheet.iter_rows(), table.lines, strict=False):
            for cell, value in zip(cells, values, strict=False):
                if (
                    value is None and cell.hyperlink and cell.data_type != "f"
                ):  # openpyxl put the link's address there
                    cell.value = cell.hyperlink = None
        return sheet
    lines = [[None if is_missing(cell) else _real(cell) for cell in cells] for cells in table.lines]
    lines[table.header] = [each or None for each in table.headings]
    return add_lines(new_workbook(), "Answers", lines, table.header)


def _real(cell: Any) -> Any:
    """A plain number of a CSV file becomes one, if it then looks the same."""
    if isinstance(cell, str) and re.fullmatch(r"-?[1-9]\d{0,9}(\.\d?[1-9])?|0(\.\d?[1-9])?", cell):
        return float(cell) if "." in cell else int(cell)
    return (
        cell
        if isinstance(cell, int | float) or (isinstance(cell, date) and not getattr(cell, "tzinfo", None))
        else text_of(cell)
    )


def _usual_format(table: FieldTable, rows: Sequence[FilledRow], heading: str) -> str:
    """That of the first real date or number which the user typed in the column."""
    column = table.headings.index(heading)
    typed = (
        row.row
        for row in rows
        if heading in row.cells
        and _is_users(table, row, heading)
        and isinstance(table.lines[row.row][column], int | float | date)
    )
    return next((table.number_format(row, column) for row in typed), "")


def _write(cell: Any, filled: FilledCell, usual: str, form: str, users: Any) -> Any:
    value: Any = filled.values[0] if len(filled.values) == 1 else filled.guess
    if isinstance(value, str) or value is None:
        value = filled.guess
    if filled.status == Status.UNSURE:
        value = filled.shown or None
    elif value is None:
        value = NOT_STATED if users is ... else users or None
    elif isinstance(value, str):
        value = int(value) if usual and re.fullmatch(r"[1-9]\d{0,14}", value) else value
    else:
        number_format = _with_unit(
            usual if usual not in ("", "General") or (usual and not filled.unit) else form, filled
        )
        number_format = number_format or ("yyyy-mm-dd" if isinstance(value, date) else "General")
        if cell.number_format in ("General", "@") or filled.unit:
            cell.number_format = number_format
        value = round(value / 100, 15) if "%" in cell.number_format and not isinstance(value, date) else value
    put(cell, value)
    return cell.value


def _with_unit(number_format: str, filled: FilledCell) -> str:
    """With the document's currency in place of the usual one."""
    if not filled.unit or filled.unit in number_format:
        return number_format
    return "0.00%" if filled.unit == "%" else f'"{filled.unit}"#,##0.00'


def _decorate(cell: Any, filled: FilledCell, with_comment: bool) -> None:
    from openpyxl.comments import Comment
    from openpyxl.styles import PatternFill

    if not cell.fill.fill_type or str(cell.fill.fgColor.rgb)[2:] == GUESS_COLOUR[2:]:
        is_guess = filled.status == Status.UNSURE and cell.value is not None
        cell.fill = PatternFill("solid", GUESS_COLOUR) if is_guess else PatternFill()
    if not cell.comment or cell.comment.text.rstrip().endswith(_SIGNATURE):
        chance = "" if filled.probability is None else f", {filled.probability:.0%}"
        lines = [filled.evidence, filled.place, filled.note]
        text = "\n".join(filter(None, [*lines, f"{filled.status}{chance} {_SIGNATURE}"]))
        cell.comment = (
            Comment(storable(text), "entityrank", 140, 360)
            if with_comment and (any(lines) or filled.status == Status.ABSENT)
            else None
        )


def _link(file: str, output: str | Path) -> str:
    if not file or not (path := path_of(file)).is_file():
        return ""
    with suppress(ValueError):  # on another drive
        return quote(Path(relpath(path, Path(output).expanduser().absolute().parent)).as_posix())
    return path.absolute().as_uri()


def _set_link(cell: Any, link: str, table: FieldTable) -> None:
    """A link that the user made stays. Ours is known by its file's name."""
    earlier = cell.hyperlink and (cell.hyperlink.target or "")
    if (
        link
        and cell.value is not None
        and cell.data_type != "f"
        and (earlier is None or earlier.endswith(link.rpartition("/")[2]))
    ):
        cell.hyperlink = link


def _extend_ranges(sheet: Any, table: FieldTable, last_row: int) -> None:
    """A filter or an Excel table must take in the new rows and columns, or sorting it would part marks from rows."""
    from openpyxl.utils import get_column_letter, range_boundaries
    from openpyxl.worksheet.table import TableColumn

    for holder in (sheet.auto_filter, *sheet.tables.values()):
        left, top, right, bottom = range_boundaries(holder.ref) if holder.ref else (0, 0, 0, 0)
        if top != table.header + 1 or not left <= table.file_column + 1 <= right:
            continue
        headings = [sheet.cell(top, column).value for column in range(right + 1, sheet.max_column + 1)]
        headings = headings if all(isinstance(each, str) for each in headings) else []
        totals = getattr(holder, "totalsRowCount", None) or 0
        bottom = bottom if totals else max(bottom, last_row + 1)
        corner = f"{get_column_letter(left)}{top}:{get_column_letter(right + len(headings))}"
        holder.ref = f"{corner}{bottom}"
        if holder is not sheet.auto_filter:
            first = max(each.id for each in holder.tableColumns) + 1
            holder.tableColumns += [
                TableColumn(id=number, name=name) for number, name in enumerate(headings, first)
            ]
            if holder.autoFilter:
                holder.autoFilter.ref = f"{corner}{bottom - totals}"


def _fit_columns(sheet: Any, table: FieldTable) -> None:
    for cells in sheet.iter_cols(min_row=table.header + 1):
        longest = max(len(str(cell.value or "")) for cell in cells)
        sheet.column_dimensions[cells[0].column_letter].width = min(max(longest + 2, _NARROWEST), _WIDEST)


def _replace_evidence(workbook: Any, rows: Sequence[dict[str, Any]]) -> None:
    """The sheet is locked, since the next run reads it, and then writes it anew."""
    for sheet in workbook.worksheets:
        if is_evidence(next(sheet.iter_rows(max_row=1, values_only=True), ())):
            workbook.remove(sheet)
    sheet = add_sheet(workbook, "Evidence", rows, EVIDENCE_COLUMNS)
    sheet.auto_filter.ref = sheet.dimensions
    sheet.protection.sheet = True
    sheet.protection.autoFilter = sheet.protection.formatColumns = False
