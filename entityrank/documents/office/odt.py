"""OpenDocument text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from xml.etree.ElementTree import Element, tostring

from entityrank._runtime import limits
from entityrank.documents.blocks import Block
from entityrank.documents.forms import box
from entityrank.documents.office.to_html import (
    PAGE_COUNT,
    ListCounter,
    Look,
    Paragraph,
    TableCell,
    body_html,
    margin_html,
    run_html,
    table_html,
)
from entityrank.documents.package import children, open_package, parsed, read_part, whole_number
from entityrank.documents.raised import LOWERED, RAISED
from entityrank.documents.web.html import html_blocks

_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_NEVER_SHOWN = (
    *("tracked-changes", "annotation", "note-citation", "binary-data", "ruby-text", "forms", "script"),
    *("desc", "placeholder", "number"),
)
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_MARGINS = ("", "-first", "-left")
_TWENTIETHS = {"in": 1440, "cm": 567, "mm": 56.7, "pt": 20}  # of a point
_LENGTH = re.compile(r"(\d*\.?\d+)(in|cm|mm|pt)")
_CELL_BYTES = 25
_MOST_REPEATS = 100  # of a cell or row; larger counts only pad a table with empty ones


def odt_blocks(content: bytes) -> Iterator[Block]:
    return html_blocks(_OpenDocument(content).html())


class _OpenDocument:
    def __init__(self, content: bytes) -> None:
        self._archive, self._root = open_package(content), Element("both")
        self._unread = set(self._archive.namelist())
        names = ["styles.xml"] * ("styles.xml" in self._unread) + ["content.xml"]
        self._root.extend([parsed(self._archive.read(name)) for name in names])
        self._styles = {(each.get("family", ""), each.get("name")): each for each in self._root.iter("style")}
        self._list_styles = {each.get("name"): each for each in self._root.iter("list-style")}
        self._outline = next(self._root.iter("outline-style"), None)
        self._controls = {each.get("id"): each for form in self._root.iter("form") for each in form}
        self._counters = defaultdict[object, ListCounter](ListCounter)  # by a list's style, and by its id
        self._notes, self._floating = list[Paragraph](), list[Paragraph]()
        self._is_margin, self._size, self._stated = False, 0, cache(self._inherited)

    def html(self) -> str:
        body = next(self._root.iter("body"))
        html = body_html([*self._paragraphs(body), *self._notes])
        pages = list(self._root.iter("master-page"))
        used = {each.get("master-page-name") for each in self._styles.values()} | {"Standard"}
        used |= {each.get("next-style-name") for each in pages if each.get("name") in used}
        shown = [each for each in pages if each.get("name") in used] or pages[:1]
        self._is_margin = True
        headers, footers = (
            margin_html(
                self._paragraphs(margin)
                for page in shown
                for margin in page
                if margin.tag.removeprefix(kind) in _MARGINS and _is_shown(margin)
            )
            for kind in ("header", "footer")
        )
        return headers + html + footers

    def _inherited(self, family: str, name: str | None) -> dict[str, str]:
        stated, seen = dict[str, str](), set[str | None]()
        while (
            name not in seen
            and (style := self._styles.get((family, name), self._styles.get(("", name)))) is not None
        ):
            seen.add(name)
            own = next(iter(style.findall("text-properties")), Element("none")).attrib
            stated = own | stated
            name = style.get("parent-style-name")
        return stated

    def _paragraphs(self, parent: Iterable[Element]) -> Iterator[Paragraph]:
        for element in filter(_is_shown, parent):
            if element.tag in ("p", "h"):
                yield from self._paragraph(element)
            elif element.tag == "list":
                yield from self._list(element, 1, None, None)
            elif element.tag == "table":
                yield table_html(list(self._rows(element)), list(self._widths(element)))
            elif element.tag == "table-of-content":
                yield Paragraph(body_html(self._paragraphs(element.findall("index-body"))), "nav")
            elif element.tag == "control":
                yield Paragraph(self._entry(element))
            elif not element.tag.endswith("-source"):  # what an index is made from
                yield from self._paragraphs(element)

    def _paragraph(self, element: Element, label: str | None = None, depth: int = 0) -> Iterator[Paragraph]:
        if any(
            each.get("is-hidden") == "true"
            for each in element.findall("hidden-paragraph") + element.findall("span/hidden-paragraph")
        ):
            return
        waiting, self._floating = self._floating, []
        html, tag = self._inline(element, self._stated("paragraph", element.get("style-name"))), "p"
        if element.tag == "h":
            level = max(whole_number(element.get("outline-level")), 1)
            tag, depth = f"h{min(level, 6)}", 0
            if label is None and element.get("is-list-header") != "true":
                label = _next_label(self._outline, self._counters["outline"], level, element)
        floating, self._floating = self._floating, waiting
        yield Paragraph(
            run_html(f"{label} ", Look()) + html
            if label and (html or not "".join(element.itertext()))
            else html,
            tag,
            depth,
        )
        yield from floating

    def _list(
        self, element: Element, depth: int, style: Element | None, counter: ListCounter | None
    ) -> Iterator[Paragraph]:
        style = self._list_styles.get(element.get("style-name"), style)
        if style is None and (first := element.find(".//*[@style-name]")) is not None:
            of_paragraph = self._styles.get(("paragraph", first.get("style-name")), first)
            style = self._list_styles.get(of_paragraph.get("list-style-name"))
        if counter is None:
            same_style = style if element.get("continue-numbering") == "true" else element
            counter = self._counters[element.get("continue-list", same_style)]
            self._counters[element.get("id", "")] = self._counters[style] = counter
        for item in element:
            is_numbered = item.tag == "list-item"
            for child in filter(_is_shown, item):
                if child.tag == "list":
                    yield from self._list(child, depth + 1, style, counter)
                elif child.tag in ("p", "h"):
                    label = _next_label(style, counter, depth, item) if is_numbered else ""
                    yield from self._paragraph(child, None if style is None else label, depth)
                    is_numbered = False

    def _widths(self, table: Element) -> Iterator[float]:
        for column in children(table, "table-column", ("table-columns", "table-header-columns")):
            style = self._styles.get(("table-column", column.get("style-name")), column)
            found = _LENGTH.fullmatch("".join(each.get("column-width", "") for each in style))
            yield from [float(found[1]) * _TWENTIETHS[found[2]] if found else 0] * _repeats(column, "columns")

    def _rows(self, table: Element) -> Iterator[list[TableCell]]:
        headers = set(table.findall("table-header-rows/table-row"))
        for row in children(table, "table-row", _ROW_GROUPS):
            cells = []
            for cell in row.findall("table-cell") if _is_shown(row) else ():
                width, height = (
                    max(whole_number(cell.get(f"number-{each}-spanned")), 1) for each in ("columns", "rows")
                )
                made = TableCell(body_html(self._paragraphs(cell)), width, height, is_header=row in headers)
                cells += [made] * _repeats(cell, "columns")
            self._size += sum(len(each.html) + _CELL_BYTES for each in cells) * _repeats(row, "rows")
            limits.check_count(
                self._size,
                limits.MOST_MARKUP_BYTES,
                "with its repeated cells, this",
                "bytes of markup",
                "split it up",
            )
            yield from [cells] * _repeats(row, "rows")

    def _inline(self, parent: Element, stated: dict[str, str]) -> str:
        look = _look(stated)
        pieces = [run_html(re.sub(r"\s+", " ", parent.text or ""), look)]
        for element in parent:
            if _is_shown(element):
                pieces.append(self._piece(element, stated, look))
            pieces.append(run_html(re.sub(r"\s+", " ", element.tail or ""), look))
        return "".join(pieces)

    def _piece(self, element: Element, stated: dict[str, str], look: Look) -> str:
        tag = element.tag
        if tag in _CHARACTERS:
            return run_html(_CHARACTERS[tag], look)
        if tag in ("page-number", "page-count") and self._is_margin:
            return PAGE_COUNT
        if tag == "control" or tag.startswith("fieldmark"):
            return "" if look.is_withdrawn else self._entry(element)
        if tag == "frame" and (formula := self._formula(element)):
            return "" if look.is_withdrawn else formula
        if tag == "note" or element.find(".//p") is not None or tag == "frame":
            paragraphs = [] if look.is_withdrawn else list(self._paragraphs([element]))
            (self._notes if tag == "note" else self._floating).extend(paragraphs)
            return ""
        return self._inline(element, stated | self._stated("text", element.get("style-name")))

    def _formula(self, frame: Element) -> str:
        """MathML, which HTML has too."""
        root = frame.find("object/math")
        for each in frame.findall("object[@href]"):
            name = f"{each.attrib['href'].removeprefix('./').rstrip('/')}/content.xml"
            if name in self._unread:
                self._unread.remove(name)
                root = parsed(read_part(self._archive, name))
        return tostring(root, "unicode", method="html") if root is not None and root.tag == "math" else ""

    def _entry(self, mark: Element) -> str:
        """What a form's control shows, or a field of Word's that LibreOffice has kept."""
        if mark.tag != "control":
            settings = [(each.get("name"), each.get("value", "")) for each in mark.findall("param")]
            if mark.get("type", "").endswith("FORMCHECKBOX"):
                return box(("Checkbox_Checked", "true") in settings)
            entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
            return run_html(
                "".join(entries[whole_number(dict(settings).get("Dropdown_Selected")) :][:1]), Look()
            )
        control = self._controls.get(mark.get("control"), mark)
        if control.tag in ("checkbox", "radio"):
            state = control.get("current-state") or control.get("current-selected")
            return box(state in ("checked", "true")) + run_html(control.get("label", ""), Look())
        options = control.findall("option[@current-selected='true']")
        value = ", ".join(each.get("label", "") for each in options) or control.get("current-value", "")
        return run_html(f" {value} ", Look(is_withdrawn=control.tag in ("password", "hidden")))


def _is_shown(element: Element) -> bool:
    is_hidden = element.get("display") in ("none", "false") or element.get("visibility") == "collapse"
    # The program that saved the file says how a condition came out.
    is_hidden |= element.get("is-hidden", "true" if element.tag == "hidden-text" else "") == "true"
    return not is_hidden and element.tag not in _NEVER_SHOWN


def _repeats(element: Element, what: str) -> int:
    return min(whole_number(element.get(f"number-{what}-repeated"), 1), _MOST_REPEATS)


def _look(stated: dict[str, str]) -> Look:
    lines = (stated.get(f"text-line-through-{name}") for name in ("style", "type"))
    position = stated.get("text-position", "")
    height = whole_number(position) or position.startswith("super") - position.startswith("sub")
    return Look(
        stated.get("display") == "none" or next(filter(None, lines), "none") != "none",
        stated.get("font-weight") == "bold" or whole_number(stated.get("font-weight")) >= 600,
        RAISED if height > 0 else LOWERED if height else 0,
        stated.get("font-name", ""),
    )


def _next_label(style: Element | None, counter: ListCounter, depth: int, item: Element) -> str:
    levels = {whole_number(each.get("level")): each.attrib for each in (() if style is None else style)}
    level = levels.get(depth, {})
    if "start-value" in item.attrib:
        counter.numbers.pop(depth, None)
    counter.advance(depth, whole_number(item.get("start-value", level.get("start-value")), 1))
    if not level.get("num-format"):
        return ""
    first = max(depth - whole_number(level.get("display-levels"), 1), 0) + 1
    numbers = (
        counter.shown(n, whole_number(levels[n].get("start-value"), 1), levels[n].get("num-format", ""))
        for n in range(first, depth + 1)
        if n in levels
    )
    return level.get("num-prefix", "") + ".".join(filter(None, numbers)) + level.get("num-suffix", "")
