"""Excel's binary workbooks, of 1997 to 2003. xlrd reads the cells; it passes over filters, formulas and text boxes."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from entityrank.documents.grid import Row
from entityrank.documents.raised import LOWERED, RAISED
from entityrank.documents.spreadsheets.number_formats import BUILT_IN, number_format
from entityrank.documents.spreadsheets.sheet import (
    UNCALCULATED,
    CellFont,
    CellStyle,
    RichText,
    Sheet,
    SheetRow,
    seen_text,
)
from entityrank.errors import InputError

# The records of [MS-XLS] that are read here
_FORMULA, _EOF, _CONTINUE, _OBJ, _BOUND_SHEET, _FILTER_MODE = 0x06, 0x0A, 0x3C, 0x5D, 0x85, 0x9B
_TEXT_OBJECT, _RECALC_ID, _BOF = 0x1B6, 0x1C1, 0x809
_READ = {_FORMULA, _CONTINUE, _OBJ, _BOUND_SHEET, _FILTER_MODE, _TEXT_OBJECT, _RECALC_ID}
_SHAPES = (2, 3, 6, 9, 30)  # the types of object that are drawn with text; the rest are controls and notes
_NO_VALUES = (bytes(8), b"\3\0\0\0\0\0\xff\xff")  # zero, and empty text


def xls_sheets(content: bytes) -> Iterator[Sheet]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # sectors listed twice, as PHPExcel does, which Excel accepts
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise InputError("this needs a password; save it without one") from None
        raise
    fonts = [
        CellFont(each.weight >= 700, bool(each.struck_out), {1: RAISED, 2: LOWERED}.get(each.escapement, 0))
        for each in book.font_list
    ]
    codes = {id: each.format_str for id, each in book.format_map.items()}
    codes |= {id: code for id, code in BUILT_IN.items() if not codes.get(id)}
    styles = [
        CellStyle(
            number_format(codes.get(each.format_key) or "", bool(book.datemode)),
            fonts[each.font_index] if each.font_index < len(fonts) else CellFont(),
        )
        for each in book.xf_list
    ]
    records = list(_records(book.mem, book.base)) if book.biff_version >= 80 else []
    # Excel notes which of its versions calculated a workbook.
    is_calculated = any(kind == _RECALC_ID for kind, _ in records)
    # xlrd numbers only worksheets, and not charts.
    listed = [data for kind, data in records if kind == _BOUND_SHEET and data[5] == 0]
    for number in range(book.nsheets):
        start = book.base + int.from_bytes(listed[number][:4], "little") if listed else 0
        own = list(_records(book.mem, start)) if listed else []
        source = book.sheet_by_index(number)
        sheet = Sheet(source.name, bool(source.visibility))
        sheet.hidden_columns = {
            n + 1 for n, each in source.colinfo_map.items() if each.hidden or not each.width
        }
        for top, bottom, left, right in source.merged_cells:
            sheet.spans[top + 1, left + 1] = bottom - top, right - left
        sheet.text_boxes = [(0, 0, text) for text in _text_boxes(own, fonts)]
        filtered = _filtered(book, number) if any(kind == _FILTER_MODE for kind, _ in own) else range(0)
        formulas = [data for kind, data in own if kind == _FORMULA and not is_calculated]
        uncalculated = defaultdict[int, Row](dict)
        for row, column in (struct.unpack_from("<HH", data) for data in formulas if data[6:14] in _NO_VALUES):
            uncalculated[row][column + 1] = UNCALCULATED
        sheet.rows = (
            SheetRow(row + 1, cells, row not in filtered and _is_hidden(source, row))
            for row in range(source.nrows)
            if (cells := _cells(source, row, styles, fonts) | uncalculated.get(row, {}))
        )
        yield sheet
        book.unload_sheet(number)


def _cells(source: Any, row: int, styles: list[CellStyle], fonts: list[CellFont]) -> Row:
    import xlrd

    cells = Row()
    for column, each in enumerate(source.row(row)):
        value: float | str | RichText = each.value
        if each.ctype == xlrd.XL_CELL_BOOLEAN:
            value = "TRUE" if value else "FALSE"
        elif each.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code.get(value, "#N/A")
        elif runs := source.rich_text_runlist_map.get((row, column)):
            value = _pieces(each.value, runs, fonts)
        style = styles[each.xf_index] if each.xf_index < len(styles) else CellStyle()
        if value != "" and (cell := style.cell(value)):
            cells[column + 1] = cell
    return cells


def _pieces(text: str, runs: list[tuple[int, int]], fonts: list[CellFont]) -> RichText:
    """`runs` say where each font starts, in units of UTF-16."""
    units = text.encode("utf-16-le", "replace")
    return [
        (
            units[2 * start : 2 * end].decode("utf-16-le", "replace"),
            fonts[font] if font < len(fonts) else None,
        )
        for (start, font), (end, _) in pairwise([(0, len(fonts)), *runs, (len(units), 0)])
    ]


def _is_hidden(source: Any, row: int) -> bool:
    return row in source.rowinfo_map and bool(source.rowinfo_map[row].hidden)


def _filtered(book: Any, sheet: int) -> range:
    import xlrd

    for name in book.name_obj_list:
        if name.name == "_FilterDatabase" and name.scope == sheet:
            with suppress(xlrd.XLRDError):
                _, top, bottom, *_ = name.area2d(clipped=False)
                return range(top + 1, bottom)
    return range(0)


def _records(stream: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """Those that are read here, of the workbook or the sheet that begins at `start`, without its charts'."""
    depth = 0
    while start + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, start)
        start += 4 + size
        if not (depth := depth + (kind == _BOF) - (kind == _EOF)):
            return
        if depth == 1 and kind in _READ:
            yield kind, stream[start - size : start]


def _text_boxes(records: list[tuple[int, bytes]], fonts: list[CellFont]) -> Iterator[str]:
    """A shape is followed by the length of its text, by the text in parts, and by its fonts."""
    is_shape, rest = False, iter(records)
    for kind, data in rest:
        if kind == _OBJ:
            is_shape = int.from_bytes(data[4:6], "little") in _SHAPES
        elif kind == _TEXT_OBJECT and is_shape and (length := int.from_bytes(data[10:12], "little")):
            units = b""
            while len(units) < 2 * length and (part := next(rest, (0, b""))[1]):
                units += part[1:] if part[0] & 1 else part[1:].decode("latin-1").encode("utf-16-le")
            stated = next(rest, (0, b""))[1]
            runs = list(struct.iter_unpack("<HH4x", stated[: len(stated) // 8 * 8]))
            pieces = _pieces(units.decode("utf-16-le", "replace"), runs, fonts)
            yield seen_text((text, font or CellFont()) for text, font in pieces)
