"""OpenDocument spreadsheets, a row at a time. A cell holds the text that it shows, beside its value."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from zipfile import ZipFile

from entityrank.documents.grid import Cell, Row
from entityrank.documents.package import read_part
from entityrank.documents.raised import LOWERED, RAISED
from entityrank.documents.spreadsheets.number_formats import number_format, serial
from entityrank.documents.spreadsheets.sheet import (
    MOST_COLUMNS,
    UNCALCULATED,
    CellFont,
    Sheet,
    SheetRow,
    discard,
    seen_text,
    streamed,
)

_OFFICE, _TABLE, _TEXT, _STYLE, _NUMBER, _DRAW, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "datastyle", "drawing", "xsl-fo-compatible")
)
_READ = ("automatic-styles", "table", "shapes", "table-column", "table-row")
_CLOCK_CODES = {
    "day": "d",
    "month": "m",
    "year": "yy",
    "day-of-week": "ddd",
    "hours": "h",
    "minutes": "m",
    "seconds": "s",
}
_FIRST_DAY = "1900-03"  # from which Excel's numbers are true dates
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}


def ods_sheets(archive: ZipFile) -> Iterator[Sheet]:
    from lxml.etree import XMLParser, fromstring

    styles = _Styles()
    if "styles.xml" in archive.namelist():
        root = fromstring(read_part(archive, "styles.xml"), XMLParser(resolve_entities=False))
        styles.add(root.find(f"{_OFFICE}styles"))
    with archive.open("content.xml") as stream:
        events = streamed(stream, *_READ, starts=True)
        for event, element in events:
            if (event, element.tag) == ("end", f"{_OFFICE}automatic-styles"):
                styles.add(element)
            elif event == "end":  # in a sheet that was not wanted
                discard(element)
            elif element.tag == f"{_TABLE}table" and element.getparent().tag == f"{_OFFICE}spreadsheet":
                stated = styles.stated(element.get(f"{_TABLE}style-name"))
                sheet = Sheet(element.get(f"{_TABLE}name", ""), stated.get(f"{_TABLE}display") == "false")
                sheet.rows = _rows(_parts(element, events), sheet, styles)
                yield sheet


def _parts(table: Any, events: Iterator[tuple[str, Any]]) -> Iterator[Any]:
    """A sheet's rows, columns and shapes, but not those of a table in a text box."""
    for event, element in events:
        if element is table:
            return
        if event == "end" and next(element.iterancestors(f"{_TABLE}table"), None) is table:
            yield element
            discard(element)


class _Styles:
    def __init__(self) -> None:
        self._own, self._codes = dict[str, dict[str, str]](), dict[str, str]()
        self._whole = dict[str | None, dict[str, str]]()

    def add(self, holder: Any) -> None:
        for style in () if holder is None else holder.iterchildren("*"):
            name = style.get(f"{_STYLE}name", "")
            if style.tag == f"{_STYLE}style":
                self._own[name] = {key: value for each in (style, *style) for key, value in each.items()}
            elif style.tag == f"{_NUMBER}text-style":  # it names the one for numbers, which stands before it
                mapped = (
                    each.get(f"{_STYLE}apply-style-name") for each in style.iterchildren(f"{_STYLE}map")
                )
                self._codes[name] = self._codes.get(next(mapped, ""), "")
            elif style.tag.startswith(_NUMBER):
                self._codes[name] = "".join(map(_code, style.iterchildren(f"{_NUMBER}*")))

    def stated(self, name: str | None) -> dict[str, str]:
        """A style's properties, with those that it inherits."""
        if name not in self._whole:
            own = self._whole[name] = self._own.get(name or "", {})  # set first, which ends a circle
            self._whole[name] = self.stated(own.get(f"{_STYLE}parent-style-name")) | own if own else {}
        return self._whole[name]

    def font(self, name: str | None, inherited: CellFont = CellFont()) -> CellFont:  # noqa: B008
        if not (stated := self.stated(name)):
            return inherited
        weight = stated.get(f"{_FO}font-weight")
        line = stated.get(f"{_STYLE}text-line-through-style") or stated.get(f"{_STYLE}text-line-through-type")
        height = stated.get(f"{_STYLE}text-position", "")
        rise = LOWERED if height.startswith(("sub", "-")) else RAISED * bool(re.match("super|[1-9]", height))
        return CellFont(
            weight in ("bold", "700") if weight else inherited.is_bold,
            line != "none" if line else inherited.is_struck,
            rise if height else inherited.rise,
        )

    def code(self, name: str | None) -> str:
        """A cell's number format, in Excel's terms."""
        return self._codes.get(self.stated(name).get(f"{_STYLE}data-style-name", ""), "")


def _code(part: Any) -> str:
    kind = part.tag.removeprefix(_NUMBER)
    if kind in _CLOCK_CODES:
        code, is_long = _CLOCK_CODES[kind], part.get(f"{_NUMBER}style") == "long"
        return (
            code + "mm" * (part.get(f"{_NUMBER}textual") == "true") + code[: 1 + (kind == "year")] * is_long
        )
    if kind == "number" and (places := part.get(f"{_NUMBER}decimal-places")):
        return "#,##" * (part.get(f"{_NUMBER}grouping") == "true") + f"0.{'0' * min(int(places), 30)}".rstrip(
            "."
        )
    text = part.text or ""
    return {"number": "General", "am-pm": "AM/PM"}.get(kind) or (text if "%" in text else f'"{text}"')


def _rows(elements: Iterator[Any], sheet: Sheet, styles: _Styles) -> Iterator[SheetRow]:
    number, column_styles = 1, list[str | None]()
    for element in elements:
        is_hidden = element.get(f"{_TABLE}visibility") == "collapse"
        if element.tag == f"{_TABLE}shapes":
            sheet.text_boxes += [
                (0, 0, _text(each.iter(f"{_TEXT}p"), CellFont(), styles)) for each in element
            ]
        elif element.tag == f"{_TABLE}table-column":
            first = len(column_styles)
            count = min(_count(element, "columns-repeated"), MOST_COLUMNS - first)
            column_styles += [element.get(f"{_TABLE}default-cell-style-name")] * count
            sheet.hidden_columns.update(range(first + 1, first + count + 1) if is_hidden else ())
        elif element.tag == f"{_TABLE}table-row":
            cells, count = (
                _cells(element, number, sheet, styles, column_styles),
                _count(element, "rows-repeated"),
            )
            for again in range(count if cells else 0):
                yield SheetRow(
                    number + again,
                    {n: _copy(cell) for n, cell in cells.items()} if again else cells,
                    is_hidden,
                )
            number += count


def _cells(row: Any, number: int, sheet: Sheet, styles: _Styles, column_styles: list[str | None]) -> Row:
    cells, column = Row(), 1
    for source in row:
        count = min(_count(source, "columns-repeated"), MOST_COLUMNS + 1 - column)
        if source.tag == f"{_TABLE}table-cell":
            style = source.get(f"{_TABLE}style-name") or row.get(f"{_TABLE}default-cell-style-name")
            if cell := _cell(source, style or next(iter(column_styles[column - 1 : column]), None), styles):
                cells.update({column + again: _copy(cell) if again else cell for again in range(count)})
                if (span := (_count(source, "rows-spanned"), _count(source, "columns-spanned"))) != (1, 1):
                    sheet.spans[number, column] = span
        for shape in source.iterchildren(f"{_DRAW}*"):
            sheet.text_boxes.append((number, column, _text(shape.iter(f"{_TEXT}p"), CellFont(), styles)))
        column += count
    return cells


def _cell(source: Any, style: str | None, styles: _Styles) -> Cell | None:
    font, lines = styles.font(style), list(source.iterchildren(f"{_TEXT}p"))
    if lines:
        text = _text(lines, font, styles)
    elif (stated := _unshown_value(source, styles.code(style))) is None:
        return UNCALCULATED if source.get(f"{_TABLE}formula") else None
    else:
        text = "" if font.is_struck else stated
    if text and (day := source.get(f"{_OFFICE}date-value", "")) > _FIRST_DAY:
        value = serial(day)
        text = number_format(styles.code(style) or "m/d/yy" + " h:mm" * bool(value % 1)).number(value) or text
    return Cell(text, is_bold=font.is_bold) if text else None


def _unshown_value(source: Any, code: str) -> str | None:
    """Some programs write only the value, and 0 for a formula that they did not calculate."""
    if number := source.get(f"{_OFFICE}value"):
        if source.get(f"{_TABLE}formula") and float(number) == 0:
            return None
        is_share = source.get(f"{_OFFICE}value-type") == "percentage"
        return number_format(code or "0.##%" * is_share).number(float(number))
    values = (source.get(f"{_OFFICE}{kind}-value") for kind in ("string", "boolean", "date", "time"))
    return next((each for each in values if each is not None), None)


def _text(lines: Any, font: CellFont, styles: _Styles) -> str:
    def pieces(element: Any, font: CellFont) -> Iterator[tuple[str, CellFont]]:
        font = styles.font(element.get(f"{_TEXT}style-name"), font)
        yield _SPACES.get(element.tag) or element.text or "", font
        for child in element:
            yield from pieces(child, font)
            yield child.tail or "", font

    return "\n".join(seen_text(pieces(line, font)) for line in lines).strip()


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _copy(cell: Cell) -> Cell:
    return cell if cell is UNCALCULATED else replace(cell)
