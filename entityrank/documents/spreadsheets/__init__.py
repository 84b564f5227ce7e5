"""Workbooks, with each value as its cell shows it."""

import re
from collections.abc import Iterator
from functools import cache

from entityrank._runtime import limits
from entityrank.documents.blocks import NOTICE, Block
from entityrank.documents.grid import Cell, Row
from entityrank.documents.package import COMPOUND_FILE, open_package
from entityrank.documents.spreadsheets.ods import ods_sheets
from entityrank.documents.spreadsheets.sheet import MOST_COLUMNS, UNCALCULATED, Sheet
from entityrank.documents.spreadsheets.xls import xls_sheets
from entityrank.documents.spreadsheets.xlsx import xlsx_sheets
from entityrank.documents.tables import table_blocks
from entityrank.errors import InputError

_NO_VALUE = "#N/A"  # in an uncalculated cell; were that left out, the next row would answer for it
_ERRORS = (_NO_VALUE, "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
ERROR_VALUE = re.compile("|".join(map(re.escape, _ERRORS)))
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_MOST_NAMED_CELLS = 5


def workbook_blocks(content: bytes) -> Iterator[Block]:
    """Hidden sheets, rows and columns are left out. A formula gives the value that was saved with it."""
    budget = _Budget()
    for sheet in _sheets(content):
        if sheet.is_hidden:
            continue
        uncalculated: list[str] = []
        yield from table_blocks(_seen_rows(sheet, uncalculated, budget), (sheet.name,))
        for row, column, text in sorted(sheet.text_boxes, key=lambda box: box[:2]):
            address = f"{_letters(column)}{row}" if row else ""
            for line in filter(str.strip, text.split("\n")):
                yield Block(line.strip(), headings=(sheet.name,), sheet=sheet.name, cell=address)
        if uncalculated:
            named = ", ".join(uncalculated[:_MOST_NAMED_CELLS])
            more = len(uncalculated) - _MOST_NAMED_CELLS
            cause = (
                f"formulas were never calculated, so they have no value: {named}{f' and {more:,} more' * (more > 0)}; "
                "to recalculate them, open the workbook in a spreadsheet program and save it"
            )
            yield Block(cause, NOTICE, sheet=sheet.name)


def sheet_rows(content: bytes) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """Each sheet's name and its numbered rows of text, hidden or not. Read the rows before the next sheet."""
    budget = _Budget()

    def rows(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
        for number, cells, _ in sheet.rows:
            budget.spend(width := max(cells))
            yield number, [cells[n].text if n in cells else "" for n in range(1, width + 1)]

    return ((sheet.name, rows(sheet)) for sheet in _sheets(content))


def is_error_value(text: str) -> bool:
    """Whether an answer is a spreadsheet's mark for a missing value, or the start of one.

    >>> is_error_value("#N/A"), is_error_value("#DIV"), is_error_value("#4")
    (True, True, False)
    """
    return len(text) > 1 and any(each.startswith(text) for each in _ERRORS)


def _sheets(content: bytes) -> Iterator[Sheet]:
    """The content shows the format, since workbooks are often given another's suffix."""
    if content.startswith((COMPOUND_FILE, b"\x09")) and _ENCRYPTED not in content:
        return xls_sheets(content)
    if not content.startswith((COMPOUND_FILE, b"PK")) and b"\0\0" not in content[:4096]:
        raise InputError(
            "this is text, not a workbook; name it .csv or .html, or open it and save it as .xlsx"
        )
    archive = open_package(content, limits.MOST_WORKBOOK_MARKUP_BYTES)
    return ods_sheets(archive) if "content.xml" in archive.namelist() else xlsx_sheets(archive)


class _Budget:
    def __init__(self) -> None:
        self._cells = 0

    def spend(self, cells: int) -> None:
        self._cells += cells
        limits.check_count(self._cells, limits.MOST_WORKBOOK_CELLS, "this", "cells or more", "split it up")


def _seen_rows(sheet: Sheet, uncalculated: list[str], budget: _Budget) -> Iterator[Row]:
    """With columns from 0, an empty row for each gap, and a merged cell in each of its rows and columns."""
    at, previous = Block("", sheet=sheet.name), 0
    merged: list[tuple[Cell, int, range]] = []  # each with the row after its last, and its columns
    for number, cells, is_hidden in sheet.rows:
        row = {}
        for column, cell in cells.items():
            address = f"{_letters(column)}{number}"
            if cell is UNCALCULATED:
                uncalculated += [address] * (not is_hidden and column not in sheet.hidden_columns)
            row[column] = cell = Cell(_NO_VALUE) if cell is UNCALCULATED else cell
            cell.at, cell.address = at, address
            if sheet.spans and (span := sheet.spans.get((number, column))):
                merged.append(
                    (cell, number + span[0], range(column, min(column + span[1], MOST_COLUMNS + 1)))
                )
        merged = [each for each in merged if each[1] > number]
        for cell, _, columns in reversed(merged):
            row.update(dict.fromkeys(columns, cell))
        budget.spend(max(len(row), len(cells)))
        if number > previous + 1:
            yield {}
        previous = number
        if not is_hidden:
            yield {column - 1: cell for column, cell in row.items() if column not in sheet.hidden_columns}


@cache
def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column > 0 else ""
