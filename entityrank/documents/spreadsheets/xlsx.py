"""Excel's XML workbooks, Strict ones too, a row at a time. Styles are read only for what changes the text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from entityrank._runtime import limits
from entityrank.documents.grid import Cell, Row
from entityrank.documents.package import parsed, read_part, relationships
from entityrank.documents.raised import LOWERED, RAISED
from entityrank.documents.spreadsheets.number_formats import BUILT_IN, number_format, serial
from entityrank.documents.spreadsheets.sheet import (
    MOST_COLUMNS,
    UNCALCULATED,
    CellFont,
    CellStyle,
    RichText,
    Sheet,
    SheetRow,
    discard,
    seen_text,
    streamed,
)
from entityrank.errors import InputError

_TRUE, _FALSE, _ZERO = ("1", "true"), ("0", "false"), ("0", "0.0")
_RISES = {"superscript": RAISED, "subscript": LOWERED}
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ROWS_START = re.compile(rb"<((?:\w+:)?sheetData)(?:\s[^>]*)?(?<!/)>")
_CHUNK_BYTES = 1 << 22
_PLAIN, _NOTHING = CellStyle(), Element("")


class _Area(NamedTuple):
    rows: range
    columns: range


class _Filter(NamedTuple):
    """`kept` has the values that pass, by column, if the filter is only such lists."""

    rows: range
    kept: dict[int, set[str]]

    def hides(self, number: int, cells: Row) -> bool:
        passes = all(n in cells and cells[n].text.lower() in values for n, values in self.kept.items())
        return number in self.rows[1:] and not (self.kept and passes)


def xlsx_sheets(archive: ZipFile) -> Iterator[Sheet]:
    main = [each.part for each in relationships(archive, "").values() if each.kind == "officeDocument"]
    part = main[0] if main else "xl/workbook.xml"
    if part.endswith(".bin"):
        raise InputError("this is a binary workbook, whatever its name; save it as .xlsx")
    yield from _Workbook(archive, part).sheets()


class _Workbook:
    def __init__(self, archive: ZipFile, part: str) -> None:
        self._archive, self._root = archive, parsed(read_part(archive, part))
        self._parts = relationships(archive, part)
        usual = {
            kind: f"xl/{kind}.xml" for kind in ("styles", "sharedStrings")
        }  # not every program links to them
        by_kind = {kind: name for kind, name in usual.items() if name in archive.namelist()} | dict(
            self._parts.values()
        )
        self._from_1904 = _child(self._root, "workbookPr").get("date1904") in _TRUE
        # Programs that write formulas without calculating them put 0, and ask Excel to do so on opening.
        calculation = _child(self._root, "calcPr")
        self._doubts_zero = calculation.get("fullCalcOnLoad") in _TRUE or any(
            calculation.get(name) in _FALSE for name in ("calcCompleted", "calcOnSave")
        )
        self._styles = self._read_styles(by_kind["styles"]) if "styles" in by_kind else {}
        self._strings: list[str | RichText] = []
        if "sharedStrings" in by_kind:
            with archive.open(by_kind["sharedStrings"]) as stream:
                for _, item in streamed(stream, "si"):
                    self._strings.append(_string(item))
                    discard(item)
                    count = len(self._strings)
                    limits.check_count(
                        count, limits.MOST_WORKBOOK_CELLS, "this", "cells or more", "split it up"
                    )

    def _read_styles(self, part: str) -> dict[str, CellStyle]:
        root = parsed(read_part(self._archive, part))
        codes = {str(id): code for id, code in BUILT_IN.items()}
        codes |= {
            each.get("numFmtId", ""): each.get("formatCode", "") for each in root.iterfind("numFmts/numFmt")
        }
        fonts = {str(id): _font(each) for id, each in enumerate(_listed(root, "fonts", "font"))}
        return {
            str(id): CellStyle(
                number_format(_unescaped(codes.get(each.get("numFmtId", ""), "")), self._from_1904),
                fonts.get(each.get("fontId", "0"), CellFont()),
            )
            for id, each in enumerate(_listed(root, "cellXfs", "xf"))
        }

    def sheets(self) -> Iterator[Sheet]:
        for number, each in enumerate(self._root.iterfind("sheets/sheet")):
            name, link = _unescaped(each.get("name", "")), self._parts.get(each.get("id", ""))
            is_hidden = each.get("state", "visible") != "visible"
            if link is None and each.get("id") and not is_hidden:
                raise InputError(f"the sheet {name} is missing from the file; get a sound copy")
            if link and link.kind in ("worksheet", "chartsheet"):
                yield self._sheet(Sheet(name, is_hidden), number, link.part)

    def _sheet(self, sheet: Sheet, number: int, part: str) -> Sheet:
        with self._archive.open(part) as stream:
            root = parsed(_without_rows(stream))
        for each in root.findall("cols/col")[:MOST_COLUMNS]:
            if _is_hidden(each, "width"):
                last = min(int(each.get("max", 0)), MOST_COLUMNS)
                sheet.hidden_columns.update(range(max(int(each.get("min", 1)), 1), last + 1))
        for each in root.iterfind("mergeCells/mergeCell"):
            rows, columns = _area(each.get("ref", ""))
            sheet.spans[rows.start, columns.start] = len(rows), len(columns)
        filters = root.findall("autoFilter")
        for kind, linked in relationships(self._archive, part).values():
            if kind == "table":
                filters += parsed(read_part(self._archive, linked)).findall("autoFilter")
            elif kind == "drawing":
                sheet.text_boxes += _text_boxes(parsed(read_part(self._archive, linked)))
        active = [_filter(each) for each in filters if each.find("filterColumn/*") is not None]
        if not active and _child(root, "sheetPr").get("filterMode") in _TRUE:  # an advanced filter
            names = self._root.iterfind(
                f"*/definedName[@name='_xlnm._FilterDatabase'][@localSheetId='{number}']"
            )
            active = [_Filter(_area((each.text or "").rpartition("!")[2]).rows, {}) for each in names]
        sheet.rows = self._rows(part, active)
        return sheet

    def _rows(self, part: str, filters: list[_Filter]) -> Iterator[SheetRow]:
        number, arrays = 0, list[_Area]()
        with self._archive.open(part) as stream:
            for _, row in streamed(stream, "row", "sheetData"):
                if _local(row.tag) == "sheetData":
                    return
                number = int(row.get("r") or number + 1)
                cells = self._cells(row, arrays)
                arrays = [each for each in arrays if each.rows.stop > number]
                for area in arrays:
                    cells.update({column: UNCALCULATED for column in cells if column in area.columns})
                if cells:
                    is_hidden = _is_hidden(row, "ht") and not any(f.hides(number, cells) for f in filters)
                    yield SheetRow(number, cells, is_hidden)
                discard(row)

    def _cells(self, row: Any, arrays: list[_Area]) -> Row:
        """`arrays` gains the area of each array formula that was not calculated."""
        cells, column = Row(), 0
        for source in row:
            address = source.get("r")
            column = _column(address.rstrip("0123456789")) if address else column + 1
            stored: Any = None
            formula = None
            for child in source:
                if (tag := _local(child.tag)) == "v":
                    stored = child.text or stored or ""
                elif tag == "is":
                    stored = _string(child)
                elif tag == "f":
                    formula = child
            kind = source.get("t", "n")
            if formula is not None and self._is_uncalculated(stored, kind):
                cells[column] = UNCALCULATED
                arrays += [_area(formula.get("ref", ""))] if formula.get("t") == "array" else []
            elif stored and (cell := self._cell(stored, kind, source.get("s", "0"))):
                cells[column] = cell
        return cells

    def _is_uncalculated(self, stored: object, kind: str) -> bool:
        is_empty = stored is None or (stored == "" and kind != "str")
        return is_empty or (self._doubts_zero and stored in _ZERO)

    def _cell(self, stored: Any, kind: str, style_id: str) -> Cell | None:
        style = self._styles.get(style_id, _PLAIN)
        if kind == "s":
            return style.cell(self._strings[int(stored)])
        if kind == "b":
            return style.cell("TRUE" if stored in _TRUE else "FALSE")
        try:
            if kind in ("n", "d"):
                return style.cell(float(stored) if kind == "n" else serial(stored, self._from_1904))
        except (ValueError, TypeError):  # text, from a program that did not say so
            pass
        return style.cell(_unescaped(stored) if kind == "str" and isinstance(stored, str) else stored)


def _without_rows(stream: IO[bytes]) -> bytes:
    """A sheet's XML with no rows. What hides and merges them is stated after them."""
    head = stream.read(_CHUNK_BYTES)
    if start := _ROWS_START.search(head):
        head, rest, closing = head[: start.end()], head[start.end() :], b"</" + start[1]
        while closing not in rest and (more := stream.read(_CHUNK_BYTES)):
            rest = rest[-len(closing) :] + more
        head += rest[rest.find(closing) :]
    tail = stream.read(limits.MOST_MARKUP_BYTES + 1)
    what = "apart from its rows, a sheet"
    limits.check_count(len(tail), limits.MOST_MARKUP_BYTES, what, "bytes of markup or more", "split it up")
    return head + tail


def _is_hidden(line: Any, size: str) -> bool:
    return line.get("hidden") in _TRUE or line.get(size) in _ZERO


def _string(item: Any) -> str | RichText:
    pieces: RichText = []
    for child in item:
        if (tag := _local(child.tag)) == "t":
            pieces.append((_unescaped(child.text or ""), None))
        elif tag == "r":
            font = child.find("{*}rPr")
            pieces.append((_unescaped(child.findtext("{*}t", "")), None if font is None else _font(font)))
    return pieces[0][0] if len(pieces) == 1 and pieces[0][1] is None else pieces


def _font(element: Any) -> CellFont:
    stated = {_local(each.tag): each.get("val", "1") for each in element}
    return CellFont(
        stated.get("b") in _TRUE, stated.get("strike") in _TRUE, _RISES.get(stated.get("vertAlign", ""), 0)
    )


def _unescaped(text: str) -> str:
    """Control characters are stored as `_x000D_`."""
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _filter(element: Element) -> _Filter:
    rows, columns = _area(element.get("ref", ""))
    tests = {
        columns.start + int(each.get("colId", 0)): each
        for each in element.iterfind("filterColumn")
        if len(each)
    }
    kept = {
        n: {each.get("val", "").lower() for each in test.iterfind("filters/filter")}
        for n, test in tests.items()
    }
    return _Filter(rows, kept if all(kept.values()) else {})


def _text_boxes(parent: Element, row: int = 0, column: int = 0) -> Iterator[tuple[int, int, str]]:
    """The text of a drawing's shapes."""
    if (corner := parent.find("from")) is not None:
        row, column = (int(corner.findtext(name) or 0) + 1 for name in ("row", "col"))
    for child in parent:
        if child.tag == "txBody":
            lines = (seen_text(map(_drawn_piece, line)) for line in child.iterfind("p"))
            yield row, column, "\n".join(lines)
        elif child.tag != "Fallback" and _child(child, "*/cNvPr").get("hidden") not in _TRUE:
            yield from _text_boxes(child, row, column)


def _drawn_piece(run: Element) -> tuple[str, CellFont]:
    style = _child(run, "rPr")
    height = float(style.get("baseline", "0").rstrip("%"))
    font = CellFont(False, style.get("strike", "noStrike") != "noStrike", (height > 0) - (height < 0))
    return ("\n" if run.tag == "br" else run.findtext("t", "")), font


def _area(reference: str) -> _Area:
    corners = re.findall(r"([A-Z]{1,3})\$?(\d+)", reference.upper()) or [("A", "0")]
    (left, top), (right, bottom) = corners[0], corners[-1]
    return _Area(range(int(top), int(bottom) + 1), range(_column(left), _column(right) + 1))


@lru_cache(maxsize=MOST_COLUMNS)
def _column(letters: str) -> int:
    return sum((ord(each) - ord("A") + 1) * 26**place for place, each in enumerate(letters.upper()[::-1][:3]))


@lru_cache(maxsize=MOST_COLUMNS)
def _local(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def _child(parent: Element, path: str) -> Element:
    return next(parent.iterfind(path), _NOTHING)


def _listed(root: Element, holder: str, tag: str) -> Iterator[Element]:
    """The items of a list of styles. Some programs give an item in two forms, one for themselves."""
    for each in _child(root, holder):
        yield each if each.tag == tag else _child(each, f"Fallback/{tag}")
